# %% [markdown]
# # Is the radial law about smell?
#
# **Would any table of ratings put its low-entropy rows at the edge?** On {glue:text}`name`, radius
# and entropy correlate at {glue:text}`observed:z.2f`, and on tables that keep only the broad
# statistics of its values they correlate at {glue:text}`surrogate:z.2f`. Such surrogates thus give
# {glue:text}`built_in:.0%` of the effect, and what is left over has p = {glue:text}`p:.3f`.

# %% tags=["parameters"]
datasets = [
    "sagar",
    "gslf",
    "dravnieks",
]  # The tables to test; the first also shows the effect of the origin. {sagar, gslf, dravnieks, keller}
scale = "paper"  # Factor on input distances; paper is 1 for Sagar and GSLF, else auto. {paper, auto} [0.001..5.0]
n_components = 2  # Dimension of the maps in the surrogate test. [2..20]
n_surrogates = 200  # Surrogates of each kind, each with its own map. [5..10000]
max_rows = 1000  # A larger table is sampled down to this. [20..8000]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load
from odorspace.figures.controls import origin_figure, surrogates_figure
from odorspace.models import geometry
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.comparison import RECIPE_TOLERANCE
from odorspace.publishing.markup import listing, p_text
from odorspace.stats import radial_law, reproduction

chapter = Chapter("control-radial", globals())

# %% [markdown]
# ## Maps of tables with no odors in them
#
# The tests of {cite:t}`medbouhi2026` keep the map fixed and shuffle entropy across it. They show
# that the two are related. But both are computed from the same ratings: a profile with a few
# extreme ratings has low entropy, and is also far from the average profile, so it lands far out.
# To see how much that alone produces, we make surrogate tables, fit a new map to each, and measure
# the same correlation. Every surrogate keeps each descriptor's own values.
#
# - **Shuffled** reorders each descriptor on its own, so no odor's profile is left.
# - **Copula** also keeps the correlations between descriptors, in one smooth cloud with no clusters.
# - **Within subject** does either for each subject apart, which keeps personal habits of rating.
# - **Swaps**, for labels, keep how many labels each molecule has and how common each label is.
#
# All maps here are the default solver's. {glue:text}`sampling`

# %%
whole = {name: load(name) for name in dict.fromkeys(datasets)}
panels = {name: panel.sample(max_rows, seed) for name, panel in whole.items()}
tests = {
    panel.name: radial_law.surrogate_test(
        panel,
        n_surrogates=n_surrogates,
        scale=reproduction.paper_scale(scale, panel),
        n_components=n_components,
        seed=seed,
    )
    for panel in panels.values()
}
chapter.figure(
    surrogates_figure(tests),
    "radial-surrogates",
    f"The radial correlation on {n_surrogates} surrogates of each kind (grey) and on the data (orange)."
    " Each axis is zoomed in. The paper's fixed-map permutations would lie near zero.",
    alt="Strips of grey dots for each kind of surrogate, with an orange line for the real data.",
)
cut = [
    f"{p.name} is a random {max_rows:,} of its {len(p):,} rows"
    for p in whole.values()
    if len(p) > max_rows
]
chapter.glue(
    sampling=f"To save time, {listing(cut)}; the parameter max_rows lifts that."
    if cut
    else "No table is sampled."
)

# %%
summary = pd.concat({name: test[0] for name, test in tests.items()}, names=["dataset"])
table = summary.rename(columns={"observed": "data", "mean": "surrogates", "built_in": "built in"})
table = table[["data", "surrogates", "low", "high", "excess", "built in", "p", "outcome"]]
chapter.table(
    table,
    "radial-surrogates",
    "What is left over. *Low* and *high* bound the central 95% of surrogates, and *built in* is their"
    " mean as a share of the data's value. The outcome *fails* if p > 0.05, is *mostly built in* if"
    " that share is at least half, and otherwise *survives*.",
    digits=3,
    formats={"built in": ".0%", "p": p_text},
    tolerance={
        "surrogates": 0.003,
        "low": 0.01,
        "high": 0.01,
        "excess": 0.005,
        "built in": 0.01,
        "p": 0.05,
    },
)
strictest = {name: summary.loc[panel.name].iloc[-1] for name, panel in panels.items()}
for name, row in strictest.items():
    for claims in ("radial.entropy*", "radial.significant", "radial.active.*"):
        chapter.control(f"{name}.{claims}", row["outcome"])
    chapter.glue(**{f"{name}_data": row["observed"], f"{name}_outcome": row["outcome"]})
    chapter.glue(
        **{f"{name}_surrogate": row["mean"], f"{name}_built_in": row["built_in"]}, tolerance=0.005
    )
panel, row = panels[datasets[0]], strictest[datasets[0]]
chapter.glue(name=panel.name, observed=row["observed"])
chapter.glue(surrogate=row["mean"], built_in=row["built_in"], tolerance=0.005)
chapter.glue(p=row["p"], tolerance=0.05)

# %% [markdown]
# The last row for each dataset is its most faithful surrogate, and gives the outcome in the ledger.
# Where the data beat their surrogates, that is evidence of structure beyond a smooth cloud. Its
# size is the *excess*, not the whole correlation.
#
# ## Without the disk
#
# If the law needed hyperbolic geometry, it should weaken on a flat map, and without any map.

# %%
plain = {
    p.name: {"disk": strictest[name]["observed"], **radial_law.without_curvature(p, n_components)}
    for name, p in panels.items()
}
chapter.table(
    pd.DataFrame(plain).T.rename_axis("dataset"),
    "radial-plain",
    "Pearson r of entropy with radius on the disk, with radius on a flat map, and with each"
    " profile's Euclidean distance from the mean profile, which needs no map at all.",
    digits=3,
)
chapter.glue(flat=plain[panel.name]["flat map"], no_map=plain[panel.name]["distance from the mean"])

# %% [markdown]
# ## Where is the centre?
#
# Stress depends only on distances between points, so sliding a whole map across the disk costs
# nothing, yet changes every radius. On the {glue:text}`name` map, origins within one unit of the
# points' mean give correlations from {glue:text}`nearest:z.2f` to {glue:text}`farthest:z.2f`. The
# recipe leaves the origin wherever its random start puts it, and gives
# {glue:text}`before:z.3f` ± {glue:text}`before_sd:.3f` across seeds. Centring each of those same
# maps on its Fréchet mean gives {glue:text}`after:z.3f` ± {glue:text}`after_sd:.3f`.

# %%
factor = reproduction.paper_scale(scale, panel)
maps = chapter.cached(reproduction.fit_maps, panel.profiles, factor, n_seeds, n_epochs, seed, 2)
origins = radial_law.polar_origins()
by_origin = radial_law.by_origin(maps.default.embedding_, panel, origins)
versions = {
    "as fitted": maps.recipe.embeddings_,
    "centred": [geometry.centre(z) for z in maps.recipe.embeddings_],
}
seeds = pd.DataFrame(
    {k: radial_law.entropy_correlation(geometry.radius(z), panel) for k, z in versions.items()}
)
chapter.figure(
    origin_figure(origins, by_origin, seeds),
    "radial-origin",
    "Left: the radial correlation when radius is measured from each place on the default map. The"
    " cross is the Fréchet mean, and every choice has the same stress. Right: each seed of the recipe,"
    " before and after centring.",
    alt="A disk shaded by correlation, beside lines that join each seed's value before and after centring.",
)
near = by_origin[geometry.radius(origins) <= 1 + 1e-9]
spread = seeds.std().fillna(0)
chapter.glue(nearest=near.min(), farthest=near.max(), tolerance=0.005)
chapter.glue(
    before=seeds["as fitted"].mean(), before_sd=spread["as fitted"], tolerance=RECIPE_TOLERANCE
)
chapter.glue(after=seeds["centred"].mean(), after_sd=spread["centred"], tolerance=0.005)

# %% [markdown]
# ## What to try
#
# - Set `max_rows` to 5000 to test all of GSLF. It takes a few minutes.
# - Run the same test on [your own panel](../book/guide/own-panel.md): every report includes it.

# %%
chapter.finish()
