# %% [markdown]
# # Entropy among expert labels
#
# **Is there a radial pattern when odors are described by labels, not ratings?** On a map of
# {glue:text}`n_rows:,d` GSLF molecules, radius correlates with the logarithm of a molecule's number
# of labels at r = {glue:text}`active:z.2f`, and with orthogonalized entropy at
# {glue:text}`orthogonalized:z.2f`. {glue:text}`tally`

# %% tags=["parameters"]
scale = 1.0  # Factor on input distances. {auto} [0.001..5.0]
threshold = 0.3  # Pruning leaves no two labels correlated by more than this. [0.1..1.0]
n_components = 2  # Dimension of the map. [2..20]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
n_permutations = 1000  # Permutations for each test. [9..100000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_gslf
from odorspace.figures.maps import radial_figure
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.comparison import RECIPE_TOLERANCE, beside_published, tally
from odorspace.stats import reproduction
from odorspace.stats.entropy import active_label_entropy, orthogonalized_entropy, prune

chapter = Chapter("gslf-entropy", globals())

# %% [markdown]
# ## Three entropies on one map
#
# A molecule with $K$ labels has the *active-label* entropy $\log K$. It counts qualities, so its
# sign cannot be compared with that of the entropy of ratings. {cite:t}`medbouhi2026` add two
# variants. *Pruning* here keeps {glue:text}`n_kept` labels and leaves {glue:text}`n_emptied`
# molecules with none; those are left out of that one test. The *orthogonalized* entropy is that of
# the principal-component scores.
#
# The recipe runs in mini-batches of 195. The paper does not say whether a point moves only when it
# is in the batch; we take it that it does ([methods](../book/methods-disk.md)).

# %%
panel = load_gslf()
maps = chapter.cached(
    reproduction.fit_maps, panel.profiles, scale, n_seeds, n_epochs, seed, n_components
)
kept = prune(panel.profiles, threshold)
entropies = pd.DataFrame(
    {
        "active": active_label_entropy(panel.profiles),
        "pruned": active_label_entropy(panel.profiles[kept]),
        "orthogonalized": orthogonalized_entropy(panel),
    }
)
points = maps.recipe.embeddings_[0]
chapter.figure(
    radial_figure({f"{name} entropy": (points, values) for name, values in entropies.items()}),
    "gslf-entropy",
    "The paper's Figure 5: each entropy on the recipe's first map, and against its radius. The"
    " bands in the first two rows are molecules with one, two, three or more labels.",
    alt="Three disks coloured by entropy, each beside a scatter plot of entropy against radius.",
)

# %%
ids = "gslf.radial.{variable}.{statistic}"
radial = reproduction.variable_rows(
    ids, ["pearson", "spearman"], maps, entropies, panel.design, n_permutations, seed
)
rows = pd.concat([reproduction.distance_rows("gslf.distance", maps, panel.profiles), radial])
verdicts = beside_published(
    chapter,
    rows,
    "gslf-entropy",
    f"The paper's Table 5. Map quality is over all pairs. The recipe is the mean ± SD of {n_seeds}"
    f" seeds; p-values are from {n_permutations:,} permutations of the molecules.",
)
r = reproduction.by_variable(radial, "pearson")
chapter.claim("gslf.radial.significant", reproduction.largest_p(radial))
chapter.glue(n_rows=len(panel), n_kept=len(kept), n_emptied=entropies["pruned"].isna().sum())
chapter.glue(stress=maps.default.stress_, default_r=radial["default"].iloc[0])
chapter.glue(
    recipe_stress=maps.recipe.stresses_.mean(), tally=tally(verdicts), tolerance=RECIPE_TOLERANCE
)
chapter.glue(active=r["active"], orthogonalized=r["orthogonalized"], tolerance=RECIPE_TOLERANCE)

# %% [markdown]
# The recipe ends at a mean stress of {glue:text}`recipe_stress:.3f` and the default solver at
# {glue:text}`stress:.3f`, where the first correlation is {glue:text}`default_r:z.2f`. There is a
# plain reason to expect a correlation here: a molecule with $K$ labels lies $\sqrt{K}$ from the
# profile with none, and most labels are rare, so that profile is near the middle of the data.
# [The controls](control-radial.ipynb) measure how much this explains.
#
# ## What to try
#
# - Raise `n_epochs`, to see whether the recipe closes the gap in stress.
# - Set `n_components` to 5, to see whether radius keeps its meaning when the map has more room.

# %%
chapter.finish()
