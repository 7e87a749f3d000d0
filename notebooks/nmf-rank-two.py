# %% [markdown]
# # Rank two and pleasantness
#
# **What is left when only two dimensions are allowed?** The {glue:text}`name` data split into
# "{glue:text}`first`" and "{glue:text}`second`". The balance of the two weights correlates with the first
# principal component at {glue:text}`r:.3f`.

# %% tags=["parameters"]
dataset = "dravnieks"  # The table to factorise. {dravnieks, keller, gslf, sagar}
max_rows = 1000  # A dataset with more stimuli is sampled down to this many. [150..5000]
solver = "als"  # The algorithm of the paper, or the converging default. {als, hals}
n_runs = 250  # Random starts of each factorisation. [2..2000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import numpy as np
import pandas as pd

from odorspace.datasets import load, load_keller
from odorspace.figures.categories import basis_figure
from odorspace.figures.odors import rank_two_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats.categories import fit_categories, quality_profiles

chapter = Chapter("nmf-rank-two", globals())

# %% [markdown]
# ## Two vectors
#
# Earlier work read the first principal component of the atlas as pleasantness. {cite:t}`castro2013` find the
# same axis at rank 2, as a fragrant vector against a sickening one. We fit {glue:text}`n_odors` odors.

# %%
panel = quality_profiles(load(dataset), max_rows, seed)
fit = fit_categories(panel.profiles, 2, n_runs, solver, seed)
first, second = (name.partition(" ")[2] for name in fit.basis.index)
chapter.glue(name=panel.name, n_odors=len(panel), first=first, second=second)
chapter.figure(
    basis_figure(fit.basis, n_leading=10),
    "two-basis",
    "The leading descriptors at rank 2 (the paper's Figure S5A).",
    alt="Bar charts of the ten largest descriptors of two basis vectors",
)

# %%
centred = panel.profiles - panel.profiles.mean()
scores = centred.to_numpy() @ np.linalg.svd(centred, full_matrices=False)[2][0]
r = np.corrcoef(fit.weights @ [1, -1], scores)[0, 1]
chapter.glue(r=abs(r))
if dataset == "dravnieks":
    chapter.claim("dravnieks.rank_two_valence", abs(r))
chapter.figure(
    rank_two_figure(fit, np.sign(r) * scores),
    "two-odors",
    "Odors by their two weights, coloured by the larger (the paper's Figure S5B), and the difference of the weights against "
    "the first principal component, whose sign is arbitrary.",
    alt="Two scatter plots of odors at rank two",
)

# %% [markdown]
# ## Is it pleasantness?
#
# The atlas has no rating of pleasantness, so there the name is an interpretation. The subjects of
# {cite:t}`keller2016` did rate it. We fit rank 2 to their mean profiles with pleasantness and intensity left out, and the
# balance of the two weights correlates with mean pleasantness at {glue:text}`keller_r:.2f` in absolute value, over
# {glue:text}`keller_n` stimuli.

# %%
keller = load_keller().mean_by_stimulus()
weights = fit_categories(quality_profiles(keller).profiles, 2, n_runs, solver, seed).weights
rated = keller.profiles.loc[weights.index, ["pleasantness", "intensity"]]
scales = weights.assign(balance=weights @ [1, -1])
table = pd.DataFrame({name: scales.corrwith(values) for name, values in rated.items()})
chapter.glue(keller_r=abs(table.loc["balance", "pleasantness"]), keller_n=len(weights))
chapter.table(
    table.rename_axis("weight"),
    "two-keller",
    "Correlation of the rank-2 weights of the Keller data, and of the first minus the second, with two ratings "
    "that the fit never saw (not in the paper).",
)

# %% [markdown]
# ## What to try
#
# - Set `dataset` to `gslf`, which is mostly perfumery and flavour materials. Is its first split hedonic too?

# %%
chapter.finish()
