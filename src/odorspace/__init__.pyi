from . import datasets as datasets
from .errors import InputError as InputError
from .models.mds import HyperbolicMDS as HyperbolicMDS
from .models.nmf import ConsensusNMF as ConsensusNMF
from .models.storage import load_map as load_map
from .models.storage import save_map as save_map
from .panel import Panel as Panel
from .reading import read_panel as read_panel
