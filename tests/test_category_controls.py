"""The controls of categories and sectors: their false-positive rates and their power."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from odorspace import Panel
from odorspace.errors import TooSmallError
from odorspace.stats.category_controls import category_test, hardest, summarise_nulls
from odorspace.stats.planted import planted_panel
from odorspace.stats.sectors import angular_separation, match_by_words, sector_test, sectors


def most_false_alarms(n_tables):
    """A test at the 5% level exceeds this count less than once in a hundred studies."""
    return binom.ppf(0.99, n_tables, 0.05)


def rejections(test, blending, n_tables, kinds):
    """How often each measure beats every kind of surrogate."""
    p = []
    for seed in range(n_tables):
        panel = planted_panel(blending, n_rows=60, rank=4, n_descriptors=16, seed=seed)
        summary, _ = test(panel, 4, kinds, n_surrogates=19, n_starts=1, seed=seed)
        p.append(summary["p"].groupby("measure").max())
    return (pd.DataFrame(p) <= 0.05).sum()


def test_category_test_holds_its_level_on_its_null():
    assert (rejections(category_test, None, 60, ["copula"]) <= most_false_alarms(60)).all()


@pytest.mark.parametrize("blending", [1, 3])
def test_smooth_mixtures_are_not_called_categorical(blending):
    assert rejections(category_test, blending, 20, None)["purity"] <= most_false_alarms(20)


def test_category_test_detects_clusters():
    assert rejections(category_test, 0.1, 10, None)["purity"] >= 9


def test_sector_test_holds_its_level_on_its_null():
    assert (rejections(sector_test, None, 40, ["copula"]) <= most_false_alarms(40)).all()


def test_sector_test_detects_clusters():
    assert rejections(sector_test, 0.05, 10, ["copula"])["separation"] >= 9


def test_sector_test_detects_purity_that_grows_outwards():
    p = []
    for seed in range(10):
        # Each odor lies on a ray from the even blend to one pure prototype.
        rng = np.random.default_rng(seed)
        outwards = rng.random((60, 1))
        blends = outwards * np.eye(4)[np.arange(60) % 4] + (1 - outwards) / 4
        values = np.repeat(blends, 4, axis=1) + 0.05 * rng.random((60, 16))
        panel = Panel(pd.DataFrame(values), pd.DataFrame({"stimulus": range(60)}))
        summary, _ = sector_test(panel, 4, n_surrogates=19, n_starts=1, seed=seed)
        p.append(hardest(summary, "purity-radius r")["p"])
    assert np.sum(np.array(p) <= 0.05) >= 9


def test_the_hardest_surrogate_decides_and_a_wrong_sign_fails():
    nulls = {"easy": [{"a": 0.1, "b": -0.9}] * 19, "hard": [{"a": 0.6, "b": -0.8}] * 19}
    summary, _ = summarise_nulls({"a": 0.7, "b": -0.5}, nulls, {})
    assert hardest(summary, "a").name == "hard"
    assert summary["outcome"].tolist() == ["survives", "mostly built in", "fails", "fails"]


def test_separation_is_zero_on_average_for_random_labels():
    rng = np.random.default_rng(0)
    points = rng.normal(0.1, 0.2, (40, 2))
    values = [angular_separation(points, rng.integers(8, size=40)) for _ in range(500)]
    assert abs(np.mean(values)) < 0.015


def test_a_sector_can_straddle_the_zero_angle():
    degrees = np.radians([-20, -10, 0, 10, 20, 180])
    points = 0.5 * np.column_stack([np.cos(degrees), np.sin(degrees)])
    table = sectors(points, np.array([0, 0, 0, 0, 0, 2]), pd.Index(list("abc")))
    assert table.index.tolist() == ["a", "c"]
    assert table.loc["a", "end"] - table.loc["a", "start"] == pytest.approx(20)
    assert table["at home"].tolist() == [1, 1]


def random_basis(rng):
    return pd.DataFrame(rng.gamma(0.3, size=(4, 20))).add_prefix("word")


def test_matching_finds_renamed_categories():
    first = random_basis(np.random.default_rng(0)).rename(columns={"word0": "WOODY, RESINOUS"})
    second = (
        first.iloc[::-1, ::-1].rename(columns={"WOODY, RESINOUS": "wood"}).set_axis(list("dcba"))
    )
    pairs, test = match_by_words(first, second, 99)
    assert pairs["match"].tolist() == list("abcd")
    assert (test["words"], test["p"]) == (20, 0.01)
    with pytest.raises(TooSmallError, match="share 0 words"):
        match_by_words(first, second.add_prefix("other "))


def test_matching_holds_its_level():
    rng = np.random.default_rng(0)
    p = [
        match_by_words(random_basis(rng), random_basis(rng), 19, seed)[1]["p"]
        for seed in range(100)
    ]
    assert np.sum(np.array(p) <= 0.05) <= most_false_alarms(100)
