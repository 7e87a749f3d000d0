# %% [markdown]
# # Radial organisation
#
# **What changes from the centre of the disk to its edge?** In the {glue:text}`name` data, the
# entropy of a profile {glue:text}`trend` with radius (r = {glue:text}`entropy_r:z.2f`), while the
# descriptor that follows radius most closely, {glue:text}`leader`, has r = {glue:text}`leader_r:z.2f`.
# {glue:text}`tally`

# %% tags=["parameters"]
dataset = "sagar"  # The ratings to map. {sagar, dravnieks, keller}
scale = "paper"  # Factor on input distances; paper is 1 for Sagar, else auto. {paper, auto} [0.001..10.0]
n_components = 2  # Dimension of the map. [2..20]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
n_permutations = 1000  # Permutations for each test. [9..100000]
max_rows = 5000  # A larger table is sampled down to this. [20..8000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
from odorspace.datasets import load
from odorspace.figures.maps import radial_figure
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.comparison import RECIPE_TOLERANCE, beside_published, tally
from odorspace.stats import reproduction
from odorspace.stats.entropy import panel_entropy

chapter = Chapter("disk-radial", globals())

# %% [markdown]
# ## Entropy and radius
#
# A profile's entropy is high when its ratings are level, and low when a few descriptors stand out.
# For each seed we correlate it, and each descriptor, with the hyperbolic radius of the
# {glue:text}`n_rows:,d` points. As in {cite:t}`medbouhi2026`, the map then stays fixed while the
# values are permuted, in ways that respect repeated measures where there are any
# ([methods](../book/methods-disk.md)).

# %%
panel = load(dataset).sample(max_rows, seed)
factor = reproduction.paper_scale(scale, panel)
maps = chapter.cached(
    reproduction.fit_maps, panel.profiles, factor, n_seeds, n_epochs, seed, n_components
)
values = panel_entropy(panel).to_frame().join(panel.profiles)
ids = dataset + ".radial.{variable}.{statistic}"
rows = reproduction.variable_rows(
    ids, ["pearson", "spearman"], maps, values, panel.design, n_permutations, seed
)
r = reproduction.by_variable(rows, "pearson")
leader = r.drop("entropy").abs().idxmax()

points = maps.recipe.embeddings_[0]
chapter.figure(
    radial_figure({name: (points, values[name]) for name in ("entropy", leader)}),
    "disk-radial",
    f"Entropy (above) and {leader} (below) on the recipe's first map, and against its radius, with"
    " least-squares lines. For Sagar, this is the paper's Figure 1.",
    alt="Two disks of coloured points, each beside a scatter plot of its variable against radius.",
)

# %%
main = rows[rows["variable"].isin(["entropy", leader])]
verdicts = beside_published(
    chapter,
    main,
    "disk-radial",
    f"Radius against entropy and {leader} (for Sagar, the paper's Table 1). The recipe is the mean ± SD"
    f" of {n_seeds} seeds, and p-values are from {n_permutations:,} permutations of its Pearson correlation.",
)

# %% [markdown]
# The default solver gives r = {glue:text}`default_r:z.2f` for entropy. It centres its map, which
# the recipe does not, and radius depends on where the centre is. These p-values show that the
# pattern is on the map. They cannot show that it says something about smell, because radius and
# entropy are computed from the same ratings: [a later chapter](control-radial.ipynb) takes up both points.
#
# ## The other descriptors
#
# Among the rest, the largest Pearson correlation with radius is {glue:text}`others_r:.2f` in size.

# %%
verdicts += beside_published(
    chapter,
    rows.drop(main.index),
    "disk-radial-all",
    "Radius against every other descriptor (for Sagar, the paper's Table S1).",
)
others = r.drop(["entropy", leader]).abs().max()
chapter.claim(f"{dataset}.radial.significant", reproduction.largest_p(main))
chapter.claim(
    f"{dataset}.radial.intensity_alone",
    r.drop(["entropy", "intensity"], errors="ignore").abs().max(),
    tolerance=RECIPE_TOLERANCE,
)
chapter.claim(
    f"{dataset}.radial.entropy_leads",
    abs(r["entropy"]) - abs(r[leader]),
    tolerance=RECIPE_TOLERANCE,
)
chapter.glue(
    name=panel.name, n_rows=len(panel), leader=leader, mean_entropy=values["entropy"].mean()
)
chapter.glue(trend="falls" if r["entropy"] < 0 else "rises", default_r=rows["default"].iloc[0])
chapter.glue(
    entropy_r=r["entropy"], leader_r=r[leader], others_r=others, tolerance=RECIPE_TOLERANCE
)
chapter.glue(tally=tally(verdicts), tolerance=RECIPE_TOLERANCE)

# %% [markdown]
# ## What to try
#
# - Set `dataset` to `dravnieks`, which the paper did not map.
# - Change `seed`. The recipe's mean moves, while the default barely does.

# %%
chapter.finish()
