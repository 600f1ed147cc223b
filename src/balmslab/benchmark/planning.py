"""From a pilot run to the size of the study that would detect a given gain."""

import numpy as np
import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, CONTROLS, NO_SENSORS, SETTING
from balmslab.benchmark.leaderboard import WORTHWHILE
from balmslab.benchmark.panels import Panel
from balmslab.errors import UserError
from balmslab.stats.intervals import MIN_PEOPLE
from balmslab.stats.power import people_needed, variance_components

CASES_EACH = (1, 3, 7, 14, 30, 60, 120)
_COLUMNS = ["name", "against", *SETTING, "metric", "gain", "cases_each", "people", "cases"]


def study_sizes(panels: list[Panel], board: pd.DataFrame, gain: float | None) -> pd.DataFrame:
    """For each agent against its comparator and each sensor model against its control. See ``Results.plan``."""
    if gain is not None and not 0 < gain < np.inf:
        raise UserError(f"The gain to detect must be above 0, and {gain} is not.")
    pilots = board.assign(name=names.systems(board)).drop_duplicates(CELL)
    pilots = pilots[~pilots["variant"].isin(CONTROLS) & ((pilots["backbone"] != "") | pilots["sensor_gain"].notna())]
    rows = []
    for pilot in pilots[pilots["n_participants"] >= MIN_PEOPLE].itertuples():
        key = tuple(getattr(pilot, name) for name in CELL)
        panel = next(each for each in panels if each.samples == pilot.samples and key in each.cells)
        control = None if pilot.backbone else panel.sibling(key, variant=NO_SENSORS)
        other, against = (control, "its control") if control else (panel.rival(key), pilot.lift_against)
        between, within = variance_components(panel.gain(key, other).parts, panel.people)
        wanted = gain or WORTHWHILE * panel.error(other)
        if not (between + within > 1e-12 and wanted > 0):  # two systems that never differed show no spread
            continue
        about = vars(panel.setting) | {"name": pilot.name, "against": against, "metric": panel.metric, "gain": wanted}
        for each in CASES_EACH:
            people = people_needed(wanted, between + within / each)
            rows.append(about | {"cases_each": each, "people": people, "cases": people * each})
    return pd.DataFrame(rows, columns=_COLUMNS)
