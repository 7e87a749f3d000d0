"""The table that sets the disk paper's values beside ours, and gives ours to the ledger."""

from collections import Counter

import pandas as pd

from odorspace.datasets import published
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.ledger import VERDICTS, number_verdict
from odorspace.publishing.markup import listing, p_text, with_sd

# Processors differ by about 1e-5 in these correlations. For a value near zero that is more than
# the usual relative tolerance, so they also get an absolute one.
RECIPE_TOLERANCE = 2e-4


def _described(id: str) -> str:
    return ", ".join(id.split(".")[1:]).replace("_", " ")


def beside_published(
    chapter: Chapter,
    rows: pd.DataFrame,
    name: str,
    caption: str,
    tolerance: float = RECIPE_TOLERANCE,
) -> list[str]:
    """Show rows from :mod:`odorspace.stats.reproduction`, and return their verdicts.

    A row whose id the paper does not report, as for another dataset, has no published value.
    """
    theirs = published.values().reindex(rows.index)
    known = theirs["value"].notna()
    verdicts = {
        id: number_verdict(rows.at[id, "ours"], theirs.at[id, "value"], theirs.at[id, "sd"])
        for id in rows.index[known]
    }
    for id in verdicts:
        chapter.claim(id, rows.at[id, "ours"], rows.at[id, "sd"], tolerance=tolerance)
    tests = rows.filter(regex="^p ").dropna(axis=1, how="all")
    table = pd.DataFrame(
        {
            "quantity": theirs["quantity"]
            .where(known, rows.index.map(_described))
            .str.replace("R2", "R²"),
            "published": theirs["value"],
            "published_sd": theirs["sd"],
            "recipe": rows["ours"],
            "recipe_sd": rows["sd"],
            "default": rows["default"],
            **tests,
            "verdict": pd.Series(verdicts, rows.index, dtype=object),
        }
    ).rename_axis("id")
    shown = table.assign(
        published=list(map(with_sd, table["published"], table["published_sd"])),
        recipe=list(map(with_sd, table["recipe"], table["recipe_sd"])),
    ).drop(columns=["published_sd", "recipe_sd", *([] if verdicts else ["published", "verdict"])])
    loose = dict.fromkeys(["recipe", "recipe_sd", "default"], tolerance) | dict.fromkeys(
        tests, 0.002
    )
    chapter.table(
        table,
        name,
        caption,
        shown=shown.reset_index(drop=True),
        formats=dict.fromkeys(tests, p_text),
        tolerance=loose,
    )
    return list(verdicts.values())


def tally(verdicts: list[str]) -> str:
    """A sentence that counts verdicts.

    >>> tally(["reproduced", "reproduced", "close"])
    'Of the 3 published values here, the ledger marks 2 as reproduced and 1 as close.'
    """
    counts = Counter(verdicts)
    if not verdicts:
        return "The paper reports no values for this dataset."
    if counts[VERDICTS[0]] == len(verdicts):
        return "Every published value here is reproduced."
    marks = listing(f"{counts[verdict]} as {verdict}" for verdict in VERDICTS if counts[verdict])
    return f"Of the {len(verdicts)} published values here, the ledger marks {marks}."
