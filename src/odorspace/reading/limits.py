"""The largest tables that are read. Anything larger is refused before the work starts."""

from odorspace.errors import InputError

LIMITS = {
    "bytes": 200_000_000,
    "bytes when unpacked": 600_000_000,
    "cells": 21_000_000,
    "profiles": 200_000,
    "descriptors": 2_000,
}


def require_within(count: int, unit: str) -> None:
    """Refuse a table that has more of ``unit`` than the limit."""
    if count > LIMITS[unit]:
        raise InputError(
            f"The table is too large: it has {count:,} {unit}, and the limit is "
            f"{LIMITS[unit]:,}. Average over replicates, or analyse a part of it."
        )


def require_shape(n_profiles: int, n_descriptors: int) -> None:
    """Refuse a matrix of profiles before it is allocated."""
    require_within(n_profiles, "profiles")
    require_within(n_descriptors, "descriptors")
    require_within(n_profiles * n_descriptors, "cells")
