"""What the two papers report: their values, their tables and their qualitative claims."""

from pathlib import Path

import pandas as pd

_HERE = Path(__file__).parent


def values() -> pd.DataFrame:
    """Each published number by claim id: ``paper, location, quantity, value, sd``."""
    return pd.read_csv(_HERE / "published.csv", index_col="id")


def statements() -> pd.DataFrame:
    """Each qualitative claim by id, with the ``measure`` and the ``rule`` that decide it."""
    return pd.concat(
        pd.read_csv(path, index_col="id") for path in sorted(_HERE.glob("*-claims.csv"))
    )


def castro_descriptors() -> pd.DataFrame:
    """Table 1 of Castro et al.: the ten leading descriptors of each basis vector."""
    return pd.read_csv(_HERE / "castro-table1.csv")


def castro_clusters() -> pd.DataFrame:
    """The entries of their Table 2 that could be model-matched to a stimulus by name."""
    return pd.read_csv(_HERE / "castro-table2.csv")
