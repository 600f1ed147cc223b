"""Questions about a window whose answers are computed, one for each of the paper's temporal dimensions.

They measure temporal grounding in a model that cites nothing. Each has four options, so guessing scores 25%.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.cases.case import Case, History
from balmslab.data.scale import Scale
from balmslab.evidence import Series, Window
from balmslab.evidence.cases import window_of

OPTIONS = 4
CHOICE = Scale(min=1, max=OPTIONS, low="the first option", high="the last option")


@dataclass(frozen=True)
class Probe:
    """``case`` carries the question, so that any agent can be asked it. ``day`` is the one that the answer is about."""

    dimension: str
    case: Case
    answer: int
    day: int


@dataclass(frozen=True)
class _Draft:
    question: str
    right: str
    wrong: list[str]
    day: int


def probes(case: Case, seed: int) -> Iterator[Probe]:
    """At most one probe a dimension. One with a tied answer, or too few other options, is left out."""
    none = History(case.history.dates[:0], case.history.labels[:0], {})
    case = replace(case, target="answer", scales={"answer": CHOICE}, history=none, items={})
    window = window_of(case)
    rng = np.random.default_rng([seed, zlib.crc32(case.id.encode())])
    for dimension, write in _WRITERS.items():
        channels = [window.channels[i] for i in rng.permutation(len(window.channels))]
        pairs = zip(channels, channels[1:] + channels[:1], strict=True)
        drafts = (write(window, one, other, rng) for one, other in pairs)
        for draft in filter(None, drafts):
            wrong = sorted(set(draft.wrong) - {draft.right})
            if len(wrong) >= OPTIONS - 1:
                options = rng.permutation([draft.right, *rng.choice(wrong, OPTIONS - 1, replace=False)]).tolist()
                listed = "\n".join(f"Option {position}: {option}" for position, option in enumerate(options, 1))
                question = f"{draft.question}\n{listed}\nGive the number of the right option as the score."
                yield Probe(dimension, replace(case, question=question), options.index(draft.right) + 1, draft.day)
                break


def _alignment(window: Window, series: Series, _: Series, rng: Generator) -> _Draft:
    values = evidence.readings(series)
    day = int(rng.choice(list(values)))
    ago = len(window) + window.horizon - day
    counted = f"{ago} {'day' if ago == 1 else 'days'} before the target day"
    when = rng.choice([f"on day {day}", f"on {window.dates[day - 1]}", counted])
    return _Draft(f'What was "{series.label}" {when}?', number(values[day]), list(map(number, values.values())), day)


def _slicing(window: Window, series: Series, _: Series, rng: Generator) -> _Draft | None:
    parts = [part.tolist() for part in np.array_split(window.days, OPTIONS)]
    means = [evidence.mean(series, part) for part in parts]
    if None in means or len(set(means)) < OPTIONS:
        return None
    names = [f"days {part[0]} to {part[-1]}" if len(part) > 1 else f"day {part[0]}" for part in parts]
    best = int(np.argmax(np.array(means)))
    return _Draft(f'When was the mean of "{series.label}" highest?', names[best], names, int(np.median(parts[best])))


def _difference(window: Window, series: Series, _: Series, rng: Generator) -> _Draft | None:
    worded = {}
    for day in window.days[1:]:
        if move := evidence.change(series, [day - 1], [day]):
            worded[day] = f"{'up' if move.difference >= 0 else 'down'} by {number(abs(move.difference))}"
    if not worded:
        return None
    day = int(rng.choice(list(worded)))
    question = f'How did "{series.label}" change from day {day - 1} to day {day}?'
    return _Draft(question, worded[day], list(worded.values()), day)


def _lag(window: Window, series: Series, other: Series, rng: Generator) -> _Draft | None:
    first, second = _peak_day(series), _peak_day(other)
    if not first or not second or second <= first:
        return None
    question = f'How many days after "{series.label}" was highest was "{other.label}" highest?'
    return _Draft(question, f"{second - first} later", [f"{gap} later" for gap in window.days[:-1]], second)


def _structure(window: Window, series: Series, _: Series, rng: Generator) -> _Draft | None:
    day, days = _peak_day(series), [f"day {each}" for each in evidence.readings(series)]
    return _Draft(f'On which day was "{series.label}" highest?', f"day {day}", days, day) if day else None


def _interaction(window: Window, series: Series, other: Series, rng: Generator) -> _Draft | None:
    day, values = _peak_day(series), evidence.readings(other)
    if day is None or day not in values or other is series:
        return None
    question = f'What was "{other.label}" on the day when "{series.label}" was highest?'
    return _Draft(question, number(values[day]), list(map(number, values.values())), day)


def _peak_day(series: Series) -> int | None:
    """The day of the peak, unless another day would look the same once rounded for a prompt."""
    peak = evidence.peak(series)
    alike = evidence.days_where(series, lambda value: number(value) == number(peak.value)) if peak else ()
    return alike[0] if len(alike) == 1 else None


_WRITERS: dict[str, Callable[[Window, Series, Series, Generator], _Draft | None]] = {
    "C1": _alignment,
    "C2": _slicing,
    "C3": _difference,
    "C4": _lag,
    "C5": _structure,
    "C6": _interaction,
}
