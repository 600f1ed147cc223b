"""Alignment questions: what a stream itself shows, with answers computed by ``evidence``.

An answer about a daily stream is a claim that the checker can verify.
"""

from collections.abc import Callable

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.lens.streams import Stream

_MOVES = {"up": "rose", "down": "fell", "flat": "showed no clear trend"}


def ask(topic: str, stream: Stream) -> tuple[str, str] | None:
    """A question on one of ``TOPICS`` and its answer, or None where the stream gives it no single answer."""
    question, answer = TOPICS[topic]
    name = stream.name if stream.daily else f"{stream.name} by slot"
    said = answer(evidence.Series(name, name, "", stream.values), "day" if stream.daily else "slot")
    return (question.format(name[:1].lower() + name[1:]), f"{name} {said}.") if said else None


def _level(series: evidence.Series, unit: str) -> str | None:
    return f"averaged {number(evidence.mean(series) or 0)}"


def _trend(series: evidence.Series, unit: str) -> str | None:
    trend = evidence.trend(series)
    return f"{_MOVES[trend.direction]} over the window" if trend else None


def _peak(series: evidence.Series, unit: str) -> str | None:
    peak = evidence.peak(series)
    return f"peaked on {unit} {peak.days[0]}" if peak and len(peak.days) == 1 else None


def _gap(series: evidence.Series, unit: str) -> str | None:
    missing = len(evidence.missing_days(series))
    return f"had {missing or 'no'} missing {unit}{'' if missing == 1 else 's'}"


TOPICS: dict[str, tuple[str, Callable[[evidence.Series, str], str | None]]] = {
    "level": ("What was the mean of {}?", _level),
    "trend": ("What was the trend in {}?", _trend),
    "peak": ("When did {} peak?", _peak),
    "gap": ("How much of {} is missing?", _gap),
}
