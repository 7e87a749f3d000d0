"""First looks at a dataset, and the ledger at a glance."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from odorspace.figures import style


def ratings_figure(profiles: pd.DataFrame, subjects: pd.Series) -> Figure:
    """Each subject's median and middle half of the ratings of each descriptor."""
    figure, axes = style.subplots(height=2.9)
    groups = profiles.groupby(subjects)
    for number, (subject, ratings) in enumerate(groups):
        places = np.arange(profiles.shape[1]) + 0.22 * (number - (len(groups) - 1) / 2)
        low, middle, high = ratings.quantile([0.25, 0.5, 0.75]).to_numpy()
        look = {"fmt": style.category_marker(number), "markersize": 3.5, "linewidth": 1.2}
        axes.errorbar(
            places, middle, [middle - low, high - middle], label=f"subject {subject}", **look
        )
    axes.set_xticks(
        range(profiles.shape[1]), profiles.columns, rotation=40, ha="right", rotation_mode="anchor"
    )
    axes.set_ylabel("Rating")
    figure.legend(loc="outside upper center", ncols=len(groups))
    return figure


def labels_figure(labels: pd.DataFrame, n_shown: int) -> Figure:
    """How many labels a molecule has, and the commonest labels."""
    figure, (left, right) = style.subplots(1, 2, height=max(2.7, 0.17 * n_shown + 0.6))
    counts = labels.sum(axis=1).value_counts()
    left.bar(counts.index, counts, color=style.OURS)
    left.set(xlabel="Labels on a molecule", ylabel="Molecules")
    left.xaxis.get_major_locator().set_params(integer=True)
    common = labels.sum().nlargest(n_shown)[::-1]
    right.barh(common.index, common, color=style.OURS)
    right.set_xlabel("Molecules with the label")
    return figure


def agreement_figure(numbers: pd.DataFrame) -> Figure:
    """Our value of each correlation and R² against the published one."""
    figure, axes = style.subplots(height=4, width=4.6)
    axes.plot([-1, 1], [-1, 1], color=style.SURROGATE, linewidth=0.8)
    for number, (verdict, rows) in enumerate(numbers.groupby("verdict", sort=False)):
        place = rows["published"].astype(float), rows["recomputed"]
        look = {"fmt": style.category_marker(number), "markersize": 3.5, "elinewidth": 0.5}
        axes.errorbar(*place, rows["recomputed_sd"], rows["published_sd"], label=verdict, **look)
    axes.set(xlabel="Published", ylabel="Recomputed", aspect="equal", xlim=(-1, 1), ylim=(-1, 1))
    axes.legend()
    return figure


def scaling_figure(seconds: pd.DataFrame, switch: int) -> Figure:
    """Time against rows for each method, with the size above which pairs are sampled."""
    figure, axes = style.subplots(height=3.3, width=6)
    for number, (name, times) in enumerate(seconds.items()):
        axes.loglog(times.dropna(), marker=style.category_marker(number), label=name)
    axes.axvline(switch, color=style.SURROGATE, linewidth=0.8, linestyle=":")
    axes.set(xlabel="Rows, of 50 descriptors", ylabel="Seconds for a whole fit")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,g}")
    axes.legend(loc="lower right")
    return figure
