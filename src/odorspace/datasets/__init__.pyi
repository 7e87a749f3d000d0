from . import published as published
from .dravnieks import load_dravnieks as load_dravnieks
from .example import make_example_panel as make_example_panel
from .loaders import load as load
from .loaders import load_gslf as load_gslf
from .loaders import load_keller as load_keller
from .loaders import load_sagar as load_sagar
