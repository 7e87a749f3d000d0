# %% [markdown]
# # One map, to rerun
#
# **What does one fit look like?** This chapter maps the {glue:text}`name` data with the default
# solver and reports three numbers: a stress of {glue:text}`stress:.3g`, a correlation of
# {glue:text}`distance_r:.2f` between input and map distances, and one of {glue:text}`radial_r:z.2f`
# between radius and entropy. It runs in seconds, so it is the one to try first:
#
# ```bash
# odorspace run first-map -p scale 2 --out my-run
# ```

# %% tags=["parameters"]
dataset = "sagar"  # The profiles to map; example is synthetic and needs no download. {sagar, gslf, dravnieks, keller, example}
scale = "auto"  # Factor on input distances; auto brings their RMS to 2.5. {auto} [0.0001..10.0]
n_components = 2  # Dimension of the map. [2..20]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
from odorspace import HyperbolicMDS
from odorspace.datasets import load, make_example_panel
from odorspace.figures.maps import radial_figure
from odorspace.models import geometry
from odorspace.publishing.chapter import Chapter
from odorspace.stats.entropy import panel_entropy
from odorspace.stats.quality import distance_agreement
from odorspace.stats.radial_law import entropy_correlation

chapter = Chapter("first-map", globals())

# %%
panel = make_example_panel() if dataset == "example" else load(dataset)
disk = HyperbolicMDS(n_components, scale=scale, random_state=seed).fit(panel.profiles)
chapter.figure(
    radial_figure({"entropy": (disk.embedding_, panel_entropy(panel))}),
    "first-map",
    f"The {len(panel):,} profiles of {panel.name}, coloured by entropy, and entropy against radius."
    + (" The disk shows the first two coordinates." if n_components > 2 else ""),
    alt="A disk of points coloured by entropy, beside a scatter plot of entropy against radius.",
)
quality = distance_agreement(panel.profiles, disk.embedding_).iloc[0]
chapter.glue(name=panel.name, stress=disk.stress_, distance_r=quality["pearson"])
chapter.glue(radial_r=entropy_correlation(geometry.radius(disk.embedding_), panel))
if quality["pearson_error"]:
    chapter.say(
        "At this size the map's quality is estimated from a sample of pairs. The standard errors are"
        f" {disk.stress_error_:.2g} for the stress and {quality['pearson_error']:.1g} for the distance correlation."
    )

# %% [markdown]
# Before reading anything into the last number, see [what surrogates give](control-radial.ipynb).
# The [guide to rerunning](../book/guide/rerun.md) covers every other chapter.

# %%
chapter.finish()
