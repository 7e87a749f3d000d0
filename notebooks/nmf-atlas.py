# %% [markdown]
# # The atlas and its errata
#
# **Can the public copy of the Dravnieks atlas be used as it is?** It has typing faults, of which we
# correct {glue:text}`n_errata`. With the corrections our basis recovers {glue:text}`corrected_shared`
# of the 100 descriptors in Table 1 of {cite:t}`castro2013`, and without them {glue:text}`raw_shared`.

# %% tags=["parameters"]
rank = 10  # Number of basis vectors. [3..40]
n_runs = 250  # Random starts of each factorisation. [2..2000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_dravnieks
from odorspace.datasets.dravnieks import bound_violation, errata
from odorspace.figures.categories import basis_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats.basis import unit_rows
from odorspace.stats.categories import SOLVER_NAMES, agreement, fit_categories

chapter = Chapter("nmf-atlas", globals())

# %% [markdown]
# ## Two measures that check each other
#
# The atlas {cite:p}`dravnieks1985` describes {glue:text}`n_odors` odors with
# {glue:text}`n_descriptors` words. *Percent used* is the share of panellists who applied a word at
# all, and is what the paper analyses. *Percent applicability* also weighs their scores, and by its
# definition lies between $\text{use}/\sqrt{5}$ and use.
#
# In the public files {glue:text}`raw_faults` cells miss these bounds by more than 5 points, and after
# our corrections {glue:text}`corrected_faults` do. We leave those, because the bounds do not say which of
# the two values is wrong. **The corrections are inferred from the files. None was checked against the
# printed atlas.**

# %%
tables = {
    (measure, copy): load_dravnieks(measure, corrected=copy == "corrected").profiles
    for measure in ("use", "applicability")
    for copy in ("corrected", "raw")
}
for copy in ("corrected", "raw"):
    missed = bound_violation(tables["use", copy], tables["applicability", copy])
    chapter.glue(**{f"{copy}_faults": (missed > 5).sum(axis=None)})
chapter.glue(n_odors=len(missed), n_descriptors=missed.shape[1], n_errata=len(errata()))

# %%
faults = errata()
cells = (faults["first"] + " to " + faults["last"]).str.removesuffix(" to ").str.lower()
faults = faults.assign(
    stimulus=faults["stimulus"].str.removesuffix("_high"), cells=cells.replace("", "all")
)
chapter.table(
    faults[["stimulus", "measure", "cells", "evidence", "action"]],
    "atlas-errata",
    "The errata. An exchange swaps an odor's two rows. An estimate converts the other measure by the "
    "median ratio of the two. Only the rows marked use or both touch the paper's analysis.",
)

# %% [markdown]
# ## What the corrections change
#
# Least squares gives one wild cell great weight, so much that a basis vector can be spent on it. The
# most lopsided vector of the uncorrected fit puts {glue:text}`raw_lopsided:.0%` of its squared length on
# "{glue:text}`raw_word`". In the corrected fit no vector puts more than
# {glue:text}`corrected_lopsided:.0%` on one descriptor.

# %%
fits = {
    (measure, copy, solver): chapter.cached(fit_categories, profiles, rank, n_runs, solver, seed)
    for (measure, copy), profiles in tables.items()
    for solver in SOLVER_NAMES
}
scores = pd.DataFrame.from_dict({key: agreement(fit) for key, fit in fits.items()}, orient="index")
for copy in ("corrected", "raw"):
    basis = fits["use", copy, "als"].basis
    shares = pd.Series((unit_rows(basis) ** 2).max(axis=0), basis.columns)
    chapter.glue(**{f"{copy}_shared": scores.loc[("use", copy, "als"), "Table 1 descriptors"]})
    chapter.glue(**{f"{copy}_lopsided": shares.max(), f"{copy}_word": shares.idxmax().lower()})

chapter.table(
    scores.rename(SOLVER_NAMES).rename_axis(["measure", "copy", "solver"]),
    "atlas-corrections",
    "Agreement with the paper, with and without the corrections. Published: 100 descriptors in its Table 1, "
    "65 odors of its Table 2 that can be matched by name, and a median angle of 72.9° between basis vectors.",
    formats={"median angle": ".1f"},
)

# %%
chapter.figure(
    basis_figure(fits["use", "raw", "als"].basis),
    "atlas-uncorrected",
    "The basis of the **uncorrected** file by the paper's algorithm. Look for a vector with one long bar "
    "and little else: that is a typing fault, not an odor quality.",
    alt="Bar charts of the leading descriptors of each basis vector of the uncorrected atlas",
)

# %% [markdown]
# ## What to try
#
# - Raise `rank`, and see whether the uncorrected fit wins back the quality that it lost.
# - Set `corrected` to false or `measure` to `applicability` in [the basis](nmf-basis.ipynb).

# %%
chapter.finish()
