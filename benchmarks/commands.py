"""How long a user waits: for the quickstart, for its rerun, and for the help."""

import os
import sys
from pathlib import Path
from statistics import median

from measuring import Row, timed

BALMSLAB = Path(sys.executable).with_name("balmslab")


def rows(_, folder):
    as_installed = os.environ | {"PATH": os.defpath}  # `make run` brings the binding, and no llama-server
    for work, most in [("The quickstart, with its model downloaded", 300), ("Its rerun, notebooks included", 16)]:
        seconds, _ = timed(BALMSLAB, "run", cwd=folder, env=as_installed)
        yield Row(work, f"{seconds:.0f} s", target=f"{most} s", met=seconds <= most)
    seconds = median(timed(BALMSLAB, "--help")[0] for _ in range(9))
    yield Row("`balmslab --help`", f"{seconds:.2f} s", target="0.3 s", met=seconds <= 0.3)
