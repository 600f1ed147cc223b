"""Reading params from a notebook's variables, however the notebook was started."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from balmslab.errors import unknown
from balmslab.study import workspace
from balmslab.study.params import read_params

_VALUES = (str, int, float, list, tuple, dict, Path, type(None))
_OTHER_DATA = {"dataset", "data", "support_questions"}


class NotebookParameters:
    """Tells what a notebook's parameters cell sets from what papermill passes, in the cell that it adds after it.

    papermill only warns of a misspelt key, and would run with the default. Keep one of these in a variable, in the
    cell before the parameters, and ``Run.from_notebook(globals())`` refuses it.

    Args:
        anchor: A variable that the parameters cell sets.

    Example:
        >>> parameters = balmslab.NotebookParameters()
        >>> params, lookback = "params/recorded.yaml", 3  # the parameters cell
        >>> balmslab.Run.from_notebook(globals()).params.lookback
        [3]
    """

    def __init__(self, anchor: str = "params") -> None:
        from IPython import get_ipython

        self.declared: set[str] = set()
        self.passed: set[str] = set()
        self._anchor, self._expecting, self._shell = anchor, False, get_ipython()
        if self._shell:
            self._before = dict(self._shell.user_ns)
            self._shell.events.register("post_run_cell", self._after_cell)

    def refuse_unknown(self, known: Collection[str]) -> None:
        """Raise for a parameter that is not among ``known``. One that begins with an underscore is the user's own."""
        self._expecting = False
        for name in sorted((self.declared | self.passed).difference(known)):
            if name in self._shell.user_ns:
                raise unknown("params key", name, known)

    def _after_cell(self, _: object) -> None:
        now = self._shell.user_ns
        if not any(value is self for value in now.values()):  # another has taken its place, or the kernel was reset
            self._shell.events.unregister("post_run_cell", self._after_cell)
        values = {name: value for name, value in now.items() if isinstance(value, _VALUES) and name[:1] != "_"}
        bound = {name for name, value in values.items() if self._before.get(name, self) is not value}
        if self._expecting:
            self.passed, self._expecting = bound, False
        elif self._anchor in bound:
            self.declared, self.passed, self._expecting = bound, set(), True
        self._before = values


def checked_parameters(variables: Mapping[str, Any], known: Collection[str]) -> NotebookParameters | None:
    """The notebook's ``NotebookParameters``, if it keeps one, once it has refused any misspelt name."""
    found = next((value for value in variables.values() if isinstance(value, NotebookParameters)), None)
    if found:
        found.refuse_unknown(known)
    return found


def params_in(variables: Mapping[str, Any], known: Collection[str]) -> tuple[str | None, dict[str, Any]]:
    """The params file that a notebook names, and the keys that it sets on top of that file.

    A user's own file always applies. The recorded example that a notebook names as shipped gives way to keys that
    papermill passes, which then stand alone as they would in a params file, and to keys that name other data.
    """
    noted, file = checked_parameters(variables, ["params", *known]), variables.get("params")
    passed = noted.passed if noted else set()
    cleared = passed - noted.declared if noted else set()  # in the notebook's own cell, None leaves a key alone
    keys = {key: variables[key] for key in known if variables.get(key) is not None or key in cleared}
    replaced = "params" not in passed and (passed or keys.keys() & _OTHER_DATA)
    return (None if file and replaced and is_example(file) else file), keys


def is_example(file: str) -> bool:
    keys = read_params(workspace.find(file))
    return keys.get("replay") is True and str(keys.get("replies_from")).startswith("params/")
