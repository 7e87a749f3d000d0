"""Figures of results that are already computed. Nothing here fits."""
