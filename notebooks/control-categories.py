# %% [markdown]
# # Are odors categorical?
#
# **Does one dimension dominate each odor more than it would in a smooth odor space?** In the
# {glue:text}`name` data the largest weight holds {glue:text}`purity:.0%` of an odor's total, against
# {glue:text}`null_purity:.0%` in the surrogates that come nearest (p = {glue:text}`p:.3f`). {glue:text}`verdict`

# %% tags=["parameters"]
datasets = [
    "dravnieks",
    "keller",
    "gslf",
]  # The tables to test; the text is about the first. {dravnieks, keller, gslf, sagar}
max_rows = 1000  # A dataset with more stimuli is sampled down to this many. [150..5000]
rank = 10  # Number of basis vectors. [2..13]
n_surrogates = 200  # Surrogates of each kind. [19..5000]
n_starts = 4  # NMF runs on each table, of which the best is measured. [1..100]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load
from odorspace.figures.sectors import null_figure
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.markup import listing
from odorspace.stats.categories import quality_profiles, sample_size
from odorspace.stats.category_controls import category_test, hardest
from odorspace.stats.planted import planted_trials

chapter = Chapter("control-categories", globals())

# %% [markdown]
# ## A fair comparison
#
# NMF favours sparse weights in any table, so the [block diagonal](nmf-odors.ipynb) of {cite:t}`castro2013` needs a
# baseline. We factorise {glue:text}`n_surrogates` [surrogates](../book/methods-nmf.md) of each kind just as we do the data, and
# compare their mean *purity*, the share of an odor's weight in its largest dimension.
#
# - **Shuffled**: each descriptor keeps its values, and nothing else. This is one of the paper's shuffles.
# - **Copula**: one smooth cloud that also keeps the correlations between descriptors.
# - **Even blends**: the data's own basis, with every mixture of its vectors equally likely.
# - **Swaps**, for labels: each molecule keeps its number of labels and each label its frequency.
#
# ## First, on tables whose truth is known
#
# The copula alone can mistake smooth mixtures for categories, so we ask purity to beat every kind. On planted tables
# that rule fires for {glue:text}`power:.0%` of those with clusters and {glue:text}`false_alarms:.0%` of the smooth ones.

# %%
n_tables = int(min(max(n_surrogates // 10, 2), 40))
trials = planted_trials(n_tables, seed=seed)
smooth = trials.index.str.startswith("smooth")
chapter.glue(
    power=trials.loc[~smooth, "both"].mean(), false_alarms=trials.loc[smooth, "both"].mean()
)
chapter.table(
    trials,
    "categories-planted",
    f"How often purity beats each kind of surrogate at p ≤ 0.05, in {n_tables} synthetic tables of each type with 19 "
    "surrogates each. The last column should be high for clusters and near 0.05 or below for smooth tables.",
    formats=dict.fromkeys(trials, ".0%"),
)

# %% [markdown]
# ## On the data
#
# We test {glue:text}`sizes`. Raise `max_rows` to use every stimulus of a dataset that was sampled.

# %%
whole = [quality_profiles(load(name)) for name in dict.fromkeys(datasets)]
panels = {panel.name: quality_profiles(panel, max_rows, seed) for panel in whole}
tests = {
    name: category_test(panel, rank, n_surrogates=n_surrogates, n_starts=n_starts, seed=seed)
    for name, panel in panels.items()
}
summary = pd.concat({name: test[0] for name, test in tests.items()}, names=["dataset"])
name = whole[0].name
nearest = hardest(tests[name][0], "purity")
verdicts = {
    "fails": "That is no evidence of categories.",
    "mostly built in": f"The excess is real but modest: those surrogates give {nearest['built_in']:.0%} of the rise above equal weights.",
    "survives": f"The excess is large: those surrogates give only {nearest['built_in']:.0%} of the rise above equal weights.",
}
chapter.glue(sizes=listing(sample_size(panels[p.name], p) for p in whole))
chapter.glue(name=name, n_surrogates=n_surrogates, purity=nearest["observed"])
chapter.glue(null_purity=nearest["mean"], p=nearest["p"])
chapter.glue(verdict=verdicts[nearest["outcome"]])

# %%
chapter.figure(
    null_figure(tests, {"purity": "Mean purity"}),
    "categories-purity",
    f"Mean purity of the data (line) and of its surrogates. Equal weights would give {1 / rank:.2f} and perfect "
    "categories 1. The evidence is the gap between the line and the nearest histogram.",
    alt="Histograms of mean purity in surrogates, with the observed value as a line, for each dataset",
)
columns = {"mean": "surrogate mean", "low": "2.5%", "high": "97.5%", "built_in": "built in"}
formats = {"p": ".3f", "built in": "z.0%"}
chapter.table(
    summary.xs("purity", level="measure").rename(columns=columns),
    "categories-purity",
    "The purity test. Built in is the share of the rise above equal weights that surrogates give too.",
    digits=3,
    formats=formats,
)

# %% [markdown]
# ## Sparse and orthogonal, but more than expected?
#
# The same fits test two other claims of the paper: that the basis is sparse, and that its vectors are nearly
# orthogonal. Both can be true of the data and yet be no evidence of structure, if tables with the same
# descriptor values give them too.

# %%
kept = summary.drop(
    "even blends", level="surrogate", errors="ignore"
)  # These reuse the data's basis.
rows = {(n, m): hardest(kept.loc[n], m) for n in tests for m in ("sparseness", "angle")}
table = pd.DataFrame(
    [{"surrogate": row.name, **row} for row in rows.values()],
    pd.MultiIndex.from_tuples(rows, names=["dataset", "measure"]),
)
chapter.table(
    table.drop(columns="built_in").rename(columns=columns),
    "categories-basis",
    "Hoyer sparseness and median angle in degrees, against the kind of surrogate that is hardest to beat. Fails "
    "means that the data's basis is no sparser, or no more orthogonal, than a surrogate's.",
    formats=formats,
)
if "Dravnieks" in tests:
    chapter.control("dravnieks.categorical", hardest(tests["Dravnieks"][0], "purity")["outcome"])
    chapter.control("dravnieks.sparse_basis", table.loc[("Dravnieks", "sparseness"), "outcome"])
    chapter.control("dravnieks.basis_angle", table.loc[("Dravnieks", "angle"), "outcome"])

# %% [markdown]
# Passing the purity test means that odors crowd towards the axes. It does not mean that there are gaps between them, and
# an atlas whose odorants were picked as good examples of their kinds could pass it too.
#
# ## What to try
#
# - Change `rank`. Is the excess greatest near 10?
# - Add `sagar` to `datasets`.

# %%
chapter.finish()
