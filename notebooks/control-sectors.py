# %% [markdown]
# # Are the categories the disk's sectors?
#
# **Do the two papers describe one structure?** On the disk of the {glue:text}`name` data, NMF categories account
# for {glue:text}`separation:.0%` of the variance in direction, against {glue:text}`null_separation:.0%` in the
# nearest surrogates (p = {glue:text}`separation_p:.3f`), and {glue:text}`at_home:.0%` of odors point nearest to their own category.
# An odor's purity correlates with its radius at
# {glue:text}`purity_r:z.2f`, against {glue:text}`null_purity_r:z.2f` (p = {glue:text}`purity_r_p:.3f`).

# %% tags=["parameters"]
datasets = [
    "dravnieks",
    "keller",
    "gslf",
]  # The tables to map; the text is about the first. {dravnieks, keller, gslf, sagar}
max_rows = 1000  # A dataset with more stimuli is sampled down to this many. [150..5000]
rank = 10  # Number of basis vectors. [2..13]
n_runs = 250  # Random starts of each factorisation. [2..2000]
n_surrogates = 200  # Surrogates of each kind. [19..5000]
n_starts = 4  # NMF runs on each table of the test, of which the best is measured. [1..100]
n_permutations = 1000  # Permutations of words, to test the matching of categories. [9..100000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace import HyperbolicMDS
from odorspace.datasets import load
from odorspace.figures.sectors import cover_figure, disks_figure, null_figure, purity_figure
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.markup import listing, p_text
from odorspace.stats.categories import fit_categories, quality_profiles, sample_size
from odorspace.stats.category_controls import hardest
from odorspace.stats.sectors import match_by_words, sector_test, sectors

chapter = Chapter("control-sectors", globals())

# %% [markdown]
# ## Two models of one table
#
# {cite:t}`castro2013` sort odors into categories, and {cite:t}`medbouhi2026` find that qualities point in
# different directions on a hyperbolic disk. If both see the same thing, each category should take a sector, with
# pure odors far out and blends near the centre. We fit the two models separately, with the default solvers, to
# {glue:text}`sizes`. Raise `max_rows` to use every stimulus of a dataset that was sampled.

# %%
whole = [quality_profiles(load(name)) for name in dict.fromkeys(datasets)]
panels = {panel.name: quality_profiles(panel, max_rows, seed) for panel in whole}
maps = {
    name: (
        HyperbolicMDS(random_state=seed).fit_transform(panel.profiles),
        chapter.cached(fit_categories, panel.profiles, rank, n_runs, "hals", seed),
    )
    for name, panel in panels.items()
}
name, *others = maps
points, fit = maps[name]
chapter.glue(
    name=name,
    sizes=listing(sample_size(panels[p.name], p) for p in whole),
)
chapter.figure(
    cover_figure(
        points, fit, f"{len(points):,} odors and their {rank} categories on the hyperbolic disk"
    ),
    "cover",
    f"The {name} odors on the Poincaré disk. Each mark is an odor, placed by hyperbolic scaling so that odors "
    "described alike lie close. Its colour is its NMF category, which the map never saw, and its size is its "
    "purity. Each arc spans the central half of a category's directions.",
    alt="A disk of odors coloured by category, with a named arc outside the rim for each category",
)

# %% [markdown]
# Of the {glue:text}`rank` categories, those whose arcs overlap share a sector. In all,
# {glue:text}`at_home:.0%` of the odors lie nearer in angle to their own category than to any other.

# %%
places = sectors(points, fit.labels, fit.basis.index)
chapter.glue(rank=rank, at_home=places["at home"] @ places["odors"] / places["odors"].sum())
chapter.table(
    places.assign(arc=places["end"] - places["start"]).sort_values("direction")[
        ["odors", "direction", "arc", "at home"]
    ],
    "sectors-places",
    "The categories in order round the disk: mean direction (anticlockwise from the right) and width of the arc in "
    "degrees, and the share of members that are nearest to their own category's direction.",
    formats={"direction": ".0f", "arc": ".0f", "at home": ".0%"},
)
if others:
    chapter.figure(
        disks_figure({other: maps[other] for other in others}),
        "sectors-others",
        "The other datasets, each with its own map and its own categories. A colour does not stand for the same "
        "category from one disk to the next.",
        alt="Disks of the other datasets, coloured by their own categories",
    )

# %% [markdown]
# ## Do they agree more than they must?
#
# Both models are fitted to the same ratings, so they agree in part on any table, and permuting the categories
# would be too easy a test. Instead we put {glue:text}`n_surrogates` [surrogates](control-categories.ipynb) of each kind
# through both fits. For the {glue:text}`name` data, the outcome against the hardest kind is
# "{glue:text}`separation_outcome`" for sectors and "{glue:text}`purity_r_outcome`" for purity rising with radius.

# %%
tests = {
    name: sector_test(panel, rank, n_surrogates=n_surrogates, n_starts=n_starts, seed=seed)
    for name, panel in panels.items()
}
chapter.glue(n_surrogates=n_surrogates)
for key, measure in (("separation", "separation"), ("purity_r", "purity-radius r")):
    row = hardest(tests[name][0], measure)
    chapter.glue(**{key: row["observed"], f"null_{key}": row["mean"], f"{key}_p": row["p"]})
    chapter.glue(**{f"{key}_outcome": row["outcome"]})

chapter.figure(
    purity_figure(maps),
    "sectors-purity",
    "Purity against radius. Among 0/1 labels, a molecule with few labels is pure and also close to the mean "
    "profile, which works against a rise.",
    alt="Scatter plots of purity against hyperbolic radius for each dataset",
)
chapter.figure(
    null_figure(
        tests, {"separation": "Angular separation", "purity-radius r": "Purity against radius, r"}
    ),
    "sectors-nulls",
    "Both statistics for the data (lines) and for surrogates that went through both fits.",
    alt="Histograms of two statistics in surrogates, with the observed values as lines",
)
summary = pd.concat({name: test[0] for name, test in tests.items()}, names=["dataset"])
chapter.table(
    summary.rename(columns={"mean": "surrogate mean", "low": "2.5%", "high": "97.5%"}).drop(
        columns="built_in"
    ),
    "sectors-tests",
    "The two tests. An effect is mostly built in if it beats the surrogates but they give at least half of it. A "
    "correlation that is not positive fails.",
    formats={"p": ".3f"},
)

# %% [markdown]
# ## The same categories in other data?
#
# The datasets have different vocabularies, so we compare basis vectors on the words that two of them share, and pair
# the categories one to one. Every category must take a partner, and a low cosine means that it has no real one.

# %%
matches = {
    other: match_by_words(fit.basis, maps[other][1].basis, n_permutations, seed) for other in others
}
if matches:
    pairs = [
        table.set_axis([other, f"{other} cosine"], axis=1) for other, (table, _) in matches.items()
    ]
    chapter.table(
        pd.concat(pairs, axis=1),
        "sectors-matches",
        f"The partner of each {name} category in the other datasets.",
    )
    chapter.table(
        pd.DataFrame.from_dict(
            {other: test for other, (_, test) in matches.items()}, orient="index"
        ).rename_axis("dataset"),
        "sectors-match-tests",
        "The mean cosine of the pairs, against the best pairing after the shared words are reassigned at random.",
        formats={"p": p_text},
    )
else:
    chapter.say("Name a second dataset in `datasets` to match categories.")

# %% [markdown]
# ## What to try
#
# - Put `gslf` first in `datasets`, and set `max_rows` to 5000, for a cover with every molecule.
# - Lower `rank` to 5. Do the categories that shared a sector merge?

# %%
chapter.finish()
