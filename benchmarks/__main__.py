"""Run every benchmark, print the results, and save them as JSON. Keep the machine idle."""

import argparse
import json
import platform
import re
from pathlib import Path

import numba
import pandas as pd
from tqdm import tqdm

from benchmarks import commands, maps, nmf, permutations


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": model[1] if model else platform.machine(),
        "instructions": numba.core.codegen.ll.get_host_cpu_name(),
        "cores": numba.config.NUMBA_NUM_THREADS,
        "python": platform.python_version(),
    }


def gather(name, rows):
    rows = list(tqdm(rows, name, unit="row"))
    print(pd.DataFrame(rows).to_string(), flush=True)
    return rows


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("_build/timings.json"))
    out = parser.parse_args().out
    races = [
        row for part in (maps, permutations, nmf) for row in gather(part.__name__, part.races())
    ]
    scaling = gather("scaling", maps.scaling())
    limits = gather("limits", maps.limits(scaling)) + gather("commands", commands.limits())
    results = {
        "machine": machine(),
        "races": races,
        "scaling": scaling,
        "limits": limits,
        "kernel": maps.kernel(),
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(results, indent=1) + "\n")
    print(f"The timings are in {out}")


if __name__ == "__main__":
    main()
