"""A case as a window."""

import numpy as np

from balmslab.cases.case import Case
from balmslab.evidence.window import Series, Window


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
