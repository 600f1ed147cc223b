"""A case as a window."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from balmslab.cases.case import Case
from balmslab.evidence.window import Series, Window


def as_window(given: Case | Window | Mapping[str, Any]) -> Window:
    if isinstance(given, Case):
        return window_of(given)
    return given if isinstance(given, Window) else Window.from_record(given)


def window_of(case: Case) -> Window:
    """The case's recorded channels, and as further channels the self-reports that its track shows."""
    slots = {name: days[-case.lookback :] for name, days in case.slots.items()}
    series = [
        Series(name, case.channels[name].long_name, case.channels[name].units, values, slots=slots.get(name))
        for name, values in case.recorded().items()
    ]
    reports = {case.target: case.reported} | {
        item: np.append(np.full(case.lookback - 1, np.nan), value) for item, value in case.items.items()
    }
    for item, values in reports.items():
        if item not in case.daily and not np.isnan(values).all():
            series.append(Series(item, item.replace("_", " ").capitalize(), "", values, case.scales[item]))
    return Window(tuple(case.dates.date), tuple(series), case.horizon)
