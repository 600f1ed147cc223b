"""The alignment question: what a daily stream itself shows, with an answer computed by ``evidence``.

Each part of an answer is a claim that the checker can verify.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple, Self

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.lens.streams import Prompt, Stream, spelled

QUESTION = "Describe it."
MOVES = {"up": "rose", "down": "fell", "flat": "showed no clear trend"}


class Facts(NamedTuple):
    """What a description tells beside the mean."""

    missing: int  # how many days
    peak: int | None  # the first day with the highest value, unless all are the same
    trend: str | None  # in the words of the answer, unless there are too few values

    @classmethod
    def of(cls, stream: Stream) -> Self:
        series = stream.series
        peak, trend = evidence.peak(series), evidence.trend(series)
        return cls(
            len(evidence.missing_days(series)),
            peak.days[0] if peak and stream.scale else None,
            MOVES[trend.direction] if trend else None,
        )


def subject(case: str, streams: Sequence[Stream]) -> Stream | None:
    """The daily sensor that a case is asked about, chosen by a hash of its id."""
    sensors = [stream for stream in streams if stream.sensor and stream.daily]
    return sensors[zlib.crc32(case.encode()) % len(sensors)] if sensors else None


def ask(stream: Stream) -> Prompt:
    return Prompt((stream,), QUESTION)


def describe(stream: Stream, facts: Facts | None = None) -> str:
    """The answer, which gives all the facts at once so that they share the cost of a prompt.

    With ``facts``, it states those in place of the stream's own.
    """
    missing, peak, trend = facts or Facts.of(stream)
    level = f"averaged {number(stream.offset)}"
    gaps = f"had {spelled(missing)} missing {'day' if missing == 1 else 'days'}"
    first = f"{level}, {gaps} and peaked on day {peak}" if peak else f"{level} and {gaps}"
    return f"{stream.name} {first}." + (f" It {trend} over the window." if trend else "")
