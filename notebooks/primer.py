# %% [markdown]
# # A primer on the disk and on NMF
#
# **What do the two methods do to a table of ratings?** The disk turns each odor into a point, so
# that similar odors lie close, on a surface with more room than a sheet of paper. NMF rewrites each
# odor as a blend of a few categories. The ratings on this page are invented, to keep the ideas in view.

# %% tags=["parameters"]
rank = 3  # Categories in the NMF example. [1..5]

# %%
import numpy as np
import pandas as pd

from odorspace import ConsensusNMF
from odorspace.figures.primer import disk_figure, entropy_figure, factors_figure
from odorspace.models import geometry
from odorspace.publishing.chapter import Chapter
from odorspace.stats.entropy import rating_entropy

chapter = Chapter("primer", globals())

# %% [markdown]
# ## A map with more room
#
# A PCA or MDS plot is flat, and a flat map runs out of room. Three odors can all be equally far
# apart on it, but ten cannot. In the *hyperbolic plane*, room grows exponentially with distance: a
# circle of radius 3 is {glue:text}`hyperbolic:.0f` units round, where a flat one is {glue:text}`flat:.0f`.
#
# To fit that on a page, the *Poincaré disk* shrinks things as they near the rim, as a world map
# stretches Greenland. The rim is infinitely far away.

# %%
chapter.figure(
    disk_figure(),
    "primer-disk",
    "The Poincaré disk. The grey rings lie at distances 1, 2 and 3 from the centre. Left: these circles"
    " are all the same size. Middle: the shortest path between two outer points bends inwards. Right: a"
    " branching tree fits without crowding, which is why the disk is often used for hierarchies.",
    alt="Three disks: circles that shrink towards the rim, curved paths, and a branching tree.",
)
chapter.glue(hyperbolic=2 * np.pi * np.sinh(3), flat=2 * np.pi * 3)
chapter.glue(
    inner=geometry.distance([0, 0], [0, 0.1]), outer=geometry.distance([0.9, 0], [0.9, 0.1])
)

# %% [markdown]
# So do not trust your eye near the edge. A step of a tenth of the disk's radius covers
# {glue:text}`inner:.2f` units at the centre, and {glue:text}`outer:.2f` at nine tenths of the way out.
# A point is best read by two things: its **radius**, which is roughly how unusual its profile is, and
# its **direction**, which is the way in which it is unusual.
#
# ## Entropy: how level a profile is
#
# The disk paper relates radius to *entropy*. It turns a profile into shares that add up to one, and
# asks how evenly they are spread. A level profile has the highest entropy, whether its ratings are
# all weak or all strong.

# %%
words = ["lemon", "fresh", "sweet", "vanilla", "smoky", "tarry"]
examples = pd.DataFrame(
    [[4, 4, 4, 4, 4, 4], [7, 6, 4, 2, 1, 1], [10, 1, 0, 0, 0, 0]],
    ["level", "mixed", "one note"],
    words,
)
entropies = rating_entropy(examples, limits=(0, 10))
chapter.figure(
    entropy_figure(examples, entropies),
    "primer-entropy",
    "Three invented profiles. The more one note stands out, the lower the entropy.",
    alt="Three bar charts of ratings: level, sloping, and with one tall bar.",
)
chapter.glue(level=entropies["level"], one_note=entropies["one note"])

# %% [markdown]
# ## NMF: odors as blends
#
# *Non-negative matrix factorization* looks for a few typical profiles, the **categories** (or basis
# vectors), such that every odor is near to a sum of them. An odor's **weights** say how much of each
# it has. Nothing may be negative. So where a principal component runs from one quality to its
# opposite, a category runs from absent to strong, like an ingredient.

# %%
ratings = pd.DataFrame(
    [
        [9, 7, 1, 0, 0, 0],
        [7, 6, 4, 3, 0, 0],
        [0, 0, 8, 9, 0, 0],
        [0, 1, 6, 5, 4, 3],
        [0, 0, 0, 1, 9, 8],
        [4, 3, 0, 0, 5, 4],
    ],
    ["zest", "sorbet", "custard", "toffee", "embers", "smoked tea"],
    words,
)
nmf = ConsensusNMF(rank, n_runs=20, random_state=0).fit(ratings)
names = list("ABCDE"[:rank])
weights = pd.DataFrame(nmf.transform(ratings), ratings.index, names)
basis = pd.DataFrame(nmf.components_, names, words)
chapter.figure(
    factors_figure(ratings, weights, basis),
    "primer-nmf",
    f"Six invented odors factorised at rank {rank}. To rebuild a rating, multiply the odor's weights"
    " by the descriptor's column of categories, and add up.",
    alt="Three small shaded tables: ratings, weights and categories.",
)
chapter.glue(residual=np.sqrt(((ratings - weights @ basis) ** 2).mean().mean()))

# %% [markdown]
# The rebuilt ratings are off by {glue:text}`residual:.2f` points on average (root mean square). The
# number of categories, the **rank**, is the analyst's choice. The fit starts from random numbers and
# can end in different places, so it is run many times; the **consensus** of two descriptors is the
# share of runs that put them in the same category.
#
# ## Surrogates: what would happen anyway
#
# Both methods always return something. NMF finds categories in noise, and any map has a middle and
# an edge. To learn whether a pattern belongs to odors, this book runs the same analysis on
# **surrogates**: tables that keep the plain statistics of the real one, such as each descriptor's
# values and their correlations, and are otherwise random. What surrogates show too is no discovery about smell.

# %%
chapter.finish()
