"""The sandbox of a run: starts the warm worker, checks the confinement and hands out sessions."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Self

import pandas as pd

from balmslab.errors import UserError
from balmslab.sandbox.session import Session
from balmslab.sandbox.worker import Limits, StartError, Worker


class Sandbox:
    """A context manager that runs model-written code. It keeps one warm worker, and any thread may open sessions.

    Leaving ends every process, those still running code included.

    Args:
        confined: If False, the code has the user's own rights, and only the limits hold.
        limits: The time, memory and output that code may use. The default is ``Limits()``.

    Raises:
        UserError: On entering, unless confined code fails to read a planted file.

    >>> import pandas as pd
    >>> from balmslab.sandbox import Limits, Sandbox
    >>> sandbox = Sandbox(limits=Limits(cpu_seconds=2))
    >>> with sandbox, sandbox.session({"daily": pd.DataFrame({"steps": [8200, 6100]})}) as session:  # doctest: +SKIP
    ...     session.run("print(daily.steps.mean())")
    Result(output='7150.0\\n', error=None)
    """

    def __init__(self, *, confined: bool = True, limits: Limits | None = None) -> None:
        self.confined = confined
        self.limits = limits or Limits()
        self._worker: Worker | None = None

    def __enter__(self) -> Self:
        if self._worker:
            raise RuntimeError("This sandbox is already open.")
        if not hasattr(os, "fork"):
            raise UserError(f"Code agents cannot run on {sys.platform}. Use Linux (WSL 2 on Windows) or macOS.")
        self._worker = Worker(self.confined, self.limits)
        try:
            if self.confined:
                _check_confinement(self._worker)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    @contextmanager
    def session(self, frames: Mapping[str, pd.DataFrame], *, repl: bool = False) -> Iterator[Session]:
        """A process for one case, whose variables are copies of ``frames``, ``pd`` and ``np``.

        With ``repl``, variables persist and a last expression is echoed. Without it, each run starts afresh and
        shows only what it prints.
        """
        if not self._worker:
            raise RuntimeError("This sandbox is not open: use it in a `with` block.")
        try:
            session = Session(self._worker, frames, repl)
        except StartError as error:
            raise UserError(f"The sandbox could not take a case's frames: {error}.") from None
        with closing(session):
            yield session


def _check_confinement(worker: Worker) -> None:
    planted = worker.folder / "planted"
    planted.touch()
    try:
        with closing(Session(worker, {}, repl=False)) as session:
            code = f"try: open({str(planted)!r})\nexcept PermissionError: print('denied')"
            if session.run(code).output == "denied\n":
                return
        cause = "it was not stopped from reading a planted file"
    except StartError as error:
        cause = str(error)
    raise UserError(
        f"Model-written code cannot be confined on this machine: {cause}. "
        "To run it all the same, with access to your files, the network and the dataset's answers, "
        "set `allow_unconfined_code: true`."
    )
