"""What the model is shown of a person. It is of the same size however long the look-back, and however many channels."""

from collections.abc import Sequence

from balmslab.agents.grounded.facts import unusualness
from balmslab.agents.grounded.references import Figures
from balmslab.agents.table import dated_table
from balmslab.agents.wording import describe_calendar, title
from balmslab.baselines.personal import Driver
from balmslab.evidence import Series

RECENT_DAYS = 7
MOST_CHANNELS = 8
_MOST_NAMED = 24  # of the channels that are left out of the table


def describe_record(figures: Figures, drivers: Sequence[Driver]) -> str:
    """The channels, a table of the recent days and of the person's baselines, and the day so far."""
    case, window = figures.case, figures.window
    shown, others = _chosen(figures, drivers)
    lines = [describe_calendar(case), *(f"{series.name}: {_meaning(figures, series)}" for series in shown)]
    if not shown:
        return "\n".join([*lines, "Nothing was recorded on these days."])
    lines += dated_table(case, window, {series.name: series.name for series in shown}, window.days[-RECENT_DAYS:])
    for row, what in (("usual", "mean"), ("sd", "standard deviation")) if figures.earlier else ():
        cells = (figures.figure(f"{series.name}@{row}") or "not known" for series in shown)
        lines.append(" | ".join([row, f"{what} of days 1-{figures.earlier[-1]}", *cells]))
    lines += [
        f"{series.label} by {case.cutoff:%H:%M} on day {len(window)}: {figures.shown(series, 'so_far')}. "
        f"The usual total by that time is {figures.shown(series, 'usual_so_far')}."
        for series in shown
        if figures.figure(f"{series.name}@so_far")
    ]
    if others:
        lines.append(f"Other channels that can be looked up: {', '.join(each.name for each in others[:_MOST_NAMED])}.")
    return "\n".join(lines)


def _chosen(figures: Figures, drivers: Sequence[Driver]) -> tuple[list[Series], list[Series]]:
    """The reports, the channels behind the prior and then the most unusual, in the window's order; and the rest."""
    leading = [driver.name for driver in drivers if driver.kind == "channel"][: MOST_CHANNELS // 2]
    channels = figures.window.channels
    ranked = sorted(channels, key=lambda series: (not series.scale, series.name not in leading, -unusualness(series)))
    return [series for series in channels if series in ranked[:MOST_CHANNELS]], ranked[MOST_CHANNELS:]


def _meaning(figures: Figures, series: Series) -> str:
    if series.scale:
        return f"their own reports of {series.label.lower()}, from {series.scale}"
    return title(figures.case.channels[series.name])
