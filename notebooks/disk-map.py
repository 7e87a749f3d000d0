# %% [markdown]
# # The map and its quality
#
# **How faithfully can a disk hold the distances between odor profiles?** On the {glue:text}`name`
# data, the recipe of {cite:t}`medbouhi2026` gives maps whose distances correlate with the input's
# at r = {glue:text}`recipe_r:.2f`, and our default solver reaches {glue:text}`default_r:.2f`.
# {glue:text}`tally`

# %% tags=["parameters"]
dataset = "sagar"  # The profiles to map. {sagar, gslf, dravnieks, keller}
scale = "paper"  # Factor on input distances; paper is 1 for Sagar and GSLF, else auto. {paper, auto} [0.001..10.0]
n_components = 2  # Dimension of the map. [2..20]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
max_rows = 5000  # A larger table is sampled down to this. [20..8000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load
from odorspace.figures import maps as plots
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.comparison import RECIPE_TOLERANCE, beside_published, tally
from odorspace.stats import quality, reproduction

chapter = Chapter("disk-map", globals())

# %% [markdown]
# ## Two ways to fit one loss
#
# Each of {glue:text}`n_rows:,d` profiles becomes a point, placed so that hyperbolic distances match
# Euclidean distances between profiles. The mean squared mismatch is the *stress*. The paper lowers
# it with Riemannian Adam from a random start; we call that the **recipe**, and use it wherever we
# compare with a published number. Our **default** solver lowers the same stress with L-BFGS from
# the principal components, and then centres the map. The [methods](../book/methods-disk.md) give both.

# %%
panel = load(dataset).sample(max_rows, seed)
factor = reproduction.paper_scale(scale, panel)
maps = chapter.cached(
    reproduction.fit_maps, panel.profiles, factor, n_seeds, n_epochs, seed, n_components
)
shown = {"recipe, first seed": maps.recipe.embeddings_[0], "default": maps.default.embedding_}
pairs = {title: quality.sample_pairs(panel.profiles, z, 20_000) for title, z in shown.items()}
chapter.figure(
    plots.quality_figure(shown, pairs, maps.default.scale_),
    "disk-map",
    "The two maps (above; rings mark hyperbolic radius 1, 2 and 3) and their distances against the"
    " input's for up to 20,000 random pairs (below). A perfect map would put every pair on the line."
    + (" The disks show the first two coordinates." if n_components > 2 else ""),
    alt="Two disks of points, each above a scatter plot of map distance against input distance.",
)

# %% [markdown]
# ## Agreement with the input
#
# The paper measures quality as the correlation, over all pairs, between input and map distances.

# %%
rows = reproduction.distance_rows(f"{dataset}.distance", maps, panel.profiles)
verdicts = beside_published(
    chapter,
    rows,
    "disk-quality",
    f"Map quality (for Sagar, part of the paper's Table 1). The recipe is the mean ± SD of {n_seeds} seeds.",
)
chapter.glue(name=panel.name, n_rows=len(panel), default_r=rows["default"].iloc[0])
chapter.glue(recipe_r=rows["ours"].iloc[0], tally=tally(verdicts), tolerance=RECIPE_TOLERANCE)

# %% [markdown]
# A correlation over all pairs is led by the long distances. {numref}`tab-disk-stress` adds the
# stress itself and a local measure: the default map keeps {glue:text}`kept:.0%` of each profile's
# ten nearest neighbours. Read a disk for its broad layout, and check any close pair in the data.

# %%
kept = {
    title: quality.neighbourhood_preservation(panel.profiles, z, max_rows=len(panel))[0]
    for title, z in shown.items()
}
stresses = maps.recipe.stresses_
fits = {
    "recipe, mean of seeds": (stresses.mean(), None),
    "recipe, best seed": (stresses.min(), None),
    "recipe, first seed": (stresses[0], kept["recipe, first seed"]),
    "default": (maps.default.stress_, kept["default"]),
}
chapter.table(
    pd.DataFrame(fits, ["stress", "neighbours kept"], dtype=float).T.rename_axis("fit"),
    "disk-stress",
    "Stress, in the input's squared units (lower is better), and the share of ten nearest neighbours kept.",
    digits=3,
    tolerance=RECIPE_TOLERANCE,
)
chapter.glue(stress=maps.default.stress_)
chapter.glue(kept=kept["default"], tolerance=0.01)

# %% [markdown]
# ## What to try
#
# - Raise `n_components` to 3 or 5, to see how much of the stress is the price of two dimensions.
# - Set `scale` to 2, which is a curvature of −4. Whether a lower stress then means anything is the
#   subject of [a later chapter](control-curvature.ipynb).

# %%
chapter.finish()
