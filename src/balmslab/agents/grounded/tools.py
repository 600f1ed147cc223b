"""The typed tools with which a model looks into the whole look-back. Each answers in figures that can be cited."""

from typing import Literal

from pydantic import BaseModel

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.agents.grounded.references import Figures
from balmslab.evidence import Series

MOST_LOOKUPS = 3
TOOLS = (
    "values gives a channel's readings on up to 7 days; mean, its mean over the days; change, that mean against the "
    "one of as many days before; similar_days, the earlier days most like the latest on that channel, with their "
    "reports; correlation, that of the channel with the earlier reports"
)
_MOST_VALUES, _MOST_SIMILAR = 7, 3


class Lookup(BaseModel):
    tool: Literal["values", "mean", "change", "similar_days", "correlation"]
    channel: str
    first_day: int
    last_day: int

    def run(self, figures: Figures) -> str:
        """The answer in a line, or why there is none. Days beyond the window are left out."""
        series = figures.channel(self.channel)
        days = range(max(self.first_day, 1), min(self.last_day, len(figures.window)) + 1)
        if series is None:
            return f"There is no channel {self.channel[:40]!r}."
        if self.tool == "correlation":
            return _correlation(figures, series)
        if self.tool == "similar_days":
            return _similar_days(figures, series)
        if not days:
            return f"The days run from 1 to {len(figures.window)}."
        if self.tool == "values":
            return f"Readings: {', '.join(_reading(figures, series, day) for day in days[-_MOST_VALUES:])}."
        return _change(figures, series, days) if self.tool == "change" else f"{_mean(figures, series, days)}."


def _reading(figures: Figures, series: Series, day: int) -> str:
    return f"{series.name} on day {day} is missing" if day not in series.recorded else figures.shown(series, day)


def _mean(figures: Figures, series: Series, days: range) -> str:
    span = f"{days[0]}-{days[-1]}"
    return f"The mean of {series.name} over days {span}: {figures.shown(series, span)}"


def _change(figures: Figures, series: Series, days: range) -> str:
    before = range(max(days[0] - len(days), 1), days[0])
    if not before:  # the days start the window, so their halves are compared
        before, days = days[: len(days) // 2], days[len(days) // 2 :]
    moved = evidence.change(series, before, days) if before else None
    if moved is None:
        return f"{series.name} has too few readings for that change."
    means = ". ".join(_mean(figures, series, each) for each in (before, days))
    return f"{means}. That is {'down' if moved.difference < 0 else 'up'} by {number(abs(moved.difference))}."


def _correlation(figures: Figures, series: Series) -> str:
    return f"The correlation of {series.name} with the reports of {figures.case.target}: {figures.shown(series, 'r')}."


def _similar_days(figures: Figures, series: Series) -> str:
    """Among the days with a report, if there are any."""
    window, target, latest = figures.window, figures.case.target, max(series.recorded)
    reports = window[target] if target in window and series.name != target else None
    days = evidence.nearest_days(series, latest, _MOST_SIMILAR, list(reports.recorded) if reports else None)
    found = [
        f"day {day} ({', '.join(figures.shown(each, day) for each in (series, reports) if each is not None)})"
        for day in days
    ]
    return f"Nearest to day {latest} in {series.name}: {', '.join(found) or 'no earlier day'}."
