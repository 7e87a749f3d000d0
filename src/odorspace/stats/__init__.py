"""Statistics of panels and fitted models. Nothing here plots."""
