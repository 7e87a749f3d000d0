"""The command line and the notebooks, timed as a user waits for them."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.common import limit, ratings


def wait(*words, **environment):
    start = time.perf_counter()
    command = [sys.executable, *map(str, words)]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - start


def limits():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)

        def odorspace(out, *words):
            return wait("-m", "odorspace", *words, "--out", folder / out)

        yield limit(
            "odorspace --help", min(wait("-m", "odorspace", "--help") for _ in range(3)), "s", 0.5
        )
        for model in ("HyperbolicMDS()", "ConsensusNMF(3)"):
            fit = f"from odorspace import *; {model}.fit(datasets.load_dravnieks().profiles)"
            cold = wait("-c", fit, NUMBA_CACHE_DIR=str(folder / "compiled"))
            yield limit(
                f"First {model.split('(')[0]} fit, with imports and compilation", cold, "s", 15
            )
        odorspace("warm", "run", "control-radial", "--preset", "quick")
        yield limit(
            "The book, quick preset", odorspace("quick", "build", "--preset", "quick"), "s", 90
        )
        yield limit("The book, paper preset", odorspace("paper", "build"), "s", 360)
        yield limit("The book again, with nothing changed", odorspace("paper", "build"), "s", 15)
        yield limit("odorspace run first-map", odorspace("run", "run", "first-map"), "s")
        for n_rows, n_descriptors, most in ((1200, 20, 30), (100_000, 50, None)):
            table = pd.DataFrame(ratings(n_rows, n_descriptors).round(1)).add_prefix("note ")
            table = table.assign(product=table.index // 100, judge=table.index % 100)
            table.to_csv(folder / "panel.csv", index=False)
            words = "analyze", folder / "panel.csv", "--stimulus", "product", "--subject", "judge"
            seconds = odorspace(f"report-{n_rows}", *words)
            yield limit(f"odorspace analyze, {n_rows:,} x {n_descriptors}", seconds, "s", most)
