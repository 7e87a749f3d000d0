# %% [markdown]
# # Subjects and averages
#
# **Is the pattern there in each person, or only when three are pooled?** Radius and entropy
# correlate at {glue:text}`r1:z.2f`, {glue:text}`r2:z.2f` and {glue:text}`r3:z.2f` in Sagar's three
# subjects, and at {glue:text}`average:z.2f` on a map of their mean ratings. {glue:text}`tally`

# %% tags=["parameters"]
scale = 1.0  # Factor on input distances. {auto} [0.001..5.0]
n_components = 2  # Dimension of the maps. [2..20]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
n_permutations = 1000  # Permutations for each test. [9..100000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_sagar
from odorspace.figures.maps import annotated_heatmap, radial_columns
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.comparison import RECIPE_TOLERANCE, beside_published, tally
from odorspace.publishing.markup import listing
from odorspace.stats import reproduction
from odorspace.stats.entropy import panel_entropy

chapter = Chapter("disk-subjects", globals())

# %% [markdown]
# ## Four views
#
# As in {cite:t}`medbouhi2026`, three views take one subject's points from the pooled map. The
# fourth is a new map of the {glue:text}`n_shared` odorants that all three rated, averaged over
# subjects. Each view has one row for each odorant, so its test permutes odorants.

# %%
panel = load_sagar()
raters = panel.design.groupby("stimulus")["subject"].transform("nunique")
average = panel.select(raters == 3).mean_by_stimulus()
settings = (scale, n_seeds, n_epochs, seed, n_components)
pooled = chapter.cached(reproduction.fit_maps, panel.profiles, *settings)
views = {f"subject{s}": (pooled, panel, panel.subjects == s) for s in (1, 2, 3)}
views["average"] = (reproduction.fit_maps(average.profiles, *settings), average, None)

radial, directional, drawn = {}, {}, {}
for view, (maps, table, kept) in views.items():
    entropy, test = panel_entropy(table), (table.design, n_permutations, seed, kept)
    ids = f"sagar.{view}.radial.{{statistic}}"
    radial[view] = reproduction.variable_rows(ids, ["pearson", "spearman"], maps, entropy, *test)
    directional[view] = reproduction.variable_rows(
        "{variable}", ["r2"], maps, table.profiles, *test
    )
    own = slice(None) if kept is None else kept
    drawn[view.replace("subject", "subject ")] = (maps.recipe.embeddings_[0][own], entropy[own])

chapter.figure(
    radial_columns(drawn, "entropy"),
    "disk-subjects",
    "The paper's Figure 3: entropy on the recipe's first map, and against its radius, for each"
    " subject and for their average. All panels share their scales.",
    alt="Four disks coloured by entropy, above four scatter plots of entropy against radius.",
)

# %%
rows = pd.concat(radial.values())
verdicts = beside_published(
    chapter,
    rows,
    "disk-subjects",
    f"The paper's Table 4. The recipe is the mean ± SD of {n_seeds} seeds; p-values are from"
    f" {n_permutations:,} permutations.",
)
r = pd.Series({view: part["ours"].iloc[0] for view, part in radial.items()})
lead = abs(r["subject2"]) - r[["subject1", "subject3"]].abs().max()
chapter.claim("sagar.subjects.significant", reproduction.largest_p(rows))
chapter.claim("sagar.subjects.second_strongest", lead, tolerance=RECIPE_TOLERANCE)
chapter.glue(r1=r["subject1"], r2=r["subject2"], r3=r["subject3"], tolerance=RECIPE_TOLERANCE)
chapter.glue(average=r["average"], tally=tally(verdicts), tolerance=RECIPE_TOLERANCE)
chapter.glue(n_shared=len(average))

# %% [markdown]
# ## Directions by subject
#
# The paper names seven descriptors whose R² exceeds 0.2 in all four views: pleasantness, sweet,
# musky, fruity, floral, burnt and bakery. Here that holds for {glue:text}`stable`. The lowest R²
# among the paper's seven is {glue:text}`weakest:.2f`, for {glue:text}`weakest_name`.

# %%
r2 = pd.DataFrame({view: part["ours"] for view, part in directional.items()})
r2 = r2.loc[directional["average"]["default"].sort_values(ascending=False).index]
chapter.figure(
    annotated_heatmap(r2.set_axis(list(drawn), axis=1), "directional R²"),
    "disk-subject-directions",
    f"The paper's Figure 4: directional R² in each view, as the mean of {n_seeds} seeds.",
    alt="A heat map of R squared, with descriptors in rows and the four views in columns.",
)
seven = ["pleasantness", "sweet", "musky", "fruity", "floral", "burnt", "bakery"]
lowest, leading = r2.min(axis=1), r2.loc[["pleasantness", "sweet", "fruity", "musky"]].mean()
tested = pd.concat(part.loc[seven] for part in directional.values())
lead = leading["subject2"] - leading[["subject1", "subject3"]].max()
chapter.claim("sagar.subjects.stable_directions", (lowest[seven] > 0.2).sum())
chapter.claim("sagar.subjects.stable_significant", reproduction.largest_p(tested))
chapter.claim("sagar.subjects.second_directions", lead, tolerance=RECIPE_TOLERANCE)
chapter.glue(stable=listing(lowest.index[lowest > 0.2]), weakest_name=lowest[seven].idxmin())
chapter.glue(weakest=lowest[seven].min(), tolerance=RECIPE_TOLERANCE)

# %% [markdown]
# ## What to try
#
# - Change `seed`, to see which of the cells near 0.2 cross it.
# - Three people cannot show how much people differ. [The replication](control-replication.ipynb)
#   has many more.

# %%
chapter.finish()
