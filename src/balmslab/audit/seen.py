"""What an agent had before it when it wrote its rationale. A figure can be true and still be a guess."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balmslab.cases.system import Trace
from balmslab.claims import Finding
from balmslab.evidence import Window, readings

_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_DATE_OR_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d|\b[Dd]ays? \d+(?:[-–]\d+)?")  # noqa: RUF001


@dataclass(frozen=True)
class Figures:
    """The numbers of a text, other than dates and days, each with half a unit of its last digit."""

    values: NDArray[np.float64]
    slack: NDArray[np.float64]

    @classmethod
    def of(cls, text: str) -> Self:
        written = _NUMBER.findall(_DATE_OR_DAY.sub(" ", text))
        values = [float(number.replace(",", "")) for number in written]
        return cls(np.array(values), np.array([0.5 * 0.1 ** len(number.partition(".")[2]) for number in written]))

    def hold(self, value: float, slack: float = 0.0) -> bool:
        """Whether one of them is ``value``, as far as either was rounded."""
        return bool((np.abs(self.values - abs(value)) <= np.maximum(self.slack, slack) + 1e-9).any())


def seen_by(trace: Trace) -> Figures:
    """For a code agent, what its code printed, and not its own thoughts. For any other, its prompts."""
    if trace.of("loop"):
        return Figures.of("\n".join(step["output"] for step in trace.of("code")))
    prompts = [call["messages"][-1]["content"] for call in trace.of("call")]
    return Figures.of("\n".join(prompts + [event["text"] for event in trace.of("facts")]))


def had_grounds(finding: Finding, window: Window, seen: Figures) -> bool:
    """Whether the agent saw the claim's own figure, or else every reading from which the claim follows.

    Figures are matched by value alone, so a small whole number can match by chance: this errs towards True.
    """
    if any(value is not None and seen.hold(value) for value in (finding.stated, finding.true)):
        return True
    days = [day for day in finding.days if day in window.days] or None
    rests_on = [value for name in finding.channels if name in window for value in readings(window[name], days).values()]
    return all(seen.hold(value) for value in rests_on) if rests_on else bool(len(seen.values))
