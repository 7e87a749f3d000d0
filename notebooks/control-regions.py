# %% [markdown]
# # Regions, measured
#
# **Which labels really have a place on the disk?** Of {glue:text}`n_labels` GSLF labels,
# {glue:text}`n_gathered` gather more tightly than chance, at a false discovery rate of 5%; the median
# label is {glue:text}`median:.1f` times commoner around its own molecules than elsewhere. Of
# {glue:text}`n_held` labels held out of the fit, {glue:text}`n_held_gathered` still gather.

# %% tags=["parameters"]
held_out = [
    "fruity",
    "floral",
    "meaty",
    "ethereal",
    "woody",
    "musk",
]  # Labels to test on maps fitted without them.
bandwidth = (
    "auto"  # Width of the density kernel; auto chooses by held-out likelihood. {auto} [0.15..1.0]
)
scale = 1.0  # Factor on input distances. {auto} [0.1..2.0]
n_permutations = 1000  # Permutations for each test. [9..10000]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
from odorspace import HyperbolicMDS
from odorspace.datasets import load_gslf
from odorspace.figures.labels import concentration_figure, overlap_figure
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.markup import listing, p_text
from odorspace.stats import concentration, families
from odorspace.stats.regions import choose_bandwidth

chapter = Chapter("control-regions", globals())

# %% [markdown]
# ## Concentration
#
# {cite:t}`medbouhi2026` show label regions as pictures. But every density has a summit, so even a
# label scattered at random would be drawn as a tidy region. We score each label by how much commoner
# it is around its own molecules than by chance, on the default map with a bandwidth of
# {glue:text}`h:.2f`. Permutations move whole rows of labels over the fixed map
# ([methods](../book/methods-controls.md)).

# %%
panel = load_gslf()
concentration.require_labels(panel.profiles, held_out)
points = HyperbolicMDS(scale=scale, random_state=seed).fit_transform(panel.profiles)
h = choose_bandwidth(points, panel.profiles) if bandwidth == "auto" else bandwidth
test = {"n_permutations": n_permutations, "seed": seed}
labels, pairs = concentration.label_scores(points, panel.profiles, panel.design, h, **test)
ranked = labels.sort_values("concentration", ascending=False)
chapter.figure(
    concentration_figure(
        labels, [*ranked.index[:5], *ranked.index[-2:], *labels["molecules"].nlargest(5).index]
    ),
    "concentration",
    "Every label's concentration. A common label cannot score highly, since it cannot be many times"
    " commoner anywhere than it is overall.",
    alt="A scatter plot of concentration against the number of molecules, with some labels named.",
)
significance = {"p": p_text, "q": p_text}
chapter.table(
    labels,
    "concentration",
    f"The eight most and four least concentrated labels. The download has all {len(labels)}.",
    shown=ranked.iloc[[*range(8), *range(-4, 0)]],
    formats=significance,
    tolerance={"concentration": 0.15, "p": None, "q": None},
)
chapter.glue(h=h, n_labels=len(labels))
chapter.glue(n_gathered=(labels["q"] <= 0.05).sum(), tolerance=2)
chapter.glue(median=labels["concentration"].median(), tolerance=0.03)

# %% [markdown]
# ## Overlap
#
# Two labels *overlap* (+1) when they are over-represented in the same places, and avoid each other
# (−1) when one is common where the other is rare. Of {glue:text}`n_pairs:,d` pairs,
# {glue:text}`n_together:,d` overlap more than chance and {glue:text}`n_apart:,d` less. Chance here
# includes the overlap that comes from sharing molecules.

# %%
chapter.figure(
    overlap_figure(concentration.overlap_matrix(pairs)),
    "overlap",
    "The overlap of every pair of labels, ordered by average linkage. Red blocks on the diagonal are"
    " groups of labels that share a part of the disk.",
    alt="A large square heat map of overlap between labels, with blocks along the diagonal.",
)
named = [(family, label) for family, members in families.FAMILIES.items() for label in members]
named += [("floral", "meaty"), ("floral", "ethereal"), ("meaty", "ethereal")]
named += [("fruity", label) for label in families.APART]
chapter.table(
    pairs.round(3),
    "overlap",
    f"The overlap of pairs that the paper's Figures 6 and 7 speak of. The download has all {len(pairs):,}.",
    shown=pairs.loc[[pair if pair in pairs.index else pair[::-1] for pair in named]],
    formats=significance,
    tolerance={"overlap": 0.15, "chance": 0.02, "p": None, "q": None},
)
passed = pairs[pairs["q"] <= 0.05]
together = (passed["overlap"] > passed["chance"]).sum()
chapter.glue(n_pairs=len(pairs))
chapter.glue(n_together=together, n_apart=len(passed) - together, tolerance=60)

# %% [markdown]
# ## With the label held out
#
# The labels made the map: two molecules that share one are closer for that reason alone. A fairer
# test fits the map without a label and then asks whether its molecules still gather, which they can
# do only through the other labels that they carry.

# %%
held = concentration.held_out_scores(
    panel.profiles, panel.design, list(dict.fromkeys(held_out)), scale, h, **test
)
held.insert(1, "in the fit", labels["concentration"])
held = held.rename(columns={"concentration": "held out"})
chapter.table(
    held,
    "held-out-labels",
    "Concentration with each label in the fit and held out of it. The p- and q-values are for held out.",
    formats=significance,
    tolerance={"in the fit": 0.15, "held out": 0.3, "p": None, "q": None},
)
for claim, needed in {
    "sectors": families.FAMILIES,
    "families": families.FAMILIES,
    "fruits": ["fruity"],
}.items():
    if set(needed) <= set(held.index):
        gathered = (held.loc[list(needed), "q"] <= 0.05).all()
        chapter.control(f"gslf.regions.{claim}", f"held out: {'survives' if gathered else 'fails'}")
chapter.glue(n_held=len(held), n_held_gathered=(held["q"] <= 0.05).sum(), held=listing(held.index))

# %% [markdown]
# ## What to try
#
# - Put labels of your own in `held_out`, such as `-p held_out "rose,vanilla,sulfurous"`.

# %%
chapter.finish()
