# %% [markdown]
# # A replication on 49 subjects
#
# **Do patterns found in three people hold in a larger, independent panel?** In the Keller data,
# radius and entropy correlate negatively in {glue:text}`n_negative` of {glue:text}`n_subjects`
# subjects (mean r = {glue:text}`mean_r:z.2f`; on their surrogates, {glue:text}`mean_surrogate:z.2f`).
# Of {glue:text}`n_clear` descriptors with a clear direction in Sagar, {glue:text}`n_agree` point
# within {glue:text}`max_angle:.0f`° of it on the map of Keller's mean ratings.

# %% tags=["parameters"]
scale = (
    "auto"  # Factor on Keller's distances, whose ratings run from 0 to 100. {auto} [0.0001..0.05]
)
max_angle = 45.0  # Two directions agree when they are within this many degrees. [5.0..90.0]
n_permutations = 1000  # Permutations for each test. [9..10000]
n_surrogates = 200  # Surrogates of the panel mean. [5..10000]
n_each = 5  # Surrogates of each subject. [1..1000]
max_trials = 25980  # Trials in the pooled map; 25980 is all of them. [500..25980]
seed = 0  # Seed of every random choice. [0..1000000]

# %%
import pandas as pd

from odorspace.datasets import load_keller, load_sagar
from odorspace.figures.controls import spread_figure, subjects_figure
from odorspace.figures.maps import compass_figure, radial_columns
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.markup import listing, p_text
from odorspace.stats import permutation, radial_law, replication
from odorspace.stats.entropy import panel_entropy
from odorspace.stats.quality import distance_agreement

chapter = Chapter("control-replication", globals())

# %% [markdown]
# ## Three levels
#
# The subjects of {cite:t}`keller2016` rated each molecule at two dilutions on 21 scales, 15 of which
# have a counterpart in Sagar. We use the default solver on each subject's trials, on the panel's mean
# for each stimulus, and on {glue:text}`n_trials:,d` trials pooled. Trials in which nothing was smelled
# have no profile and are left out.

# %%
keller = load_keller()
keller = keller.with_profiles(keller.profiles.rename(columns=replication.KELLER_TO_SAGAR))
subjects = {s: keller.select(keller.subjects == s) for s in sorted(keller.subjects.unique())}
pooled = {"panel mean": keller.mean_by_stimulus(), "all trials": keller.sample(max_trials, seed)}
people = {s: replication.analyse(p, scale, n_permutations, seed) for s, p in subjects.items()}
levels = {name: replication.analyse(p, scale, n_permutations, seed) for name, p in pooled.items()}
sagar = replication.analyse(load_sagar(), 1.0, n_permutations, seed)

chapter.figure(
    radial_columns(
        {n: (levels[n].model.embedding_, panel_entropy(p)) for n, p in pooled.items()}, "entropy"
    ),
    "keller-maps",
    "Entropy on the maps of Keller's mean ratings and of its single trials, and against their radius.",
    alt="Two disks coloured by entropy, above two scatter plots of entropy against radius.",
)

# %%
rows = {}
for name, level in levels.items():
    quality = distance_agreement(pooled[name].profiles, level.model.embedding_).iloc[0]
    rows[name] = {
        "distance r": quality["pearson"],
        "its error": quality["pearson_error"],
        "radial Pearson": level.radial["pearson"],
        "radial Spearman": level.radial["spearman"],
        "p": level.radial["p"],
    }
chapter.table(
    pd.DataFrame(rows).T.rename_axis("map"),
    "keller-levels",
    "Map quality and the radial correlation. Above 5,000 rows, quality is estimated from a sample of"
    " pairs, with the standard error shown. Trials are permuted within subject.",
    digits=3,
    formats={"p": p_text, "its error": ".4f"},
)

# %% [markdown]
# ## The radial law, person by person
#
# The subjects' correlations run from {glue:text}`lowest:z.2f` to {glue:text}`highest:z.2f`, and the
# 95% interval of their mean is {glue:text}`mean_low:z.2f` to {glue:text}`mean_high:z.2f`. By the
# paper's fixed-map test, {glue:text}`n_significant` are significant after FDR control.
#
# Against [copula surrogates](control-radial.ipynb), the mean difference between a subject and their
# own is {glue:text}`excess:z.3f` ({glue:text}`excess_low:z.3f` to {glue:text}`excess_high:z.3f`); each
# subject has only {glue:text}`n_each` of them, which the parameter `n_each` lifts. The panel mean has
# r = {glue:text}`panel_r:z.2f`, and its surrogates {glue:text}`panel_surrogate:z.2f` (p = {glue:text}`panel_p:.3f`).


# %%
def control(panel, count):
    return radial_law.surrogate_test(panel, ["copula"], n_surrogates=count, scale=scale, seed=seed)[
        0
    ].iloc[0]


radial = pd.DataFrame(
    {
        s: {
            "observed": a.radial["pearson"],
            "surrogates": control(subjects[s], n_each)["mean"],
            "p": a.radial["p"],
        }
        for s, a in people.items()
    }
).T
marks = {name: level.radial["pearson"] for name, level in levels.items()} | {
    "Sagar": sagar.radial["pearson"]
}
chapter.figure(
    subjects_figure(radial, marks),
    "keller-subjects",
    "The radial correlation on each subject's own map, beside the mean of that subject's surrogates."
    " Lines mark the pooled maps.",
    alt="A dot plot of each subject's correlation and their surrogates', with three horizontal lines.",
)
r, whole = radial["observed"], control(pooled["panel mean"], n_surrogates)
chapter.glue(
    n_subjects=len(r), n_trials=len(pooled["all trials"]), n_each=n_each, max_angle=max_angle
)
chapter.glue(
    n_negative=(r < 0).sum(),
    n_significant=(permutation.adjust(radial["p"]) <= 0.05).sum(),
    tolerance=1,
)
chapter.glue(lowest=r.min(), highest=r.max(), panel_p=whole["p"], tolerance=0.05)
chapter.glue(
    panel_r=whole["observed"],
    panel_surrogate=whole["mean"],
    mean_surrogate=radial["surrogates"].mean(),
    tolerance=0.005,
)
intervals = {
    ("mean_r", "mean_low", "mean_high"): r,
    ("excess", "excess_low", "excess_high"): r - radial["surrogates"],
}
for names, values in intervals.items():
    chapter.glue(
        **dict(zip(names, replication.mean_interval(values), strict=True)), tolerance=0.005
    )
replicates = replication.mean_interval(r)[2] < 0
for claims in ("subject?.radial.*", "subjects.significant"):
    chapter.control(f"sagar.{claims}", f"in Keller: {'replicates' if replicates else 'fails'}")
chapter.control("sagar.average.radial.*", f"in Keller: {whole['outcome']}", tolerance=1)

# %% [markdown]
# ## Which directions agree?
#
# Two maps can be turned and mirrored at will, so we first lay Keller's arrows on Sagar's. The two
# sets then agree at {glue:text}`agreement:.2f` on a scale of 0 to 1 (p = {glue:text}`agreement_p:.3f`
# when the descriptors' names are shuffled). To judge one descriptor, we align the maps on the other
# fourteen and measure the angle that is left.

# %%
reference, mean = sagar.weighted_arrows, levels["panel mean"]
shared = sagar.directional["r2"].sort_values(ascending=False).index
turned = mean.arrows.loc[shared] @ replication.alignment(mean.weighted_arrows, reference)
chapter.figure(
    compass_figure(
        {
            "Sagar": (sagar.arrows, sagar.directional["r2"]),
            "Keller, panel mean": (turned, mean.directional["r2"]),
        }
    ),
    "keller-compass",
    "The shared descriptors' directions in the two studies, after alignment. An arrow's length is the square root of its R².",
    alt="Two disks with a labelled arrow for each descriptor.",
)
agreement, agreement_p = replication.agreement_test(
    mean.weighted_arrows, reference, n_permutations, seed
)
chapter.glue(agreement=agreement)
chapter.glue(agreement_p=agreement_p, tolerance=0.005)

# %%
angles = pd.DataFrame(
    {s: replication.angles_apart(a.weighted_arrows, reference) for s, a in people.items()}
).T
r2 = pd.DataFrame({s: a.directional["r2"] for s, a in people.items()}).T
table = (
    pd.DataFrame(
        {
            "R² Sagar": sagar.directional["r2"],
            "R² mean": mean.directional["r2"],
            "R² trials": levels["all trials"].directional["r2"],
            "q mean": mean.directional["q"],
            "angle mean": replication.angles_apart(mean.weighted_arrows, reference),
            "angle trials": replication.angles_apart(
                levels["all trials"].weighted_arrows, reference
            ),
            "subjects agreeing": (angles <= max_angle).sum() / angles.count(),
        }
    )
    .loc[shared]
    .rename_axis("descriptor")
)
chapter.table(
    table,
    "keller-directions",
    "Directional R² in Sagar, and on Keller's panel mean and pooled trials; the degrees by which each"
    f" of those differs from Sagar's direction; and the share of subjects within {max_angle:g}° of it, where"
    f" chance is {max_angle / 180:.0%}.",
    formats={
        "q mean": p_text,
        "angle mean": ".0f",
        "angle trials": ".0f",
        "subjects agreeing": ".0%",
    },
    tolerance=dict.fromkeys(["R² Sagar", "R² mean", "R² trials", "q mean"], 0.005)
    | {"angle mean": 2, "angle trials": 3, "subjects agreeing": 0.07},
)
chapter.figure(
    spread_figure(r2, angles, table.rename(columns={"R² mean": "r2", "angle mean": "angle"})),
    "keller-spread",
    "The spread across people, with descriptors in order of their R² in Sagar. A subject who never"
    " used a descriptor has no dot for it.",
    alt="Two strip plots by descriptor: each subject's R squared, and their angle from Sagar's direction.",
)
agrees = (table["angle mean"] <= max_angle) & (table["q mean"] <= 0.05)
for name, agreed in agrees.items():
    chapter.control(f"sagar.direction.{name}", f"in Keller: {'replicates' if agreed else 'fails'}")
clear = agrees[table["R² Sagar"] > 0.2]
chapter.glue(
    intensity_r2=table.at["intensity", "R² mean"],
    pleasantness_r2=table.at["pleasantness", "R² mean"],
)
molecules = set(load_sagar().design["stimulus"])
chapter.glue(n_sagar=len(molecules), n_common=len(molecules & set(keller.design["cid"])))
chapter.glue(n_clear=len(clear), n_agree=clear.sum())
chapter.glue(agreeing=listing(clear.index[clear]), differing=listing(clear.index[~clear]))

# %% [markdown]
# A direction *replicates* if it is significant on Keller's mean map and lies within
# {glue:text}`max_angle:.0f`° of Sagar's. Among those with R² over 0.2 in Sagar, these replicate:
# {glue:text}`agreeing`. These do not: {glue:text}`differing`. Keller's molecules include
# {glue:text}`n_common` of Sagar's {glue:text}`n_sagar`, so this is a replication in new people, not on new odorants.
# Keller also has further molecules and six more descriptors that help shape its map, so a difference need
# not be one of perception. Keller's mean map is also largely a plot of two of its scales: intensity has R²
# {glue:text}`intensity_r2:.2f` on it, and pleasantness {glue:text}`pleasantness_r2:.2f`. Agreement there
# is thus mostly agreement on which qualities go with pleasant odors.
#
# ## What to try
#
# - Tighten `max_angle` to 20, to see which directions agree closely.

# %%
chapter.finish()
