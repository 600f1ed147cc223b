"""Running the shipped notebooks as a user does: edited in JupyterLab, or through papermill."""

import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def code_cells(name):
    return [cell for cell in nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells if cell.cell_type == "code"]


def run_cells(folder, sources):
    """The variables and the printed text that cells leave, in a shell of their own. It is quicker than a kernel."""
    main, shell = sys.modules["__main__"], InteractiveShell.instance()
    try:
        with chdir(folder), capture_output() as output:
            for source in sources:
                shell.run_cell(source, store_history=True).raise_error()
        return dict(shell.user_ns), output.stdout + output.stderr
    finally:
        InteractiveShell.clear_instance()
        sys.modules["__main__"] = main


def begin(folder, name, edited="", after=()):
    """Run a notebook as far as its first stage, with lines added to its parameters cell and cells added after that."""
    cells = code_cells(name)
    place = next(i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", []))
    sources = [cell.source for cell in cells]
    return run_cells(folder, [*sources[:place], f"{sources[place]}\n{edited}", *after, sources[place + 1]])


def passed(**keys):
    """The cell that papermill adds."""
    return ["# Parameters\n" + "\n".join(f"{key} = {value!r}" for key, value in keys.items())]


def papermill(folder, name, *options):
    words = [sys.executable, "-m", "papermill", NOTEBOOKS / f"{name}.ipynb", "executed.ipynb", *map(str, options)]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
