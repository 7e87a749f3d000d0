"""Timing, peak memory, and tables that the solvers were not tuned on."""

import subprocess
import sys
import time

import numpy as np


def timed(function, *args, seconds=2.0):
    """The least time of as many calls as start within ``seconds``, and the last result."""
    times = []
    while sum(times) < seconds:
        start = time.perf_counter()
        result = function(*args)
        times.append(time.perf_counter() - start)
    return min(times), result


def race(work, peer, quality, target, ours, theirs):
    """One row of the table: each side is a ``(seconds, quality)``."""
    return {
        "work": work,
        "peer": peer,
        "ours_s": ours[0],
        "peer_s": theirs[0],
        "ours_quality": float(ours[1]),
        "peer_quality": float(theirs[1]),
        "quality": quality,
        "target": target,
    }


def limit(work, value, unit, most=None):
    """One row of the table of budgets."""
    return {"work": work, "value": float(value), "unit": unit, "most": most}


def peak_gigabytes(code):
    """The most memory that a fresh Python holds while it runs ``code``. Linux only."""
    report = "; print([l for l in open('/proc/self/status') if 'VmHWM' in l][0].split()[1])"
    return int(subprocess.check_output([sys.executable, "-c", code + report])) * 1024 / 1e9


def ratings(n_rows, n_descriptors=50):
    """Skewed ratings: noisy blends of eight qualities. A smaller table is part of a larger one."""
    basis, weights, noise = np.random.default_rng(2027).spawn(3)
    blends = weights.gamma(0.7, size=(n_rows, 8)) @ basis.gamma(0.5, size=(8, n_descriptors))
    return blends + noise.gamma(1.0, size=blends.shape)
