"""Running the pipeline's notebooks with papermill."""

import logging
import sys
from pathlib import Path

from balmslab.errors import UserError, unknown
from balmslab.files import cannot_write
from balmslab.study import handover, workspace
from balmslab.study.experiment import Experiment
from balmslab.study.kernel import Kernel


class NotebookFailed(Exception):
    """A notebook raised something other than a ``UserError``: a bug in balmslab, or in a user's own code."""


def execute(run: Experiment) -> None:
    """Run the workspace's notebooks, or the shipped ones where it has none, passing on what they print."""
    folder, notebooks = run.folder, list(map(_located, run.params.notebooks))
    parameters = run.params.model_dump(mode="json", exclude_unset=True)
    parameters |= {"params": None, "out": workspace.shown(folder.path)}
    with run.locked("run"):
        executed, published = folder.stages / "notebooks", folder.last_published
        try:
            handover.forget(folder)
            executed.mkdir(exist_ok=True)
            with Kernel() as kernel:
                for notebook in notebooks:
                    _execute(notebook, executed / notebook.name, parameters, kernel)
            (folder.path / "notebooks").mkdir(exist_ok=True)
            settled = folder.last_published != published or not (folder.path / "manifest.json").exists()
            for name in {notebook.name for notebook in notebooks}:
                if settled or not (folder.path / "notebooks" / name).exists():
                    (executed / name).replace(folder.path / "notebooks" / name)
                else:
                    print(f"The finished run keeps its {name}. This one is in {workspace.shown(executed)}.")
        except BrokenPipeError:  # the output's reader has gone, as with `| head`
            raise
        except OSError as error:
            raise cannot_write(folder.path, error) from error


def _located(name: str) -> Path:
    path = workspace.find(f"notebooks/{name.removesuffix('.ipynb')}.ipynb")
    if not path.is_file():
        places = (workspace.root(), workspace.shipped())
        raise unknown("notebook", name, {file.stem for place in places for file in place.glob("notebooks/*.ipynb")})
    return path


def _execute(notebook: Path, output: Path, parameters: dict[str, object], kernel: Kernel) -> None:
    import papermill  # which takes as long as the kernel does to start
    from nbclient.exceptions import DeadKernelError

    logging.getLogger("papermill").setLevel(logging.ERROR)
    print(f"[{notebook.stem}]", flush=True)
    try:
        papermill.execute_notebook(
            notebook,
            output,
            parameters,
            kernel_name="python3",
            km=kernel.cleared(),
            progress_bar=False,
            stdout_file=sys.stdout,
            stderr_file=sys.stderr,
            coalesce_streams=True,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == UserError.__name__:
            raise UserError(error.evalue) from None
        if error.ename == KeyboardInterrupt.__name__:
            raise KeyboardInterrupt from None
        raise NotebookFailed(f"{error.ename}: {error.evalue}\nThe traceback is in {workspace.shown(output)}.") from None
    except DeadKernelError:
        raise NotebookFailed(f"The kernel of {notebook.name} died, perhaps for lack of memory.") from None
