# %% [markdown]
# # Ablations
#
# **Does the radial pattern rest on intensity, or on descriptors that say the same thing twice?**
# With intensity removed, correlated descriptors pruned, or all of them made orthogonal, the
# correlation of radius with entropy in the Sagar data lies between {glue:text}`lowest:z.2f` and
# {glue:text}`highest:z.2f`. {glue:text}`tally`

# %% tags=["parameters"]
scale = 1.0  # Factor on input distances. {auto} [0.001..5.0]
threshold = 0.3  # Pruning leaves no two descriptors correlated by more than this. [0.1..1.0]
n_components = 2  # Dimension of the maps. [2..20]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
n_permutations = 1000  # Permutations for each test. [9..100000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_sagar
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.comparison import RECIPE_TOLERANCE, beside_published, tally
from odorspace.publishing.markup import listing
from odorspace.stats import reproduction
from odorspace.stats.entropy import orthogonalized_entropy, prune, rating_entropy

chapter = Chapter("disk-ablations", globals())

# %% [markdown]
# ## Five ablations
#
# {cite:t}`medbouhi2026` change the entropy in three ways while keeping the main map, and refit the
# map for two of them. Two details are ours, because the paper leaves them open.
#
# - **Pruning.** We take the most correlated pair, drop the member that correlates more with the
#   rest, and repeat until no pair exceeds |r| = {glue:text}`threshold`. That drops {glue:text}`dropped`.
#   The paper's published list is pleasantness, decayed, musky, fruity, sweet and bakery.
# - **Orthogonalized entropy** is the entropy of the softmax of principal-component scores. It depends
#   on the components' arbitrary signs, so we turn each to make its largest loading positive.

# %%
panel = load_sagar()
tables = {
    "no_intensity": panel.profiles.drop(columns="intensity"),
    "pruned": panel.profiles[prune(panel.profiles, threshold)],
}
entropies = pd.DataFrame({name: rating_entropy(t, panel.limits) for name, t in tables.items()})
entropies["orthogonalized"] = orthogonalized_entropy(panel)


def fit(profiles):
    return chapter.cached(
        reproduction.fit_maps, profiles, scale, n_seeds, n_epochs, seed, n_components
    )


def radial(ids, maps, values):
    statistics = ["pearson", "spearman"]
    return reproduction.variable_rows(
        ids, statistics, maps, values, panel.design, n_permutations, seed
    )


parts = [radial("sagar.ablation.{variable}.{statistic}", fit(panel.profiles), entropies)]
for name, table in tables.items():
    maps = fit(table)
    parts.append(reproduction.distance_rows(f"sagar.refit.{name}.distance", maps, table))
    parts.append(radial("sagar.refit.{variable}.radial.{statistic}", maps, entropies[name]))
rows = pd.concat(parts)

verdicts = beside_published(
    chapter,
    rows,
    "disk-ablations",
    f"The paper's Table 3: radius against each changed entropy, and the quality of the refitted maps."
    f" The recipe is the mean ± SD of {n_seeds} seeds; p-values are from {n_permutations:,} permutations.",
)
r = rows.loc[rows["statistic"] == "pearson", "ours"]
chapter.claim("sagar.ablation.significant", reproduction.largest_p(rows))
chapter.glue(
    threshold=threshold, dropped=listing(panel.profiles.columns.drop(tables["pruned"].columns))
)
chapter.glue(lowest=r.min(), highest=r.max(), tally=tally(verdicts), tolerance=RECIPE_TOLERANCE)

# %% [markdown]
# Every ablation still computes radius and entropy from overlapping ratings, so none of them can
# tell whether the pattern is built into the two definitions. That takes
# [surrogate data](control-radial.ipynb).
#
# ## What to try
#
# - Lower `threshold` to 0.2 to prune harder, or raise it to 0.6 to drop only near-synonyms.

# %%
chapter.finish()
