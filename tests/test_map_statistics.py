"""Entropies, map quality, and the radial and directional statistics, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import nan_euclidean_distances

from odorspace import HyperbolicMDS, Panel, datasets
from odorspace.models import geometry
from odorspace.stats import entropy, quality
from odorspace.stats.organisation import directional_test, directions, radial_test


@pytest.fixture
def table():
    return pd.DataFrame(
        np.random.default_rng(0).integers(0, 11, (200, 6)), columns=list("abcdef"), dtype=float
    )


def design(n):
    return pd.DataFrame({"stimulus": range(n)})


def test_rating_entropy_is_scipys_in_any_units(table):
    expected = stats.entropy(special.softmax(table.to_numpy() / 5 - 1, axis=1), axis=1)
    np.testing.assert_allclose(entropy.rating_entropy(table), expected)
    np.testing.assert_allclose(entropy.rating_entropy(10 * table + 7), expected)


def test_a_blank_neither_counts_as_zero_nor_lowers_entropy():
    level = pd.DataFrame([[8, 8, 8, 8], [8, 8, np.nan, 8], [8, 8, 0, 8]])
    found = entropy.rating_entropy(level)
    assert found[0] == pytest.approx(np.log(4)) == found[1] and found[2] < found[0]


def test_active_label_entropy_is_undefined_without_labels():
    labels = pd.DataFrame([[1, 1, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0]], dtype=float)
    np.testing.assert_allclose(
        entropy.panel_entropy(Panel(labels, design(3))), [np.log(3), 0, np.nan]
    )


def test_orthogonalized_entropy_uses_scikit_learns_scores(table):
    expected = stats.entropy(special.softmax(PCA().fit_transform(table / 5 - 1), axis=1), axis=1)
    np.testing.assert_allclose(entropy.orthogonalized_entropy(Panel(table, design(200))), expected)


def test_pruning_drops_the_hub_and_keeps_its_spokes(table):
    assert entropy.prune(table.assign(hub=table["a"] + table["b"])) == list("abcdef")


@pytest.mark.data("sagar")
def test_pruning_drops_the_papers_six():
    profiles = datasets.load_sagar().profiles
    dropped = set(profiles) - set(entropy.prune(profiles))
    assert dropped == {"pleasantness", "decayed", "musky", "fruity", "sweet", "bakery"}


@pytest.mark.parametrize("form", ["ratings", "labels", "blanks"])
def test_distance_agreement_is_scipys_and_its_estimate_is_honest(table, form, monkeypatch):
    table = {"ratings": table / 3, "labels": 1.0 * (table > 6), "blanks": table.mask(table == 3)}[
        form
    ]
    points = HyperbolicMDS().fit_transform(table)
    lower = np.tril_indices(200, -1)
    inputs = nan_euclidean_distances(table)[lower].round(9)
    mapped = geometry.distance(points[:, None], points)[lower]
    expected = [stats.pearsonr(inputs, mapped)[0], stats.spearmanr(inputs, mapped)[0]]
    np.testing.assert_allclose(
        quality.distance_agreement(table, points).iloc[0], [*expected, 0, 0], atol=2e-5
    )
    monkeypatch.setattr(quality, "ALL_PAIRS_ROWS", 100)
    monkeypatch.setattr(quality, "_PAIRS_PER_SAMPLE", 2000)
    estimate = quality.distance_agreement(table, points).iloc[0].to_numpy()
    assert (np.abs(estimate[:2] - expected) < 4 * estimate[2:]).all() and estimate[2:].max() < 0.01


def test_neighbourhood_preservation_counts_shared_neighbours():
    values = np.random.default_rng(0).normal(size=(60, 4))
    points = HyperbolicMDS().fit_transform(values)
    near = [
        np.argsort(d)[:, 1:11]
        for d in (squareform(pdist(values)), geometry.distance(points[:, None], points))
    ]
    expected = np.mean([len(set(a) & set(b)) / 10 for a, b in zip(*near, strict=True)])
    assert quality.neighbourhood_preservation(values, points) == pytest.approx((expected, 0))


def test_radial_and_directional_statistics_are_scipys_and_scikit_learns(table):
    maps = geometry.exp0(np.random.default_rng(1).normal(0, 0.6, (3, 200, 2)))
    table.loc[:30, "b"] = np.nan
    radial, directional = (
        test(maps, table, design(200)) for test in (radial_test, directional_test)
    )
    for name, column in table.items():
        seen, y = column.notna().to_numpy(), column.dropna()
        pearson = [stats.pearsonr(geometry.radius(z[seen]), y)[0] for z in maps]
        spearman = [stats.spearmanr(geometry.radius(z[seen]), y)[0] for z in maps]
        r2 = [LinearRegression().fit(u, y).score(u, y) for u in geometry.log0(maps[:, seen])]
        found = [
            *radial.loc[name, ["pearson", "pearson_sd", "spearman"]],
            directional.at[name, "r2"],
        ]
        assert found == pytest.approx(
            [np.mean(pearson), np.std(pearson, ddof=1), np.mean(spearman), np.mean(r2)]
        )
    np.testing.assert_allclose(radial["q"], stats.false_discovery_control(radial["p"]))


def test_p_values_agree_with_the_exact_tests_of_gaussian_data():
    rng = np.random.default_rng(2)
    points, values = (
        geometry.exp0(rng.normal(0, 0.6, (80, 2))),
        pd.DataFrame(rng.normal(size=(80, 10))),
    )
    radial, directional = (
        t(points, values, design(80), n_permutations=9999) for t in (radial_test, directional_test)
    )
    np.testing.assert_allclose(
        radial["p"], stats.pearsonr(geometry.radius(points)[:, None], values)[1], atol=0.03
    )
    f = directional["r2"] / 2 / ((1 - directional["r2"]) / 77)
    np.testing.assert_allclose(directional["p"], stats.f.sf(f, 2, 77), atol=0.03)


def test_a_planted_direction_is_recovered():
    tangent = np.random.default_rng(0).normal(0, 0.6, (100, 2)) * [1, 0.3]
    arrow = directions(geometry.exp0(tangent), pd.Series(5 + tangent @ [3, -4]))
    np.testing.assert_allclose(arrow.iloc[0], [0.6, -0.8])


def test_a_constant_variable_is_named_not_silently_nan(table):
    with pytest.warns(UserWarning, match="not tested: level"):
        found = radial_test(
            HyperbolicMDS().fit_transform(table), table.assign(level=0.1), design(200)
        )
    assert found["q"].isna().tolist() == [False] * 6 + [True]
