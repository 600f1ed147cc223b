"""A window as a table with a row a day, so that a model need not count positions in an array."""

from collections.abc import Mapping

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.cases.case import Case
from balmslab.evidence import Days, Series, Window


def dated_table(case: Case, window: Window, headings: Mapping[str, str], days: Days) -> list[str]:
    """A line of ``headings`` for some channels, then one for each of ``days``. An empty cell says why it is."""
    rows = [["day", "date", *headings.values()]]
    for day in days:
        cells = (_cell(case, window, window[name], day) for name in headings)
        rows.append([str(day), f"{window.dates[day - 1]:%A %Y-%m-%d}", *cells])
    return [" | ".join(row) for row in rows]


def _cell(case: Case, window: Window, series: Series, day: int) -> str:
    value = evidence.value_on(series, day)
    return _why_missing(case, window, series, day) if value is None else number(value)


def _why_missing(case: Case, window: Window, series: Series, day: int) -> str:
    is_last = day == len(window)
    if series.scale:
        return "to predict" if is_last and series.name == case.target and not case.horizon else "no report"
    if is_last and case.cutoff.normalize() == case.last_day:
        return "not in yet"
    source = case.channels[series.name].source
    kin = [each for each in window.channels if not each.scale and case.channels[each.name].source == source]
    silent = len(kin) > 1 and all(evidence.value_on(each, day) is None for each in kin)
    return f"no {source} data" if silent and source in ("wearable", "phone") else "not recorded"
