from . import plots as plots
from .publishing import publish as publish
from .results import Results as Results
from .study import Study as Study
