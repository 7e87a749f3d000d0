# %% [markdown]
# # Shuffles and consensus
#
# **Would NMF find a sparse, stable basis in any table?** On the {glue:text}`name` data, runs of the paper's
# algorithm agree about {glue:text}`als_decided:.0%` of descriptor pairs, against at most
# {glue:text}`als_shuffled:.0%` after a shuffle; with a solver that converges the figures are
# {glue:text}`hals_decided:.0%` and {glue:text}`hals_shuffled:.0%`. The real basis is sparser than that of
# {glue:text}`n_denser` of the three shuffles.

# %% tags=["parameters"]
dataset = "dravnieks"  # The table to factorise. {dravnieks, keller, gslf, sagar}
max_rows = 500  # A dataset with more stimuli is sampled down to this many. [150..5000]
rank = 10  # Number of basis vectors. [2..13]
n_runs = 250  # Random starts of each factorisation. [2..2000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load
from odorspace.figures.basis import consensus_figure, shuffled_basis_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats.categories import SOLVER_NAMES, quality_profiles
from odorspace.stats.shuffles import fit_shuffles, summarise

chapter = Chapter("nmf-shuffles", globals())

# %% [markdown]
# ## Three shuffles
#
# {cite:t}`castro2013` scramble the table in three ways. *Shuffling odors* deals each descriptor's values out
# afresh, so common words stay common. *Shuffling descriptors* does that within each odor, and the *full shuffle*
# moves every cell. We factorise each version of the {glue:text}`n_odors` profiles {glue:text}`n_runs` times.

# %%
panel = quality_profiles(load(dataset), max_rows, seed)
models = {s: fit_shuffles(panel.profiles, rank, n_runs, s, seed) for s in SOLVER_NAMES}
summary = pd.concat({s: summarise(fits) for s, fits in models.items()}, names=["solver"])
real, shuffled = summary.loc["als", "Data"], summary.loc["als"].drop("Data")
chapter.glue(name=panel.name, n_odors=len(panel), n_runs=n_runs)

# %% [markdown]
# ## Sparseness
#
# The paper reports that every shuffle makes the basis much less sparse, and notes that shuffling odors keeps
# a long tail of large values while it loses values at zero. The verdict therefore depends on the measure. By Hoyer's,
# which rewards a long tail, the data score {glue:text}`sparseness:.2f` and shuffled odors
# {glue:text}`odors_sparseness:.2f`. Their shares of exact zeros are {glue:text}`zeros:.0%` and
# {glue:text}`odors_zeros:.0%`. A vector that holds one much-used word and little else is sparse, but it is no category.

# %%
odors = shuffled.loc["Odors shuffled"]
chapter.glue(sparseness=real["sparseness"], zeros=real["zeros"])
chapter.glue(odors_sparseness=odors["sparseness"], odors_zeros=odors["zeros"])
chapter.glue(n_denser=(shuffled["sparseness"] < real["sparseness"]).sum())
chapter.figure(
    shuffled_basis_figure(models["als"]),
    "shuffle-bases",
    "The values in each basis, near zero and in the tail, and the vectors themselves (the paper's Figure 3).",
    alt="Histograms of basis values and line plots of basis vectors for the data and three shuffles",
)

# %% [markdown]
# ## Consensus
#
# The consensus of two descriptors is the share of runs in which they peak in the same vector. We call a pair
# *decided* if that is at most 0.1 or at least 0.9. Runs can disagree because the table has no clear structure,
# or because the algorithm stops early, and {numref}`fig-shuffle-consensus-hals` removes the second cause.

# %%
for solver, fits in models.items():
    decided = summary.loc[solver, "decided"]
    chapter.glue(
        **{f"{solver}_decided": decided["Data"], f"{solver}_shuffled": decided.drop("Data").max()}
    )
    which = (
        "by the paper's algorithm (the paper's Figure 4)"
        if solver == "als"
        else "by the solver that converges"
    )
    chapter.figure(
        consensus_figure(fits),
        f"shuffle-consensus-{solver}",
        f"Descriptor consensus {which}, in the order of an average-linkage tree. Crisp blocks, and a "
        "distribution with peaks at both ends, mean that runs agree.",
        alt="Four consensus matrices, with the histogram and cumulative distribution of their values",
    )

# %%
chapter.table(
    summary.rename(SOLVER_NAMES),
    "shuffle-summary",
    "Sparseness and consensus in numbers, which the paper shows only as pictures. Near zero is below a tenth of "
    "the peak. Stability is the chance that a pair grouped by one run is grouped by another; unlike the decided "
    "share, it gives no credit for pairs that never meet.",
)
if dataset == "dravnieks":
    chapter.claim(
        "dravnieks.shuffles_less_sparse", real["sparseness"] - shuffled["sparseness"].max()
    )
    chapter.claim("dravnieks.consensus_bimodal", real["decided"])
    chapter.claim("dravnieks.consensus_only_real", shuffled["decided"].max())

# %% [markdown]
# ## What to try
#
# - Lower `rank` to 3. With so few local minima, do runs agree on a shuffled table too?
# - Set `dataset` to `keller` or `gslf`. Tables with more than `max_rows` stimuli are sampled.
# - Shuffles destroy all correlation, so they are easy to beat. [The control](control-categories.ipynb) keeps it.

# %%
chapter.finish()
