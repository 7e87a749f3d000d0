# %% [markdown]
# # Embeddings of the consensus
#
# **Do descriptors and odors fall into separate islands?** In t-SNE maps of the {glue:text}`name` consensus, an
# algorithm finds {glue:text}`descriptor_count` clusters of descriptors and {glue:text}`odor_count` of odors, where
# {cite:t}`castro2013` count 8 and 10 in the atlas by eye. Their silhouettes, which are 1 for perfect separation, are
# {glue:text}`descriptor_silhouette:.2f` and {glue:text}`odor_silhouette:.2f`, against {glue:text}`descriptor_shuffled:.2f` and
# {glue:text}`odor_shuffled:.2f` for a shuffled table.

# %% tags=["parameters"]
dataset = "dravnieks"  # The table to factorise. {dravnieks, keller, gslf, sagar}
max_rows = 300  # A dataset with more stimuli is sampled down to this many. [150..2000]
solver = "als"  # The algorithm of the paper, or the converging default. {als, hals}
rank = 10  # Number of basis vectors. [2..13]
n_runs = 250  # Random starts of each factorisation. [2..2000]
n_seeds = 10  # Random starts of t-SNE. [1..100]
min_size = 5  # The fewest points that make a cluster. [2..30]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load
from odorspace.figures.odors import island_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats.categories import fit_categories, quality_profiles
from odorspace.stats.consensus import find_islands, pair_stability
from odorspace.stats.shuffles import fit_shuffle

chapter = Chapter("nmf-embeddings", globals())

# %% [markdown]
# ## From consensus to islands
#
# As in the paper, t-SNE takes the [consensus](nmf-shuffles.ipynb) as its similarities, here for {glue:text}`n_odors` odors.
# HDBSCAN then finds groups of at least {glue:text}`min_size` points, and those that touch are joined.
# We repeat this from {glue:text}`n_seeds` starts and show a map with the median count.
#
# Read these maps with care. Every run puts each item in exactly one of {glue:text}`rank` groups, so runs that agree
# give islands even if the odors lie on a continuum. Islands show that the *partition is repeatable*. They cannot
# show gaps in odor space, so each map is set beside that of a shuffled table.

# %%
panel = quality_profiles(load(dataset), max_rows, seed)
fit = chapter.cached(fit_categories, panel.profiles, rank, n_runs, solver, seed)
shuffled = fit_shuffle(panel.profiles, "full", rank, n_runs, solver, seed)
chapter.glue(name=panel.name, n_odors=len(panel), n_seeds=n_seeds, rank=rank, min_size=min_size)


def both(model):
    matrices = {"descriptor": model.descriptor_consensus_, "odor": model.odor_consensus()}
    return {
        kind: find_islands(matrix, n_seeds, min_size, seed) for kind, matrix in matrices.items()
    }


found, reference = both(fit.model), both(shuffled)


def show(kind, labels, names, number):
    # t-SNE amplifies rounding, most of all where there are no clusters to find.
    chapter.glue(**{f"{kind}_count": found[kind].count}, tolerance=1)
    chapter.glue(**{f"{kind}_unmerged": found[kind].unmerged}, tolerance=3)
    chapter.glue(**{f"{kind}_silhouette": found[kind].silhouette}, tolerance=0.06)
    chapter.glue(**{f"{kind}_shuffled": reference[kind].silhouette}, tolerance=0.25)
    chapter.figure(
        island_figure(found[kind], labels, fit.basis.index, reference[kind]),
        f"islands-{kind}s",
        f"The {kind}s by their consensus (the paper's Figure {number}), coloured by the vector in which they peak. "
        "Numbers mark the clusters. Distances between islands mean nothing.",
        alt=f"Two t-SNE maps of {kind}s, for the data and for a shuffled table",
    )
    chapter.table(
        found[kind].members(names),
        f"islands-{kind}s",
        f"The {kind}s in each numbered cluster.",
        tolerance=None,
    )


# %% [markdown]
# ## Descriptors

# %%
show("descriptor", fit.descriptor_labels, panel.profiles.columns.str.lower(), 7)

# %% [markdown]
# ## Odors
#
# A pair of odors that one run groups is grouped by another run {glue:text}`odor_stability:.0%` of the time, against
# {glue:text}`shuffled_stability:.0%` in the shuffled table.

# %%
chapter.glue(odor_stability=pair_stability(fit.model.odor_consensus()))
chapter.glue(shuffled_stability=pair_stability(shuffled.odor_consensus()))
show("odor", fit.labels, panel.design.get("name", panel.design["stimulus"]), 8)

# %% [markdown]
# ## How firm are the counts?
#
# A count depends on what is called a cluster. HDBSCAN alone splits some spots that look like one, and finds
# {glue:text}`descriptor_unmerged` groups of descriptors and {glue:text}`odor_unmerged` of odors. We added the joining of
# groups that touch after seeing this, so the counts are weak evidence for or against the published ones.

# %%
rows = {
    (f"{kind}s", table): {
        "clusters": islands[kind].count,
        "fewest": islands[kind].counts.min(),
        "most": islands[kind].counts.max(),
        "unmerged": islands[kind].unmerged,
        "silhouette": islands[kind].silhouette,
    }
    for kind in found
    for table, islands in (("data", found), ("full shuffle", reference))
}
chapter.table(
    pd.DataFrame.from_dict(rows, orient="index").rename_axis(["items", "table"]),
    "islands-counts",
    "The median and range of the count over starts of t-SNE. For the map shown: the count before touching "
    "groups are joined, and the silhouette, which is 1 "
    "for perfectly separate clusters. Published for the atlas: 8 clusters of descriptors and 10 of odors.",
    tolerance={"clusters": 3, "fewest": 3, "most": 3, "unmerged": 4, "silhouette": 0.25},
)
if dataset == "dravnieks":
    chapter.claim("dravnieks.descriptor_clusters", found["descriptor"].count, tolerance=1)
    chapter.claim("dravnieks.odorant_clusters", found["odor"].count, tolerance=1)
    weakest = min(islands.silhouette for islands in found.values())
    chapter.claim("dravnieks.discrete_islands", weakest, tolerance=0.06)

# %% [markdown]
# ## What to try
#
# - Change `rank`. If the count follows it, the islands come from the model.
# - Change `min_size`, or set `solver` to `hals`, whose runs agree more.

# %%
chapter.finish()
