"""What the tests, the docstring examples and the nbval checks share."""

import os
from functools import cache

import pytest

from odorspace.datasets import registry
from odorspace.publishing import results

collect_ignore_glob = ["notebooks/*.py"]

# Tests never download: they see only the folder that is already there.
os.environ["ODORSPACE_DATA"] = str(registry.data_folder())
why_unavailable = cache(registry.why_unavailable)

# nbval compares text exactly, so it is given what `Chapter.finish` prints after comparing every
# number in these outputs with the stored one.
COMPARED_BY_THE_CHAPTER = (results.GLUE, results.RECORD, "text/csv", "text/html", "text/markdown")


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += (*COMPARED_BY_THE_CHAPTER, "image/svg+xml", "stderr")


def skip_without(names):
    for name in names:
        if why_unavailable(name):
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"needs the {name} dataset: run `odorspace data`, or set ODORSPACE_DATA")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("data"):
        skip_without(mark.args)
