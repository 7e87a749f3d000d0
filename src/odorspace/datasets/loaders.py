"""The Sagar, GSLF and Keller files as panels."""

import pandas as pd

from odorspace import datasets
from odorspace.datasets.registry import NAMES, fetch
from odorspace.errors import InputError
from odorspace.panel import Panel

SAGAR_DESCRIPTORS = (
    "intensity", "pleasantness", "fishy", "burnt", "sour", "decayed", "musky", "fruity",
    "sweaty", "cool", "floral", "sweet", "warm", "bakery", "spicy",
)  # fmt: skip
_SAGAR_SPELLINGS = {"flowery": "floral", "bakery-like": "bakery", "spicey": "spicy"}
_KELLER_HEADINGS = {"intensity/strength": "intensity", "valence/pleasantness": "pleasantness"}


def load(name: str) -> Panel:
    """A published dataset by name: ``sagar``, ``gslf``, ``dravnieks`` or ``keller``."""
    if name not in NAMES:
        raise InputError(f"There is no dataset {name!r}. Choose from {', '.join(NAMES)}.")
    panel: Panel = getattr(datasets, f"load_{name}")()
    return panel


def load_sagar() -> Panel:
    """Ratings by three subjects of 160 odorants each (Sagar et al. 2023).

    The 480 rows hold the 15 descriptors that all three used, from -1 to 1. The design gives
    ``stimulus`` (the PubChem CID), ``subject`` and ``name``.
    """
    from scipy.io import loadmat

    sheets = pd.read_excel(fetch("sagar/odor_names.xlsx"), sheet_name=None).values()
    names = {cid: name.strip() for sheet in sheets for cid, name in sheet.to_numpy()[:, :2]}
    profiles, design = [], []
    for subject in (1, 2, 3):
        path = fetch(f"sagar/behav_ratings_NEMO0{subject}.mat")
        record = loadmat(path, simplify_cells=True)["behav"]
        ratings = pd.DataFrame(record["ratings"], columns=[p.strip() for p in record["percepts"]])
        ratings = ratings.rename(columns=str.lower).rename(columns=_SAGAR_SPELLINGS)
        profiles.append(ratings[list(SAGAR_DESCRIPTORS)])
        design.append(pd.DataFrame({"stimulus": record["cid"].astype(int), "subject": subject}))
    rows = pd.concat(design, ignore_index=True)
    rows["name"] = rows["stimulus"].map(names)
    return Panel(pd.concat(profiles, ignore_index=True), rows, "Sagar", limits=(-1.0, 1.0))


def load_gslf() -> Panel:
    """138 odor labels, present or absent, of 4,983 molecules (GoodScents and Leffingwell).

    The table is the one curated by OpenPOM. ``stimulus`` is the molecule's SMILES.
    """
    table = pd.read_csv(fetch("gslf/curated_GS_LF_merged_4983.csv"))
    labels = table.drop(columns=["nonStereoSMILES", "descriptors"]).astype(float).copy()
    return Panel(labels, pd.DataFrame({"stimulus": table["nonStereoSMILES"]}), "GSLF", (0.0, 1.0))


def load_keller() -> Panel:
    """Ratings by 49 subjects of 338 molecules at two dilutions (Keller and Vosshall 2016).

    The 25,980 rows are the trials in which something was smelled, with 21 ratings from 0 to 100.
    A ``stimulus`` is a molecule at one dilution; the design also gives ``subject``,
    ``replicate``, ``cid``, ``dilution`` and ``name``.
    """
    table = pd.read_csv(fetch("keller/TrainSet.txt"), sep="\t")
    table = table.dropna(subset="VALENCE/PLEASANTNESS").reset_index(drop=True)
    ratings = table.loc[:, "INTENSITY/STRENGTH":].astype(float)
    cid, dilution = table["Compound Identifier"], table["Dilution"].str.strip()
    design = pd.DataFrame(
        {
            "stimulus": cid.astype(str) + " at " + dilution,
            "subject": table["subject #"],
            "replicate": table["Replicate"].notna() + 1,
            "cid": cid,
            "dilution": dilution,
            "name": table["Odor"].groupby(cid).transform("first").str.strip() + ", " + dilution,
        }
    )
    profiles = ratings.rename(columns=str.lower).rename(columns=_KELLER_HEADINGS)
    return Panel(profiles, design, "Keller", limits=(0.0, 100.0))
