"""Which reports become cases."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.data.cube import Cube
from balmslab.errors import UserError

Protocol = Literal["all", "balms"]
Split = Literal["all", "dev", "test"]


@dataclass(frozen=True)
class _PaperRule:
    """Keep reports dated ``days`` or more after the first value of ``worn`` (by default, of any channel)."""

    days: int = 14
    worn: str | None = None
    requires: str | None = None  # a person with no value of this channel is left out


# The paper gives its sample counts but not its rules. PMData's rule reproduces its 1,448. The other two ask for one
# full window of the paper's length, and could not be checked against its counts, since those data are gated.
# The paper uses GLOBEM's cohort 1, which has no PHQ-4: its reader makes `feel_anxious` the target, and says so.
_PAPER_RULES = {
    "pmdata": _PaperRule(worn="sedentary_minutes", requires="resting_hr"),
    "globem": _PaperRule(days=14),
    "diversityone": _PaperRule(days=7),
}


def select(cube: Cube, target: str, protocol: Protocol = "all", split: Split = "all") -> pd.DataFrame:
    """One row a case, by participant and time: ``case``, ``report``, ``participant``, ``date``, ``time``, ``label``.

    ``best`` is the oracle's answer on simulated data, and NaN otherwise.
    """
    cube.scale(target)
    reports = cube.reports
    table = pd.DataFrame({name: reports[name].to_numpy() for name in ("participant", "date", "time")})
    table["label"] = reports[target].to_numpy().astype(float)
    table["best"] = reports[f"best_{target}"].to_numpy() if f"best_{target}" in reports.coords else np.nan
    table = table.rename_axis("report").reset_index().sort_values(["participant", "date", "time"], kind="stable")
    again = table.groupby(["participant", "date"]).cumcount()
    suffix = ("#" + (again + 1).astype(str)).where(again > 0, "")
    table.insert(0, "case", table["participant"] + "/" + table["date"].dt.strftime("%Y-%m-%d") + suffix)

    keep = table["label"].notna() & table["participant"].isin(people_in(cube, split))
    if protocol == "balms":
        keep &= table["date"] >= _first_eligible_day(cube).reindex(table["participant"]).to_numpy()
    if not keep.any():
        raise UserError(f"No report of {target!r} is left under protocol: {protocol} and split: {split}.")
    return table[keep].reset_index(drop=True)


def stratified_sample(table: pd.DataFrame, limit: int | None, seed: int) -> NDArray[np.bool_]:
    """Mark ``limit`` cases, taken from each participant in turn. A larger limit keeps the cases of a smaller one."""
    draw = table["case"].map(lambda case: _hash(f"{seed}/{case}"))
    turn = draw.groupby(table["participant"]).rank()
    chosen = np.zeros(len(table), dtype=bool)
    chosen[np.lexsort((draw, turn))[:limit]] = True
    return chosen


def people_in(cube: Cube, split: Split) -> list[str]:
    """Each person is ``dev`` with a chance of a third, by a hash of their own id and of nothing else."""
    people = list(cube.daily.indexes["participant"])
    return [person for person in people if split in ("all", "dev" if 3 * _hash(person) < 2**48 else "test")]


def _first_eligible_day(cube: Cube) -> pd.Series:
    rule = _PAPER_RULES.get(cube.dataset, _PaperRule())
    seen = cube.daily.notnull()
    for channel in filter(None, (rule.worn, rule.requires)):
        if channel not in seen:
            raise UserError(f"The balms protocol needs the channel {channel}, which these {cube.dataset} data lack.")
    if not seen.data_vars:
        raise UserError(f"The balms protocol needs sensor data, and these {cube.dataset} data have none.")
    worn = seen[rule.worn] if rule.worn else seen.to_dataarray().any("variable")
    eligible = worn.any("date") & (seen[rule.requires].any("date") if rule.requires else True)
    return worn.idxmax("date").where(eligible).to_series() + pd.Timedelta(days=rule.days)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6])
