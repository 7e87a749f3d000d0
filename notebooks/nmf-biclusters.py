# %% [markdown]
# # Biclusters
#
# **Does each dimension tie a set of odors to a set of descriptors?** In the {glue:text}`name` data, a
# dimension's {glue:text}`size` leading descriptors are rated {glue:text}`median:.1f` times as high on its
# {glue:text}`size` leading odors as on the others, in the median. The ratio runs from {glue:text}`lowest:.1f` to
# {glue:text}`highest:.1f`, and its median is {glue:text}`shuffled:.1f` in a table with no structure.

# %% tags=["parameters"]
dataset = "dravnieks"  # The table to factorise. {dravnieks, keller, gslf, sagar}
max_rows = 500  # A dataset with more stimuli is sampled down to this many. [150..5000]
solver = "als"  # The algorithm of the paper, or the converging default. {als, hals}
rank = 10  # Number of basis vectors. [2..13]
n_runs = 250  # Random starts of each factorisation. [2..2000]
size = 10  # Odors and descriptors in the corner that is measured. [3..13]
smoothing = 3  # Width of the averaging filter in the picture, in cells. [1..25]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import numpy as np

from odorspace.datasets import load
from odorspace.figures.odors import bicluster_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats.basis import bicluster_contrasts
from odorspace.stats.categories import fit_categories, quality_profiles
from odorspace.stats.surrogates import surrogate_maker

chapter = Chapter("nmf-biclusters", globals())

# %% [markdown]
# ## Sorting both ways
#
# For each dimension, {cite:t}`castro2013` sort the descriptors by its basis vector and the odors (here
# {glue:text}`n_odors`) by their weights, and multiply the two. The product is bound to be largest in its
# top-left corner. What the picture shows is that corner's shape: how many words, and how many odors.

# %%
panel = quality_profiles(load(dataset), max_rows, seed)
fit = chapter.cached(fit_categories, panel.profiles, rank, n_runs, solver, seed)
chapter.glue(name=panel.name, n_odors=len(panel), size=size)
chapter.figure(
    bicluster_figure(fit, smoothing),
    "biclusters",
    "The top-left of each dimension's bicluster (the paper's Figure 9). A wide corner is a quality of many odors, and a "
    "tall one needs many words.",
    alt="One heat map for each dimension, each brightest in its top-left corner",
)

# %% [markdown]
# ## The corner in the ratings
#
# To test the corner we go back to the observed ratings. Its odors and descriptors were picked for being high,
# which inflates any contrast, so we repeat the whole procedure on a table with each descriptor shuffled.

# %%
table = bicluster_contrasts(panel.profiles, fit.basis, fit.weights, size)
noise = surrogate_maker(panel, "shuffled")(np.random.default_rng(seed))
noise = quality_profiles(noise).profiles
noise_fit = fit_categories(noise, rank, n_runs, solver, seed)
reference = bicluster_contrasts(noise, noise_fit.basis, noise_fit.weights, size)["ratio"]
chapter.glue(
    median=table["ratio"].median(), lowest=table["ratio"].min(), highest=table["ratio"].max()
)
chapter.glue(shuffled=reference.median())
chapter.table(
    table,
    "bicluster-contrasts",
    f"The mean rating of each dimension's {size} leading descriptors, inside its {size} leading odors and "
    "outside them (not in the paper).",
)
if dataset == "dravnieks":
    chapter.claim("dravnieks.biclusters", table["ratio"].min())

# %% [markdown]
# ## What to try
#
# - Lower `size` to 3, for the core of each bicluster.
# - Set `dataset` to `gslf`. Tables with more than `max_rows` stimuli are sampled.

# %%
chapter.finish()
