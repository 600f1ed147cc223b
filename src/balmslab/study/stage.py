"""What a feature declares: its stages, and its part in checking, recording and reporting a run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd
from pydantic import BaseModel

from balmslab.display.page import Section

STEPS = ["ingest", "baselines", "agents", "audit", "report"]  # one for each of the pipeline's notebooks


@dataclass(frozen=True, eq=False)
class Stage:
    """Work that leaves a table. The table is kept for as long as all that is declared here stays the same.

    Attributes:
        name: Of its files in ``stages/``.
        step: Which of ``STEPS`` carries it out.
        compute: The address of a function from a ``Context`` to data frames. It is imported only to be run.
        code: The packages and modules of balmslab that it runs, besides the module of ``compute``.
        reads: The params keys that it may read, by name or as the models that hold them.
        needs: The tables that it reads.
        inputs: Whatever else it depends on, as plain data, given the run.
        when: Whether params give it anything to do.
        adds_to: The table that its rows are part of, if that is not its own.
    """

    name: str
    step: str
    compute: str
    code: Sequence[str]
    reads: Sequence[str | type[BaseModel]] = ()
    needs: Sequence[str] = ()
    inputs: Callable[[Any], Any] = lambda run: None
    when: Callable[[Any], Any] = lambda params: True
    adds_to: str = ""

    @property
    def table(self) -> str:
        return self.adds_to or self.name

    @property
    def keys(self) -> set[str]:
        return {key for each in self.reads for key in ([each] if isinstance(each, str) else each.model_fields)}


class Feature:
    """A folder of balmslab, as the engine sees it. Each part is optional."""

    stages: ClassVar[Sequence[Stage]] = ()
    companions: ClassVar[Sequence[str]] = ()  # patterns of the files that it writes outside of publishing

    def check(self, run: Any, params: Any) -> None:
        """Raise whatever mistake can be found before the work begins."""

    def input_files(self, params: Any) -> Iterable[str]:
        """The user's files that a replay needs, of which the folder keeps copies."""
        return ()

    def estimate(self, run: Any) -> Iterable[dict[str, Any]]:
        """Rows for a dry run, of systems that it runs itself."""
        return ()

    def manifest(self, run: Any, tables: dict[str, pd.DataFrame]) -> dict[str, dict[str, Any]]:
        """Its entries under the manifest's keys, given the tables that are published."""
        return {}

    def sections(self, results: Any) -> Iterable[Section]:
        """Its part of the report."""
        return ()
