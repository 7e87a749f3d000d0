# %% [markdown]
# # How many dimensions?
#
# **How many basis vectors do the {glue:text}`name` data support?** By the criterion of
# {cite:t}`castro2013`, one more stops paying at rank {glue:text}`cutoff` (published for the atlas: 10), and
# predicting hidden cells, which the paper does not do, chooses {glue:text}`survey_rank`. Of ranks 1 to
# {glue:text}`last_rank`, the test residual is lowest at rank {glue:text}`als_clipped` (published: 25), or at {glue:text}`hals_exact`
# when both the basis and the test weights are solved exactly.

# %% tags=["parameters"]
dataset = "dravnieks"  # The table to factorise. {dravnieks, keller, gslf, sagar}
max_rows = 500  # A dataset with more stimuli is sampled down to this many. [150..5000]
max_rank = 50  # Highest rank tried, if the table has that many descriptors. [4..70]
rank = 10  # Number of basis vectors. [3..15]
n_runs = 250  # Random starts of each factorisation. [2..2000]
n_converged = 50  # The most runs of the converging solver at each rank. [2..2000]
n_splits = 100  # Random divisions into a training and a test half. [2..1000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load
from odorspace.figures import dimensionality as draw
from odorspace.figures.categories import survey_figure
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.markup import listing
from odorspace.stats import dimensionality
from odorspace.stats.categories import SOLVER_NAMES, fit_categories, quality_profiles
from odorspace.stats.ranks import RULE, choose_rank, rank_survey

chapter = Chapter("nmf-dimensionality", globals())

# %% [markdown]
# ## The factorisation
#
# NMF writes each of the {glue:text}`n_odors` profiles as a sum of a few basis vectors with weights that
# are never negative. We try ranks 1 to {glue:text}`last_rank`, with the paper's algorithm (ALS), which clips
# least-squares solutions at zero, and with one that converges (HALS). See [the methods](../book/methods-nmf.md).

# %%
panel = quality_profiles(load(dataset), max_rows, seed)
profiles, on_atlas = panel.profiles, dataset == "dravnieks"
ranks = range(1, min(max_rank, profiles.shape[1] - 1) + 1)
rank = min(rank, profiles.shape[1] - 1)
fit = chapter.cached(fit_categories, profiles, rank, n_runs, "als", seed)
chapter.glue(name=panel.name, n_odors=len(panel), last_rank=ranks[-1], rank=rank)
chapter.figure(
    draw.schematic(fit),
    "rank-schematic",
    f"The model at rank {rank} (the paper's Figure 1A). Each column of W is a basis vector, and each column "
    "of H says how much of each is in one odor.",
    alt="Three heat maps: the fitted table, a tall basis matrix and a wide weight matrix",
)

# %% [markdown]
# ## Training and test halves
#
# A basis is fitted to half of the odors and then describes the other half. The paper finds the test
# residual lowest at rank 25, and suggests local minima as the cause of the rise beyond it. But a test odor's
# weights are fitted to that odor, so more vectors should seldom hurt. To find the cause, we change the solver
# and the way that test weights are found, one at a time.
#
# With clipped test weights the minimum is at rank {glue:text}`als_clipped` for ALS and
# {glue:text}`hals_clipped` for HALS. With exact non-negative weights it is at {glue:text}`als_exact` and
# {glue:text}`hals_exact`. At rank {glue:text}`last_rank`, one and the same HALS basis leaves a test residual of
# {glue:text}`last_clipped:.2f` with clipped weights and {glue:text}`last_exact:.2f` with exact ones. A minimum that moves when the clipping is removed is a property of the algorithm, and
# not of the odors.

# %%
splits = {s: dimensionality.split_half(profiles, ranks, n_splits, s, seed) for s in SOLVER_NAMES}
lowest = {s: table.groupby("rank").mean().idxmin() for s, table in splits.items()}
chapter.glue(**{f"{s}_clipped": lowest[s]["clipped"] for s in splits})
chapter.glue(**{f"{s}_exact": lowest[s]["exact"] for s in splits}, tolerance=8)  # Flat curves.
chapter.glue(**splits["hals"].loc[ranks[-1]].mean().drop("train").add_prefix("last_"))
spread = splits["als"].groupby("rank")["clipped"].std()
chapter.figure(
    draw.split_figure(splits, 25 if on_atlas else None),
    "rank-splits",
    f"Residuals over {n_splits} divisions into halves, as means with one standard deviation (the paper's Figure 1B). The "
    "dot is the minimum for clipped weights. Compare the two test curves of a panel: they share one basis.",
    alt="Training and test residuals against rank for two solvers",
)

# %% [markdown]
# ## Against a scrambled table
#
# Even noise yields some variance to each new dimension. The paper stops where NMF gains no more than PCA
# gains on a fully scrambled table, which here is rank {glue:text}`cutoff`. {numref}`tab-rank-cutoffs` shows how
# much that depends on the method and the scramble. At rank {glue:text}`rank`, NMF explains
# {glue:text}`explained:.0%` of the variance and PCA {glue:text}`pca_explained:.0%`.

# %%
counts = {"als": n_runs, "hals": min(n_runs, n_converged)}
curves = {s: dimensionality.run_curves(profiles, ranks, n, s, seed) for s, n in counts.items()}
runs = f"{counts['als']} runs of ALS and {counts['hals']} of HALS"
pca = dimensionality.pca_curves(profiles, seed=seed)
methods = {SOLVER_NAMES[s]: table["unexplained"] for s, table in curves.items()}
methods["PCA"] = pca.loc[ranks, "data"]
cutoffs = pd.DataFrame(
    {
        title: {name: dimensionality.cutoff(curve, pca[kind]) for name, curve in methods.items()}
        for kind, title in (("full", "full shuffle"), ("odors", "odors shuffled"))
    }
).rename_axis("method")
cutoff = cutoffs.iloc[0, 0]
explained, pca_explained = fit.explained, 1 - pca.loc[rank, "data"]
chapter.glue(cutoff=cutoff, explained=explained, pca_explained=pca_explained)

chapter.figure(
    draw.variance_figure(curves, pca, cutoff),
    "rank-variance",
    f"Unexplained variance (median of {runs}) and its fall with each added dimension, on a log scale "
    "(the paper's Figures 1C and 1D). The vertical line is where ALS first meets the full shuffle.",
    alt="Unexplained variance and gain per dimension against rank for NMF, PCA and shuffled PCA",
)
chapter.table(
    cutoffs,
    "rank-cutoffs",
    "The first rank at which one more dimension gains no more than in shuffled PCA, or the last rank tried. "
    "Published for the atlas: 10 for both NMF and PCA. Shuffling odors keeps each descriptor's variance.",
)
chapter.figure(
    draw.cumulative_figure(curves, pca),
    "rank-cumulative",
    "Variance explained (the paper's Figure S1). Bands run from the worst run to the best, and the gap below PCA is the "
    "price of non-negativity, of the solver, and of the mean profile, which PCA gets for nothing.",
    alt="Cumulative variance explained by PCA and two NMF solvers",
)

# %% [markdown]
# ## Stability
#
# The cophenetic correlation is 1 when all runs group the descriptors alike. The paper uses its dips to rule
# ranks out. Up to rank 10, our deepest dip for ALS is {glue:text}`dip:.3f`, and dips of 0.01 or more fall at
# these ranks: {glue:text}`dip_ranks`.

# %%
cophenetic = curves["als"].loc[2:, "descriptors"]
dips = dimensionality.dips(cophenetic.loc[:10])
chapter.glue(dip=dips.max(), dip_ranks=listing(dips.index[dips >= 0.01]))
chapter.figure(
    draw.cophenetic_figure(curves),
    "rank-cophenetic",
    f"Cophenetic correlation of the consensus of {runs} (the paper's Figure S2). Mind the vertical scale.",
    alt="Cophenetic correlation against rank for descriptors and for odors",
)

# %% [markdown]
# ## Predicting hidden cells
#
# A sharper test hides a tenth of the cells and predicts them, so that a needless dimension does harm. We take
# {glue:text}`rule`, which is {glue:text}`survey_rank`. Where the curve is flat, another `seed` can move that by a few ranks.
# This is the survey that `odorspace analyze` runs on your
# own panel.

# %%
survey = rank_survey(profiles, n_runs=min(n_runs, 20), seed=seed)
chapter.glue(survey_rank=choose_rank(survey), rule=RULE)
chapter.figure(
    survey_figure(survey, choose_rank(survey)),
    "rank-survey",
    "Error on hidden cells, and agreement between runs (not in the paper). Only shared structure can lower "
    "the error, whereas runs can agree on a shuffled table too.",
    alt="Held-out error and stability against rank for the data and a shuffle",
)

# %% [markdown]
# ## What the fit looks like

# %%
fits = {
    k: fit.fitted if k == rank else fit_categories(profiles, k, n_runs, "als", seed).fitted
    for k in (max(rank // 2, 2), rank)
}
chapter.figure(
    draw.reconstruction_figure(
        profiles, fits, panel.design.get("name", panel.design["stimulus"]), range(69, 74)
    ),
    "rank-reconstruction",
    "The table and its approximations on one square-root colour scale, and odors 70 to 74 in detail "
    "(the paper's Figure S3). Look for peaks that the fit misses: they are qualities that few odors share.",
    alt="Heat maps of the data and two fits, and five profiles with their fitted curves",
)

# %%
if on_atlas:
    half = len(spread) // 2
    chapter.claim("dravnieks.heldout_minimum", lowest["als"]["clipped"])
    chapter.claim("dravnieks.rank_cutoff", cutoff)
    chapter.claim("dravnieks.spread_grows", spread.iloc[half:].mean() / spread.iloc[:half].mean())
    chapter.claim("dravnieks.near_pca", explained / pca_explained)
    chapter.claim("dravnieks.reconstruction", explained)
    chapter.claim("dravnieks.cophenetic_dips", dips.max())
    chapter.claim("dravnieks.cophenetic_no_trend", (cophenetic.diff().dropna() > 0).mean())

# %% [markdown]
# ## What to try
#
# - Set `dataset` to `keller` or `gslf`. Tables with more than `max_rows` stimuli are sampled.
# - Change `seed`, to see how firmly the flat bottom of the test curve fixes its minimum.

# %%
chapter.finish()
