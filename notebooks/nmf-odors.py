# %% [markdown]
# # Odors in the basis
#
# **Does each odor belong to one dimension?** For {glue:text}`prominent:.0%` of the odors in the atlas the largest
# weight is at least 1.5 times the next, and on average it holds {glue:text}`purity:.0%` of an odor's total.
# Of the {glue:text}`n_listed` odors that we can identify in Table 2 of {cite:t}`castro2013`,
# {glue:text}`n_agree` fall in the published cluster.

# %% tags=["parameters"]
measure = "use"  # The percentage in the atlas that is factorised. {use, applicability}
solver = "als"  # The algorithm of the paper, or the converging default. {als, hals}
rank = 10  # Number of basis vectors. [3..40]
n_runs = 250  # Random starts of each factorisation. [2..2000]
drawn = [2, 7]  # The categories whose molecules are drawn, counted from 1. [1..40]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_dravnieks
from odorspace.figures.categories import weights_figure
from odorspace.figures.odors import molecule_figure, star_figure, subspace_figure
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.markup import listing
from odorspace.stats.basis import prominent_share, purity
from odorspace.stats.categories import against_table_two, fit_categories

chapter = Chapter("nmf-odors", globals())

# %% [markdown]
# ## Sorted by their largest weight
#
# An odor's *category* is the [basis vector](nmf-basis.ipynb) on which it has most weight, and its *purity* is
# that weight's share of the total. The categories hold from {glue:text}`smallest` to {glue:text}`largest` odors.
# Sorting any table by its peaks draws a diagonal, so what matters is how dark the rest is, and
# [the control](control-categories.ipynb) measures that against tables with no categories.

# %%
panel = load_dravnieks(measure)
fit = chapter.cached(fit_categories, panel.profiles, rank, n_runs, solver, seed)
names = panel.design["name"]
members = fit.members(names)
sizes = members.map(len)
chapter.glue(prominent=prominent_share(fit.weights), purity=purity(fit.weights).mean())
chapter.glue(smallest=sizes.min(), largest=sizes.max())
chapter.claim("dravnieks.categorical", prominent_share(fit.weights))
chapter.claim("dravnieks.all_occupied", sizes.min() / sizes.mean())
chapter.figure(
    weights_figure(fit.weights),
    "odors-weights",
    "The weights of every odor, grouped by peak and with the purest first (the paper's Figure 6A).",
    alt="A heat map of weights with bright blocks along its diagonal",
)

# %%
chapter.figure(
    subspace_figure(fit),
    "odors-subspaces",
    "Odors in three dimensions at a time (the paper's Figures 6B and S4). Coloured odors peak in one of the three, and "
    "lie along its axis if they are pure. Grey odors peak elsewhere.",
    alt="Three-dimensional scatter plots of odor weights",
)
chapter.figure(
    star_figure(fit, names),
    "odors-stars",
    "Weights at unit length, wrapped round a circle (the paper's Figure S4). The three examples are picked by purity and "
    "have the same spokes as the large plot, which shows all odors in the colours of their categories.",
    alt="Star plots of three odors and of all odors together",
)

# %% [markdown]
# ## The members of each category
#
# Our copy of the paper's Table 2 is legible for its first five clusters, and the entries were model-matched
# to the atlas by name. Those that we place elsewhere are: {glue:text}`moved`.

# %%
listed = against_table_two(fit)
chapter.glue(n_listed=len(listed), n_agree=listed["agrees"].sum())
chapter.glue(moved=listing(names[listed.index[~listed["agrees"]]]))
chapter.claim("dravnieks.cluster_members", listed["agrees"].mean())
marks = listed["agrees"].map({True: " ✓", False: " ✗"}).reindex(names.index, fill_value="")
chapter.table(
    pd.DataFrame({"odors": sizes, "members": fit.members(names + marks).str.join("; ")}),
    "odors-members",
    "Every category's odors, purest first, under their names in the data file (the paper's Table 2). ✓ is in the "
    "published cluster, ✗ is published in another, and the rest could not be checked.",
)

# %%
chapter.figure(
    molecule_figure(fit, panel.design, sorted({min(k, rank) - 1 for k in drawn})),
    "odors-molecules",
    "The purest molecules of some categories (the paper's Figure 6C, which draws the second and seventh). Like the paper, "
    "we make no test of their likeness.",
    alt="Chemical structures, one row for each category",
)

# %% [markdown]
# ## What to try
#
# - Set `drawn` to `[3, 4, 9]`, and look for esters, acids and sulfur.
# - Set `solver` to `hals`, and see which odors change category.

# %%
chapter.finish()
