# %% [markdown]
# # Explore the maps
#
# Where does an odorant lie, and what lies near it? Each disk below is one dataset's map.
#
# - **Hover** over a point for its name and its strongest descriptors.
# - **Search** for a name, or for a word among those descriptors.
# - **Colour** by NMF category, entropy, subject or any descriptor. Pick an entry of the legend to see it alone.
# - **Zoom** with the wheel or the buttons, and drag to move.
#
# The rings are equally far apart in hyperbolic distance, so points near the rim are further apart
# than they look. Each map has its own rotation and its own categories: neither directions nor colours
# carry over from one to the next. [Your own panel](own-panel.ipynb) gets the same explorer.

# %% tags=["parameters"]
datasets = [
    "dravnieks",
    "sagar",
    "gslf",
    "keller",
]  # The datasets to show. {dravnieks, sagar, gslf, keller}
n_categories = 10  # NMF categories, but at most one for every three descriptors. [2..10]
n_starts = 30  # Random starts of each NMF. [2..250]
max_profiles = 5000  # A larger dataset is mapped from a random sample of this size. [100..6000]
seed = 0  # Fixes the sample, the maps and the categories. [0..1000000]

# %%
from odorspace import HyperbolicMDS
from odorspace.datasets import load
from odorspace.figures.explorer import explorer_page
from odorspace.publishing.chapter import Chapter
from odorspace.stats.overview import MAX_NMF_ROWS, panel_categories

chapter = Chapter("explorer", globals())
ABOUT = {
    "dravnieks": "A point is an odor of the atlas, profiled by the percentage of panellists who used each descriptor.",
    "sagar": "A point is one subject's ratings of one odorant, from −1 to 1.",
    "gslf": "A point is a molecule, named by its SMILES. Molecules with the same labels share a point.",
    "keller": "A point is one trial: one subject's ratings, from 0 to 100, of one molecule at one dilution.",
}

# %%
for name in datasets:
    whole = load(name)
    panel = whole.sample(max_profiles, seed)
    disk = HyperbolicMDS(random_state=seed).fit(panel.profiles)
    rank = min(n_categories, panel.profiles.shape[1] // 3)
    categories = panel_categories(panel, rank, n_starts, seed)
    chapter.glue(**{f"{name}_stress": disk.stress_ * disk.scale_**2})
    chapter.glue(**{f"{name}_explained": categories.explained})
    chapter.say(
        f"## {panel.name}\n\n{ABOUT[name]}"
        + f" The map is of a random sample of {len(panel):,} of the {len(whole):,} profiles."
        * (len(panel) < len(whole))
        + f" The {rank} categories keep {categories.explained:.0%} of the variance"
        + (
            f" of the {MAX_NMF_ROWS:,} random profiles that they were fitted to."
            if len(panel) > MAX_NMF_ROWS
            else "."
        )
    )
    page = explorer_page(panel, disk.embedding_, categories.labels, list(categories.basis.index))
    chapter.embed(page, f"explorer-{name}", title=f"{panel.name} on an interactive disk")

# %% [markdown]
# The data are those of {cite:t}`dravnieks1985`, {cite:t}`sagar2023`, {cite:t}`barsainyan2023` and
# {cite:t}`keller2016`.

# %%
chapter.finish()
