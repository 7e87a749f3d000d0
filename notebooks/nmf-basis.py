# %% [markdown]
# # The basis
#
# **What are the basis vectors of the atlas, and are they the published ones?** Ours share
# {glue:text}`shared` of the 100 descriptors in Table 1 of {cite:t}`castro2013`. Their median angle is
# {glue:text}`angle:.1f`° (published: 72.9°), and {glue:text}`near_zero:.0%` of their values are below a tenth of the peak.

# %% tags=["parameters"]
measure = "use"  # The percentage in the atlas that is factorised. {use, applicability}
corrected = True  # Whether to apply the errata.
rank = 10  # Number of basis vectors. [3..40]
n_runs = 250  # Random starts of each factorisation. [2..2000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_dravnieks
from odorspace.figures.basis import angle_figure, spectra_figure
from odorspace.figures.categories import basis_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats.basis import median_angle, near_zero_share
from odorspace.stats.categories import SOLVER_NAMES, against_table_one, agreement, fit_categories

chapter = Chapter("nmf-basis", globals())

# %% [markdown]
# ## A few descriptors each
#
# We run the paper's algorithm {glue:text}`n_runs` times at rank {glue:text}`rank` and keep the basis that
# differs least from all the others. Each vector takes the number of the published vector that it
# [matches](../book/methods-nmf.md), and the name of a leading descriptor. A name is only a handle: the vector is
# the whole list.

# %%
profiles = load_dravnieks(measure, corrected=corrected).profiles
fits = {s: chapter.cached(fit_categories, profiles, rank, n_runs, s, seed) for s in SOLVER_NAMES}
basis = fits["als"].basis
chapter.glue(n_runs=n_runs, rank=rank, near_zero=near_zero_share(basis))
chapter.claim("dravnieks.sparse_basis", near_zero_share(basis))
chapter.figure(
    basis_figure(basis),
    "basis-leading",
    "The six leading descriptors of each basis vector (the paper's Figures 2A and 2C).",
    alt="Bar charts of the six largest descriptors of each basis vector",
)
chapter.figure(
    spectra_figure(basis),
    "basis-spectra",
    "The whole vectors (the paper's Figures 2B and 2C). A sparse vector has a few spikes on a flat floor, and falls "
    "steeply when sorted.",
    alt="Each basis vector as a line over all descriptors, and the same values sorted",
)

# %% [markdown]
# ## Beside Table 1
#
# The vector that agrees least is {glue:text}`weakest`, with {glue:text}`weakest_shared` of 10. The paper does not say
# which copy of the atlas it used, and ours [has faults](nmf-atlas.ipynb) that we can only partly repair.

# %%
table = against_table_one(fits["als"])
chapter.glue(shared=table["shared"].sum(), weakest_shared=table["shared"].min())
chapter.glue(weakest=table["shared"].idxmin())
chapter.claim("dravnieks.top_descriptors", table["shared"].sum())
chapter.table(
    table,
    "basis-table-one",
    "Our ten leading descriptors of each vector, in order (the paper's Table 1). A star marks one that the published list "
    "lacks, and the last column gives the published ones that ours lacks.",
)

# %% [markdown]
# ## Nearly at right angles
#
# Nothing in NMF makes vectors orthogonal, but non-negative vectors that share few descriptors must be nearly so.
# [A control](control-categories.ipynb) asks whether the angles say more than that.

# %%
chapter.glue(angle=median_angle(basis))
chapter.claim("dravnieks.basis_angle", median_angle(basis))
chapter.figure(
    angle_figure(basis, published=72.9),
    "basis-angles",
    "Angles between basis vectors (the paper's Figure 5). Darker cells off the diagonal are pairs that share descriptors.",
    alt="A histogram and a matrix of the angles between basis vectors",
)

# %%
scores = {SOLVER_NAMES[solver]: agreement(fit) for solver, fit in fits.items()}
chapter.table(
    pd.DataFrame.from_dict(scores, orient="index").rename_axis("solver"),
    "basis-solvers",
    "The paper's algorithm beside the default, which keeps its run of least residual. Published: 100 "
    "descriptors, 65 odors that can be matched by name, and 72.9°.",
    formats={"RMS residual": ".3f", "median angle": ".1f"},
)

# %% [markdown]
# ## What to try
#
# - Move `rank` by one or two, and see which qualities merge or split.
# - Set `measure` to `applicability`, or `corrected` to false.
# - For the categories of other datasets, see [the sectors](control-sectors.ipynb).

# %%
chapter.finish()
