"""The figures that a report draws of any NMF show the numbers that they are given."""

import io

import numpy as np
import pandas as pd
import pytest

from odorspace.figures.categories import basis_figure, survey_figure, weights_figure
from odorspace.stats.ranks import rank_survey


@pytest.mark.parametrize("rank", [1, 4])
def test_basis_figure_ranks_the_descriptors(rank):
    basis = pd.DataFrame([[1.0, 4.0, 2.0]] * rank, columns=["tar", "$weet", "MUSTY,MOLDY"])
    figure = basis_figure(basis)
    figure.savefig(io.BytesIO(), format="svg")
    assert len(figure.axes) == rank
    assert [t.get_text() for t in figure.axes[0].get_yticklabels()] == [
        "$weet",
        "musty, moldy",
        "tar",
    ]
    assert [bar.get_width() for bar in figure.axes[0].patches] == [1, 0.5, 0.25]


def test_weights_figure_groups_rows_by_peak():
    weights = pd.DataFrame([[0, 2], [3, 4], [5, 0.0]], list("abc"))
    axes = weights_figure(weights).axes[0]
    assert [t.get_text() for t in axes.get_xticklabels()] == ["c", "a", "b"]
    assert np.allclose(axes.images[0].get_array(), [[1, 0, 0.6], [0, 1, 0.8]])


def test_survey_figure_plots_the_held_out_error():
    survey = rank_survey(np.random.default_rng(0).random((6, 5)), n_runs=2)
    line = survey_figure(survey, 1).axes[0].lines[0]
    assert np.array_equal(line.get_ydata(), survey["heldout"])
