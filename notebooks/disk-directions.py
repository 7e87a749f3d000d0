# %% [markdown]
# # Directions
#
# **Do odor qualities point somewhere on the disk?** In the {glue:text}`name` data,
# {glue:text}`n_clear` of {glue:text}`n_descriptors` descriptors rise along one direction with R²
# over {glue:text}`threshold`, led by {glue:text}`strongest`. {glue:text}`tally`

# %% tags=["parameters"]
dataset = "sagar"  # The ratings to map. {sagar, dravnieks, keller}
scale = "paper"  # Factor on input distances; paper is 1 for Sagar, else auto. {paper, auto} [0.001..10.0]
threshold = 0.2  # The R² above which a direction counts as clear. [0.0..0.9]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
n_permutations = 1000  # Permutations for each test. [9..100000]
max_rows = 5000  # A larger table is sampled down to this. [20..8000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
from odorspace.datasets import load
from odorspace.figures.maps import compass_figure, direction_grid
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.comparison import RECIPE_TOLERANCE, beside_published, tally
from odorspace.publishing.markup import listing
from odorspace.stats import reproduction
from odorspace.stats.organisation import directional_test, directions

chapter = Chapter("disk-directions", globals())

# %% [markdown]
# ## A plane for each descriptor
#
# Following {cite:t}`medbouhi2026`, we unroll the disk onto its tangent plane at the centre and
# regress each descriptor on the two coordinates of the {glue:text}`n_rows:,d` points. The slope
# gives an arrow, and R² says how much of the descriptor that one direction explains.

# %%
panel = load(dataset).sample(max_rows, seed)
factor = reproduction.paper_scale(scale, panel)
maps = chapter.cached(reproduction.fit_maps, panel.profiles, factor, n_seeds, n_epochs, seed, 2)
ids = dataset + ".direction.{variable}"
rows = reproduction.variable_rows(
    ids, ["r2"], maps, panel.profiles, panel.design, n_permutations, seed
).sort_values("default", ascending=False)
r2 = reproduction.by_variable(rows, "r2").sort_values(ascending=False)

points = maps.recipe.embeddings_[0]
arrows = directions(points, panel.profiles)
first = directional_test(points, panel.profiles, panel.design, n_permutations=0)["r2"]
pair = ["sweet", "musky"] if dataset == "sagar" else list(r2.index[:2])
chapter.figure(
    direction_grid(points, panel.profiles[pair], arrows, first, columns=2),
    "disk-arrows",
    f"Ratings of {listing(pair)} on the recipe's first map, with that map's R². Each arrow shows"
    " the direction of steepest rise; its length means nothing. For Sagar, this is the paper's Figure 2.",
    alt="Two disks of points coloured by rating, each with an arrow from the centre.",
)

# %%
verdicts = beside_published(
    chapter,
    rows,
    "disk-directions",
    f"Directional R² of every descriptor, as the mean ± SD of {n_seeds} seeds, with p-values from"
    f" {n_permutations:,} permutations. For Sagar this is the paper's Table S2, and its Table 2 is the"
    " rows with a published value over 0.2.",
)
named = {"sweet", "musky", "fruity", "pleasantness"}
chapter.claim(f"{dataset}.direction.strongest", len(named & set(r2.index[:4])))
clear = rows[rows["ours"] > min(0.2, r2.iloc[1])]
chapter.claim(f"{dataset}.direction.significant", reproduction.largest_p(clear))
chapter.glue(name=panel.name, n_rows=len(panel), n_descriptors=len(r2), threshold=threshold)
chapter.glue(n_clear=(r2 > threshold).sum(), strongest=listing(r2.index[:4]))
chapter.glue(best_r2=r2.iloc[0], tally=tally(verdicts), tolerance=RECIPE_TOLERANCE)

# %% [markdown]
# ## All the directions
#
# Each seed turns and mirrors the recipe's map differently, so only the angles between arrows
# carry meaning. {numref}`fig-disk-compass` sets them on one disk.

# %%
shown = list(r2.index[:16])
chapter.figure(
    direction_grid(points, panel.profiles[shown], arrows, first),
    "disk-arrows-all",
    f"The {len(shown)} descriptors with the clearest directions, on the recipe's first map. For"
    " Sagar that is all of them, as in the paper's Figure S1.",
    alt="A grid of small disks, one for each descriptor, coloured by rating and marked with an arrow.",
)

# %%
default_r2 = reproduction.by_variable(rows, "r2", "default")
default_arrows = directions(maps.default.embedding_, panel.profiles[shown])
chapter.figure(
    compass_figure({"": (default_arrows, default_r2)}),
    "disk-compass",
    "The same directions on the default map. An arrow's length is the square root of its R², so"
    " one that reached the rim would be a perfect fit.",
    alt="One disk with a labelled arrow for each descriptor.",
)

# %% [markdown]
# ## What to try
#
# - Set `dataset` to `keller` or `dravnieks`. [The replication](control-replication.ipynb) asks
#   whether Keller's subjects give the same arrows.
# - Set `scale` to 0.01, which is all but flat, to see how much the directions owe to curvature.

# %%
chapter.finish()
