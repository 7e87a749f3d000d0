"""The shape of human odor perception: Poincaré-disk maps and non-negative odor categories."""

import lazy_loader

# Names resolve on first use (see __init__.pyi), so the command line starts without SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
