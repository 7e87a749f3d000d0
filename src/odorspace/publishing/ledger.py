"""Every published claim beside our value, with a verdict that follows from a stated rule."""

import json
import operator
import os
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from odorspace.datasets import published
from odorspace.publishing import markup, results
from odorspace.publishing.schedule import LEDGER
from odorspace.publishing.sources import NOTEBOOKS, chapter_names

VERDICTS = ("reproduced", "close", "not reproduced")
_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def number_verdict(ours: float, theirs: float, sd: float) -> str:
    """The verdict on a published number; ``sd`` is NaN for a count, a rank or an angle.

    >>> number_verdict(-0.70, -0.77, 0.05), number_verdict(20, 25, float("nan"))
    ('reproduced', 'close')
    """
    near = max(0.05, 2 * sd) if pd.notna(sd) else 0.1 * abs(theirs)
    close = 2 * near if pd.notna(sd) else 0.25 * abs(theirs)
    gap = round(abs(ours - theirs), 10)
    return VERDICTS[0 if gap <= near else 1 if gap <= close else 2]


def statement_verdict(ours: float, rule: str) -> str:
    """The verdict on a qualitative claim, whose rule is an operator and a number."""
    sign, threshold = rule.split()
    return VERDICTS[0] if _OPERATORS[sign](ours, float(threshold)) else VERDICTS[2]


def table(folder: Path | None = None) -> pd.DataFrame:
    """The ledger of the executed chapters in ``folder``: by default this build's, or the stored."""
    folder = folder or Path(os.environ.get("ODORSPACE_RESULTS", NOTEBOOKS))
    ours, controls = {}, []
    for name in sorted(set(chapter_names()) - {LEDGER}):
        notebook = json.loads((folder / f"{name}.ipynb").read_bytes())
        run = "stored" if notebook["metadata"].get("odorspace", {}).get("notice") else "executed"
        outputs = results.outputs(notebook)
        for id, record in results.records(outputs, "claim").items():
            ours[id] = {
                "recomputed": record["value"],
                "recomputed_sd": record["sd"],
                "chapter": name,
                "run": run,
            }
        for pattern, record in results.records(outputs, "control").items():
            controls.append((pattern, record["outcome"], name))
    numbers = published.values().rename(
        columns={"quantity": "claim", "value": "published", "sd": "published_sd"}
    )
    statements = published.statements().rename(columns={"rule": "published"})
    claims = pd.concat([numbers.astype({"published": object}), statements])
    if unmatched := set(claims.index) ^ set(ours):
        raise ValueError(
            f"Published and recomputed claims differ in: {', '.join(sorted(unmatched))}"
        )
    claims = claims.join(pd.DataFrame.from_dict(ours, orient="index"))
    claims["verdict"] = [
        statement_verdict(row.recomputed, row.published)
        if isinstance(row.published, str)
        else number_verdict(row.recomputed, row.published, row.published_sd)
        for row in claims.itertuples()
    ]
    for position, column in ((1, "control"), (2, "control_chapter")):
        claims[column] = [
            "; ".join(dict.fromkeys(c[position] for c in controls if fnmatchcase(id, c[0])))
            for id in claims.index
        ]
    first = ["published", "recomputed", "verdict", "control"]
    return claims[[*first, *claims.columns.drop(first)]].rename_axis("id")


def for_reading(claims: pd.DataFrame) -> pd.DataFrame:
    """Part of the ledger in a few columns, with verdicts and controls linked to their chapters."""

    def linked(texts: str, chapters: str) -> markup.Markdown:
        first = chapters.split("; ")[0]
        return markup.Markdown(f"[{markup.escape(texts)}]({first}.ipynb)" if texts else "")

    rows = []
    for row in claims.itertuples():
        if isinstance(row.published, str):
            theirs = {
                "rule": f"{row.measure} {row.published.replace('>=', '≥').replace('<=', '≤')}"
            }
        else:
            theirs = {"published": markup.with_sd(row.published, row.published_sd)}
        dataset = {"sagar": "Sagar, ", "gslf": "GSLF, "}.get(row.Index.split(".")[0], "")
        where = dataset + row.location
        rows.append(
            {
                "claim": f"{row.claim.replace('R2', 'R²')} ({where})",
                **theirs,
                "ours": markup.with_sd(row.recomputed, row.recomputed_sd),
                "verdict": linked(row.verdict, row.chapter),
                "control": linked(row.control, row.control_chapter),
            }
        )
    return pd.DataFrame(rows, dtype=object)
