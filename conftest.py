"""What the tests, the docstring examples and the nbval checks share."""

import os
import shutil
import tempfile
from functools import cache

import pytest

from odorspace.datasets import registry
from odorspace.publishing import parameters, results

collect_ignore_glob = ["notebooks/*.py"]

# Tests never download: they see only the folder that is already there.
os.environ["ODORSPACE_DATA"] = str(registry.data_folder())
why_unavailable = cache(registry.why_unavailable)

# Test workers run side by side, and the idle threads of these libraries would take their cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# nbval compares text exactly, so it is given what `Chapter.finish` prints after comparing every
# number in these outputs with the stored one.
COMPARED_BY_THE_CHAPTER = (results.GLUE, results.RECORD, "text/csv", "text/markdown")
NOT_COMPARED = ("image/svg+xml", "text/html", "stderr")


def pytest_configure(config):
    """Chapters share their fits within one test run, as they do within one build."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ["ODORSPACE_FITS"] = folder.name


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += COMPARED_BY_THE_CHAPTER + NOT_COMPARED


def pytest_collection_modifyitems(items):
    needs = cache(lambda path: parameters.datasets_needed(path, parameters.resolve(path, {})))
    for item in items:
        source = item.path.with_suffix(".py")
        if item.path.suffix == ".ipynb" and source.exists():
            item.add_marker(pytest.mark.data(*needs(source)))


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for mark in item.iter_markers("data"):
        for name in filter(why_unavailable, mark.args):
            test = item.path.name if item.path.suffix == ".ipynb" else item.name
            skip_outside_ci(f"{test} needs the {name} dataset: run `odorspace data`")


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, found on the path."""
    program = next(filter(None, map(shutil.which, ["google-chrome", "chromium"])), None)
    if program is None:
        skip_outside_ci("needs a browser: put chromium or google-chrome on the path")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=quiet)
        yield chromium
        chromium.close()
