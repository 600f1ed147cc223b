"""What the checker says about a claim."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from balmslab.claims.typed import Dimension

Fault = Literal[
    "wrong_day", "wrong_value", "wrong_arithmetic", "wrong_direction", "missing_as_value", "unknown_channel"
]
Verdict = Literal["supported", "unverifiable", Fault]
FAULTS: tuple[Fault, ...] = get_args(Fault)


@dataclass(frozen=True)
class Finding:
    """The verdict on ``text[start:end]``.

    ``days`` are those that decided the verdict, counted from 1. ``stated`` and ``true`` share a unit: the channel's,
    or that of the count, percentage or ratio claimed. For ``wrong_day``, ``days_off`` is the distance to the nearest
    day that would have been right. What could not be read has no ``dimension``. A finding is not ``counted`` in a
    fault rate if it repeats an earlier one, or is a further item of a recited list.
    """

    start: int
    end: int
    verdict: Verdict
    reason: str
    dimension: Dimension | None = None
    channels: tuple[str, ...] = ()
    days: tuple[int, ...] = ()
    stated: float | None = None
    true: float | None = None
    days_off: int | None = None
    counted: bool = True

    @property
    def is_fault(self) -> bool:
        return self.verdict in FAULTS

    def to_record(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return vars(self) | {"channels": list(self.channels), "days": list(self.days)}


def unchecked_share(text: str, findings: Iterable[Finding]) -> float:
    """How much of a text the checker could not settle.

    Args:
        text: The text that was checked.
        findings: What ``check`` returned for it.

    Returns:
        The share of its letters and digits that lie in no confirmed or refuted claim; 1 for an empty text.

    >>> from balmslab.claims import unchecked_share
    >>> window = {"dates": ["2024-03-04", "2024-03-05"], "channels": [{"name": "steps", "values": [8200, 6100]}]}
    >>> text = "Steps were 8,200 on day 1. They seem calm."
    >>> round(unchecked_share(text, balmslab.check(text, window)), 2)
    0.39
    """
    checked = bytearray(len(text))
    for finding in findings:
        if finding.verdict != "unverifiable":
            checked[finding.start : finding.end] = b"\1" * (finding.end - finding.start)
    marks = [mark for character, mark in zip(text, checked, strict=False) if character.isalnum()]
    return 1 - sum(marks) / len(marks) if marks else 1.0
