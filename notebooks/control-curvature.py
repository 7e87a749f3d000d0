# %% [markdown]
# # Is odor space hyperbolic?
#
# **Does curvature help a map predict distances that it never saw, and does it help odors more than
# other data?** For {glue:text}`name` in {glue:text}`dimension` dimensions, curvature removes
# {glue:text}`gain:.0%` of a flat map's held-out error, and {glue:text}`surrogate_gain:.0%` on
# surrogates that have no hierarchy. Over all datasets and dimensions, the data gain more than their
# surrogates (p ≤ 0.05) in {glue:text}`n_passed` of {glue:text}`n_tests` comparisons.

# %% tags=["parameters"]
datasets = [
    "sagar",
    "gslf",
    "dravnieks",
    "keller",
]  # The tables to test. {sagar, gslf, dravnieks, keller}
dimensions = [2, 3, 5, 10]  # Dimensions of the maps. [2..30]
spreads = [
    1.0,
    2.5,
    5.0,
    10.0,
]  # RMS distances in radii of curvature, beside flat; the default map has 2.5. [0.1..20.0]
n_tables = 19  # Surrogates of each table; 19 is the fewest that can give p = 0.05. [1..1000]
n_points = 256  # A larger table is sampled down to this. [40..5000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load
from odorspace.figures.controls import curvature_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats import curvature

chapter = Chapter("control-curvature", globals())

# %% [markdown]
# ## The procedure
#
# We hide a fifth of the pairs, fit maps to the rest, and measure the error on the hidden ones, as a
# share of the RMS distance. Curvature is set by the *spread*: how many radii of curvature a typical
# distance spans. The *gain* is the share of the flat map's error that the best spread removes.
#
# A gain alone shows little. Points in many flat dimensions are all about equally far apart, and a
# curved plane has more room for that than a flat one, whether or not the data hold a hierarchy.
# So we repeat everything on each table's most faithful [surrogates](control-radial.ipynb).
#
# To keep the build short, each table is cut to at most {glue:text}`n_points` random rows and has
# {glue:text}`n_tables` surrogates, so no p-value can be below {glue:text}`least_p:.3f`. The parameters
# `n_points` and `n_tables` lift both limits.
#
# ## First, on data of known shape
#
# The three tables here are synthetic. A sound procedure must find curvature in the hyperbolic
# plane, and in neither of the flat shapes.


# %%
def tested(panels, dimensions):
    options = {"n_surrogates": n_tables, "max_rows": n_points, "seed": seed}
    runs = {p.name: curvature.curvature_test(p, dimensions, spreads, **options) for p in panels}
    summary = pd.concat({name: run[0] for name, run in runs.items()}, names=["table"])
    return summary, {name: run[1] for name, run in runs.items()}


def show(summary, name, caption):
    headings = {
        "dimension": "dim.",
        "spread": "best spread",
        "observed": "gain",
        "mean": "on surrogates",
        "low": "low",
        "high": "high",
        "p": "p",
        "neighbours": "change in neighbours",
    }
    table = summary.reset_index("dimension")[list(headings)].rename(columns=headings)
    formats = dict.fromkeys(["gain", "on surrogates", "low", "high"], "z.0%") | {
        "best spread": "g",
        "change in neighbours": "+z.2f",
    }
    loose = dict.fromkeys(["gain", "on surrogates", "low", "high", "change in neighbours"], 0.03)
    chapter.table(
        table, name, caption, formats=formats, tolerance=loose | {"best spread": None, "p": None}
    )


shapes = ["flat plane", "flat cloud", "hyperbolic plane"]
planted, profiles = tested([curvature.planted_panel(s, n_points, seed) for s in shapes], [2])
chapter.figure(
    curvature_figure(profiles),
    "curvature-planted",
    "Two-dimensional maps of synthetic tables. Lines are the tables, and bands the range of their surrogates.",
    alt="Line plots of held-out error and neighbours kept against curvature, for three planted shapes.",
)
show(
    planted,
    "curvature-planted",
    "The test on synthetic tables. *Low* and *high* bound the central 95% of surrogates. The last column"
    " is the change in the share of ten nearest neighbours kept, from flat to the best spread.",
)
cloud = planted.loc["planted flat cloud"].iloc[0]
chapter.glue(cloud_gain=cloud["observed"], cloud_surrogate=cloud["mean"], tolerance=0.02)

# %% [markdown]
# The flat cloud is the warning: it gains {glue:text}`cloud_gain:.0%` from curvature although it has
# none. Its surrogates gain {glue:text}`cloud_surrogate:.0%`, which is why the test uses the difference.
#
# ## Then on odors

# %%
panels = {name: load(name) for name in dict.fromkeys(datasets)}
summary, profiles = tested(panels.values(), sorted(set(dimensions)))
chapter.figure(
    curvature_figure(profiles),
    "curvature",
    "Error on held-out pairs (lower is better) and neighbours kept (higher is better). Lines are the"
    " data, and bands the range of their surrogates. What matters is whether a line falls more steeply than its band.",
    alt="Line plots of held-out error and neighbours kept against curvature, for each dataset and dimension.",
)
show(
    summary,
    "curvature",
    "The gain from curvature in each dataset and dimension, in the columns of the table above.",
)

# %%
for name, panel in panels.items():
    row = summary.loc[panel.name].iloc[0]
    chapter.control(f"{name}.distance.*", f"curvature: {row['outcome']}", tolerance=1)
    chapter.glue(
        **{f"{name}_gain": row["observed"], f"{name}_surrogate": row["mean"]}, tolerance=0.02
    )
name, dimension = summary.index[0]
flat = profiles[name].loc[0].xs(0.0, level="spread")["error"]
chapter.glue(name=name, dimension=dimension, n_tests=len(summary), flat_error=flat.iloc[0])
chapter.glue(
    gain=summary["observed"].iloc[0], surrogate_gain=summary["mean"].iloc[0], tolerance=0.02
)
chapter.glue(n_passed=(summary["p"] <= 0.05).sum(), tolerance=3)
chapter.glue(largest_excess=(summary["observed"] - summary["mean"]).max(), tolerance=0.03)
chapter.glue(
    n_worse=(summary["neighbours"] < 0).sum(),
    n_at_edge=(summary["spread"] == max(spreads)).sum(),
    tolerance=3,
)
planted_excess = (planted["observed"] - planted["mean"])["planted hyperbolic plane"].iloc[0]
chapter.glue(planted_excess=planted_excess, tolerance=0.03)
chapter.glue(n_points=n_points, n_tables=n_tables, least_p=1 / (1 + n_tables))

# %% [markdown]
# The most by which any dataset's gain exceeds its surrogates' is {glue:text}`largest_excess:z.0%` of
# the flat error, against {glue:text}`planted_excess:z.0%` for the planted hyperbolic plane. The
# p-values are not adjusted for the number of comparisons, and those of one dataset are not independent.
#
# Lower error need not mean a better picture. At the spread with the least error, the share of
# neighbours kept falls in {glue:text}`n_worse` of the {glue:text}`n_tests` comparisons. And in
# {glue:text}`n_at_edge` of them that spread is the greatest that we tried, so it is no estimate of a true curvature.
#
# This tests Euclidean distances between descriptor profiles, which is what the disk paper maps. It
# says nothing of other measures of odor similarity, such as direct judgements of pairs.
#
# ## What to try
#
# - Raise `n_tables` to 99 and `n_points` to 1000 on one dataset, for a sharper test.

# %%
chapter.finish()
