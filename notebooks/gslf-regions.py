# %% [markdown]
# # Regions of labels
#
# **Do families of odor labels take their own parts of the disk?** On the GSLF map, the peaks of
# floral, meaty and ethereal are at least {glue:text}`angle:.0f`° apart, and a narrower label lies
# nearest its own family in {glue:text}`with_family:.0%` of cases. Of the fruit labels,
# {glue:text}`fruits:.0%` peak inside the fruity region (each figure is a mean over seeds).

# %% tags=["parameters"]
bandwidth = (
    "auto"  # Width of the density kernel; auto chooses by held-out likelihood. {auto} [0.05..1.0]
)
family_mass = 0.05  # Share of a label's mass in its region, for the three families. [0.005..0.95]
fruity_mass = 0.2  # The same for fruity. [0.005..0.95]
fruit_mass = 0.01  # The same for each single fruit. [0.005..0.95]
scale = 1.0  # Factor on input distances. {auto} [0.1..2.0]
n_seeds = 10  # Random starts of the recipe. [1..100]
n_epochs = 1000  # Epochs of the recipe. [1..20000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_gslf
from odorspace.figures.labels import bandwidth_figure, families_figure, fruit_figure
from odorspace.publishing.chapter import Chapter
from odorspace.stats import families, reproduction
from odorspace.stats.regions import bandwidth_scores, density_region

chapter = Chapter("gslf-regions", globals())

# %% [markdown]
# ## A density for each label
#
# A label's density is a smooth hill over its molecules, with hyperbolic distance in the kernel.
# Its *region* is the densest part that holds a given share of the mass, measured in hyperbolic
# area. {cite:t}`medbouhi2026` do not give their bandwidth. Held-out likelihood prefers
# {glue:text}`best:.2f` ({numref}`fig-gslf-bandwidth`), and this page uses {glue:text}`h:.2f`.

# %%
labels = load_gslf().profiles
maps = chapter.cached(reproduction.fit_maps, labels, scale, n_seeds, n_epochs, seed, 2)
points = maps.recipe.embeddings_[0]
scores = bandwidth_scores(points, labels)
h = scores.idxmax() if bandwidth == "auto" else bandwidth
chapter.figure(
    bandwidth_figure(scores, h),
    "gslf-bandwidth",
    "How well each bandwidth predicts where a label's held-out molecules lie, averaged over all"
    " labels. The line marks the one in use.",
    alt="A curve of held-out log-density against bandwidth.",
)
chapter.glue(fruity_mass=fruity_mass)
chapter.glue(best=scores.idxmax(), h=h)


def region(label, mass):
    return density_region(points[labels[label] == 1], h, mass)


# %% [markdown]
# ## Three families

# %%
regions = {
    family: {label: region(label, family_mass) for label in (family, *members)}
    for family, members in families.FAMILIES.items()
}
chapter.figure(
    families_figure(points, regions),
    "gslf-families",
    f"The paper's Figure 6: the regions that hold {family_mass:.1%} of each label's mass, on the"
    " recipe's first map. A family is filled, and its narrower labels are outlined in its colour.",
    alt="A disk of grey points with three groups of coloured regions.",
)

# %% [markdown]
# ## Fruit

# %%
parts = {label: region(label, fruit_mass) for label in families.FRUITS + families.APART}
chapter.figure(
    fruit_figure(points, region("fruity", fruity_mass), parts, families.APART),
    "gslf-fruit",
    f"The paper's Figure 7: fruity at {fruity_mass:.1%} of its mass (filled), and single fruits at"
    f" {fruit_mass:.1%} (outlined). The three that the paper finds apart are in dark orange.",
    alt="A disk of grey points with one large region and many small labelled ones.",
)

# %% [markdown]
# ## From one picture to every seed
#
# A picture shows one seed. To check it against the others, we take a label's *peak* to be its
# molecule of highest density, and ask of every map where that peak lies. The paper gives no such
# numbers, so the ledger's thresholds for these claims are ours.
# [A later chapter](control-regions.ipynb) scores and tests every label.

# %%
seeds = maps.recipe.embeddings_
layout = pd.DataFrame([families.family_layout(z, labels, h) for z in seeds]).mean()
fruit = (
    pd.concat(families.fruit_layout(z, labels, h, fruity_mass) for z in seeds)
    .groupby(level=0)
    .mean()
)
inside, angles = fruit["inside"], fruit["angle"]
at_home = layout.drop("least angle")
questions = {
    "nearest its own family": at_home,
    "inside fruity": inside[families.FRUITS],
    "outside fruity": 1 - inside[families.APART],
}
table = pd.concat(questions, names=["the paper finds it", "label"]).to_frame("share of seeds")
chapter.table(
    table.reorder_levels([1, 0]).join(angles.rename("degrees from fruity"), on="label"),
    "gslf-regions",
    f"For each label, the share of {n_seeds} seeds in which its peak lies where the paper finds it,"
    " and for fruits the mean angle between its peak and fruity's.",
    formats={"share of seeds": ".0%", "degrees from fruity": ".0f"},
)
with_family, fruits, apart = (shares.mean() for shares in questions.values())
chapter.claim("gslf.regions.sectors", layout["least angle"])
chapter.claim("gslf.regions.families", with_family)
chapter.claim("gslf.regions.fruits", fruits)
chapter.claim("gslf.regions.apart", apart)
chapter.glue(angle=layout["least angle"])
chapter.glue(
    fruit_angle=angles[families.FRUITS].median(), apart_angle=angles[families.APART].median()
)
chapter.glue(with_family=with_family, fruits=fruits)

# %% [markdown]
# Asking a peak to lie *inside* fruity's region is a strict reading of the paper's picture, since that
# region holds only {glue:text}`fruity_mass:.0%` of fruity's own mass. By direction alone, the median
# fruit label lies {glue:text}`fruit_angle:.0f`° from fruity, and the median of the three that the
# paper sets apart lies {glue:text}`apart_angle:.0f`° from it.
#
# A region's size says how spread out its label is. On the default map, at a bandwidth of 0.3, half
# of fruity's mass covers a hyperbolic area of {glue:text}`fruity_area:.1f`, and half of meaty's
# covers {glue:text}`meaty_area:.1f`.
#
# ## What to try
#
# - Halve `bandwidth`, to see which regions break into islands.
# - Raise `family_mass` to 0.5. Small mass levels show only the summit of each hill, and so make
#   labels look more separate than they are.

# %%
for label in ("fruity", "meaty"):
    half = density_region(maps.default.embedding_[labels[label] == 1], 0.3, 0.5)
    chapter.glue(**{f"{label}_area": half.area}, tolerance=0.3)

# %%
chapter.finish()
