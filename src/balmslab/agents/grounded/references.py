"""References such as ``{steps@12}``, by which a model cites a figure that code then fills in."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.cases.case import Case
from balmslab.data.channels import adds_up
from balmslab.evidence import Series, Window

_REFERENCE = re.compile(r"\{+([^{}]*)\}+")
_DAYS = re.compile(r"(?:days?_?)?(\d{1,4})(?:-(\d{1,4}))?")


@dataclass(frozen=True)
class Citation:
    """A reference that was filled in, and the span of its figure in the filled text."""

    reference: str
    figure: str
    start: int
    end: int


@dataclass(frozen=True)
class Filled:
    text: str
    citations: list[Citation]
    unknown: list[str]


class Figures:
    """All that can be cited of one case. After the channel's name and ``@`` comes one of:

    a day; a span such as ``8-14``, for its mean; ``usual`` and ``sd``, over the days before the last; ``max`` and
    ``min``; ``so_far`` and ``usual_so_far``, for a day that is not over; ``r``, its correlation with earlier reports.
    """

    def __init__(self, case: Case, window: Window) -> None:
        self.case, self.window = case, window
        self.earlier = range(1, len(window))
        self._statistics: dict[str, Callable[[Series], float | None]] = {
            "usual": lambda series: evidence.mean(series, self.earlier),
            "sd": lambda series: evidence.standard_deviation(series, self.earlier),
            "max": lambda series: max(series.recorded.values()),
            "min": lambda series: min(series.recorded.values()),
            "so_far": lambda series: self._by_now(series, len(window)),
            "usual_so_far": self._usual_by_now,
            "r": self._correlation,
        }

    def channel(self, name: str) -> Series | None:
        """By its name or its label, in any letter case."""
        wanted = name.strip().casefold()
        return next((s for s in self.window.channels if wanted in (s.name.casefold(), s.label.casefold())), None)

    def figure(self, reference: str) -> str | None:
        """As it is written in a rationale. None if the reference names nothing that is known."""
        name, _, which = reference.rpartition("@")
        series, which = self.channel(name), "_".join(which.casefold().split()).replace("_-_", "-")
        value = None if series is None else self._value(series, which)
        return None if value is None else f"{value:.2f}" if which == "r" else number(value)

    def shown(self, series: Series, which: object) -> str:
        """A figure with its reference, for a prompt."""
        reference = f"{series.name}@{which}"
        return f"{{{reference}}} = {figure}" if (figure := self.figure(reference)) else "not known"

    def fill(self, text: str) -> Filled:
        """A reference that names nothing is left as it stands, and listed."""
        filled, citations, unknown, position = "", [], [], 0
        for match in _REFERENCE.finditer(text):
            filled += text[position : match.start()]
            figure, position = self.figure(match[1]), match.end()
            if figure is None:
                unknown.append(match[0])
            else:
                citations.append(Citation(match[1], figure, len(filled), len(filled) + len(figure)))
                echo = re.match(rf" ?= ?{re.escape(figure)}(?![.,]?\d)", text[position:])  # as the prompt shows it
                position += echo.end() if echo else 0
            filled += figure or match[0]
        return Filled(filled + text[position:], citations, unknown)

    def _value(self, series: Series, which: str) -> float | None:
        if which in self._statistics:
            return self._statistics[which](series)
        if not (span := _DAYS.fullmatch(which)):
            return None
        first, last = int(span[1]), int(span[2] or span[1])
        return evidence.mean(series, range(first, last + 1)) if 1 <= first <= last <= len(series) else None

    def _by_now(self, series: Series, day: int) -> float | None:
        """A day's total by the cutoff's time of day, for a channel whose last day is not yet in."""
        cutoff = self.case.cutoff
        is_open = cutoff.normalize() == self.case.last_day and evidence.value_on(series, len(series)) is None
        minutes = 60 * cutoff.hour + cutoff.minute
        return evidence.total_by(series, day, minutes) if is_open and adds_up(series.name) else None

    def _usual_by_now(self, series: Series) -> float | None:
        totals = [total for day in self.earlier if (total := self._by_now(series, day)) is not None]
        return float(np.mean(totals)) if totals else None

    def _correlation(self, series: Series) -> float | None:
        target = self.case.target
        known = target in self.window and series.name != target
        return evidence.correlation(series, self.window[target]) if known else None
