from .agents.answer import answerer as answerer
from .agents.wording import describe_person as describe_person
from .agents.wording import describe_task as describe_task
from .agents.wording import describe_window as describe_window
from .api import Results as Results
from .api import Run as Run
from .api import load as load
from .api import publish as publish
from .cases.case import Case as Case
from .cases.folds import Training as Training
from .cases.system import Prediction as Prediction
from .cases.system import System as System
from .claims import check as check
from .data.build import build_cube as build_cube
from .data.channels import Channel as Channel
from .data.cube import Cube as Cube
from .data.scale import Scale as Scale
from .data.simulated import simulate as simulate
from .data.source import Source as Source
from .errors import UserError as UserError
from .optimisation.compiling import optimise as optimise
from .report import plots as plots
from .report import show as show
from .reproducibility.comparison import compare as compare
from .reproducibility.stability import stability as stability
from .study.notebook import NotebookParameters as NotebookParameters

__version__: str
