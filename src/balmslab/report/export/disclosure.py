"""Disclosure control: which rows rest on too few people to be shared, and which names say too much."""

import re
from collections.abc import Mapping
from itertools import permutations
from typing import Any

import pandas as pd

from balmslab.backbones.spec import Backbone
from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.benchmark.subgroups import COLD_START

SMALLEST_GROUP = 5
_PANEL = [*SETTING, "samples"]
_ADDRESS = re.compile(r"https?://[^\s,)]+")
_FOLDERS = re.compile(r"(?<![^\s(/])(?:~|\.\.)?/[^\s()]*/")


class Disclosure:
    """Withholds a run's panels and cells that are of a few people, or that would give a few away.

    A panel is withheld too if it has a few people's cases more than another, since one could be subtracted from the
    other; its systems are all in the smaller one. A cell is withheld if it answered, or wrote, for a few people alone.
    """

    def __init__(self, results: Any) -> None:
        people = {(panel.setting, panel.samples): panel.cases["participant"] for panel in results.panels}
        large = {key: own for key, own in people.items() if own.nunique() >= SMALLEST_GROUP}
        exposed = {
            one
            for one, other in permutations(large, 2)
            if one[0] == other[0]
            and large[other].index.isin(large[one].index).all()
            and _is_few(large[one].drop(large[other].index).nunique())
        }
        self._panels = [(*(getattr(key[0], name) for name in SETTING), key[1]) for key in large.keys() - exposed]
        rows = results.predictions.query("backbone != ''")
        counts = (
            own.groupby(CELL)["participant"].nunique() for own in (rows[~rows["failed"]], rows[rows["rationale"] != ""])
        )
        self._withheld_cells = [cell for count in counts for cell, number in count.items() if _is_few(number)]

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of the leaderboard or the subgroups whose panel and cell may be shown."""
        return table[_among(table, _PANEL, self._panels) & ~_among(table, CELL, self._withheld_cells)]

    def pairs(self, comparisons: pd.DataFrame, board: pd.DataFrame) -> pd.DataFrame:
        named = board.assign(name=names.systems(board))[_among(board, CELL, self._withheld_cells)]
        withheld = list(named[[*SETTING, "name"]].itertuples(index=False, name=None))
        either = _among(comparisons, [*SETTING, "a"], withheld) | _among(comparisons, [*SETTING, "b"], withheld)
        return comparisons[_among(comparisons, _PANEL, self._panels) & ~either]


class ModelNames:
    """Models' names without a server's address or the folders of a file, which say where and who a researcher is."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        entries = (*params["backbones"], *params["judges"])
        servers = dict.fromkeys(server for each in entries for server in Backbone(**each).servers[:1])
        self._servers = {address: f"server {number}" for number, address in enumerate(servers, 1)}

    def text(self, text: str) -> str:
        return _FOLDERS.sub("", _ADDRESS.sub(lambda address: self._servers.get(address[0], "a server"), text))

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = table.columns.intersection(["system", "backbone", "judge", "name", "a", "b"])
        renamed = {
            name: table[name].replace({each: self.text(each) for each in table[name].unique()}) for name in columns
        }
        return table.assign(**renamed).reset_index(drop=True)


def large_groups(table: pd.DataFrame, renamed: dict[str, dict[str, str]]) -> pd.DataFrame:
    """The rows of the subgroups that may be shown. Where cases failed, the rest may be a few people's."""
    kept = [table.iloc[:0]]
    for (*_, by), rows in table.groupby([*_PANEL, "by"], sort=False):
        people = rows.groupby("group", sort=False)["n_participants"].max()
        shown = rows[~rows["group"].isin(withheld_groups(people, overlapping=by == COLD_START))]
        kept.append(shown.assign(group=shown["group"].replace(renamed.get(by, {}))))
    groups = pd.concat(kept, ignore_index=True)
    return groups.assign(mae_answered=groups["mae_answered"].where(groups["n_failed"] == 0))


def withheld_groups(people: pd.Series, *, overlapping: bool) -> pd.Index:
    """The small groups, and the next smallest for as long as the whole less the rest would give away a small one."""
    people = people.sort_values(kind="stable")
    together = people if overlapping else people.cumsum()
    small = int((people < SMALLEST_GROUP).sum())
    return people.index[: small and max(small, int((together < SMALLEST_GROUP).sum()) + 1)]


def _is_few(people: int) -> bool:
    return 0 < people < SMALLEST_GROUP


def _among(table: pd.DataFrame, columns: list[str], keys: list[Any]) -> pd.Series:
    known = set(keys)
    return pd.Series([key in known for key in table[columns].itertuples(index=False, name=None)], table.index, bool)
