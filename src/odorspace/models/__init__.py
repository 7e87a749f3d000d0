"""Fitted models: the hyperbolic map and the non-negative factorisation."""
