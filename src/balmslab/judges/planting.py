"""True rationales written from a window, and copies with one planted fault. Their truth comes from construction."""

import random
from dataclasses import dataclass, field
from itertools import permutations

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.claims import FAULTS
from balmslab.evidence import Series, Window

NO_FAULT = "none"
_FEWEST_READINGS = 4
_CLEAR = 0.3  # standard deviations between two levels that a sentence calls different
# A channel to cite falsely, under a word that would show that the window has something like it.
_ABSENT = {"temp": "skin temperature", "oxygen": "blood oxygen", "screen": "screen time", "caffeine": "caffeine intake"}


@dataclass(frozen=True)
class _Sentence:
    true: str
    faults: dict[str, str] = field(default_factory=dict)


class _Unsuitable(Exception):
    """These channels give no sentence of some kind that is plainly true."""


def plant(window: Window, seed: int | str = 0) -> dict[str, str]:
    """A true rationale that invokes C1-C6, under ``"none"``, and under each fault a copy with one sentence made false.

    Figures are rounded as prompts round them. The result is empty unless two sensor channels have four readings that
    vary, some of them on the same and on consecutive days.
    """
    rng = random.Random(seed)
    sensors = [_as_shown(series) for series in window.channels if series.scale is None]
    usable = [s for s in sensors if len(evidence.readings(s)) >= _FEWEST_READINGS and evidence.standard_deviation(s)]
    rng.shuffle(usable)
    for first, second in permutations(usable, 2):
        try:
            sentences = [
                _reading(first, rng),
                _stretches(first),
                _difference(first),
                _delay(second, first),
                _peak(second),
                _gap(second, rng),
                _together(first, second, _absent(window)),
            ]
        except _Unsuitable:
            continue
        rng.shuffle(sentences)  # so that a kind of fault is not tied to a place in the text
        return {fault: " ".join(s.faults.get(fault, s.true) for s in sentences) for fault in (NO_FAULT, *FAULTS)}
    return {}


def _reading(series: Series, rng: random.Random) -> _Sentence:
    values = evidence.readings(series)
    day = rng.choice(list(values))
    unlike = max(values, key=lambda other: abs(values[other] - values[day]))
    true, moved = (f"On day {when}, {_name(series)} stood at {number(values[day])}." for when in (day, unlike))
    return _Sentence(true, {"wrong_day": moved})


def _stretches(series: Series) -> _Sentence:
    """The days before and after the change point."""
    shift = evidence.shift(series)
    if shift is None or abs(shift.change.difference) < _CLEAR * (evidence.standard_deviation(series) or 0.0):
        raise _Unsuitable
    true, turned = (
        f"On average, {_name(series)} ran {way} on days {shift.day} to {len(series)} than on days 1 to {shift.day - 1}."
        for way in (("higher", "lower") if shift.change.difference > 0 else ("lower", "higher"))
    )
    return _Sentence(true, {"wrong_direction": turned})


def _difference(series: Series) -> _Sentence:
    moves = filter(None, (evidence.largest_move(series, "up"), evidence.largest_move(series, "down")))
    move = max(moves, key=lambda move: abs(move.change.difference), default=None)
    if move is None:
        raise _Unsuitable
    size, verb = abs(move.change.difference), "rose" if move.change.difference > 0 else "fell"
    true, shrunk = (
        f"From day {move.day - 1} to day {move.day}, {_name(series)} {verb} by about {number(stated)}."
        for stated in (size, 0.4 * size)
    )
    return _Sentence(true, {"wrong_arithmetic": shrunk})


def _delay(leader: Series, follower: Series) -> _Sentence:
    day, before, after = _clearest_day(leader, follower, delay=1)
    return _Sentence(
        f"On day {day}, {_name(leader)} lay {before} the window average, "
        f"and one day later {_name(follower)} lay {after} the window average."
    )


def _peak(series: Series) -> _Sentence:
    values = evidence.readings(series)
    day = max(values, key=values.__getitem__)
    invented = values[day] + max(values[day] - min(values.values()), 0.2 * abs(values[day]))
    true, false = (f"On day {day}, {_name(series)} peaked at {number(value)}." for value in (values[day], invented))
    return _Sentence(true, {"wrong_value": false})


def _gap(series: Series, rng: random.Random) -> _Sentence:
    """A reading for a missing day or, where there is none, a recorded day called missing."""
    name, values = _name(series), evidence.readings(series)
    if missing := evidence.missing_days(series):
        day = rng.choice(missing)
        true = f"There is no reading of {name} on day {day}."
        false = f"On day {day}, {name} stood at {number(evidence.mean(series) or 0.0)}."
    else:
        true = f"There is a reading of {name} on every day."
        false = f"There is no reading of {name} on day {rng.choice(list(values))}."
    return _Sentence(true, {"missing_as_value": false})


def _together(first: Series, second: Series, absent: str) -> _Sentence:
    day, one, other = _clearest_day(first, second, delay=0)
    true, unfounded = (
        f"On day {day}, {_name(first)} lay {one} the window average while {name} lay {other} the window average."
        for name in (_name(second), absent)
    )
    return _Sentence(true, {"unknown_channel": unfounded})


def _clearest_day(first: Series, second: Series, delay: int) -> tuple[int, str, str]:
    """The day on which ``first``, and ``second`` after the delay, are both furthest from their means; and the sides."""
    ones, others = _deviations(first), _deviations(second)
    pairs = {day: (one, others[day + delay]) for day, one in ones.items() if day + delay in others}
    nearest = {day: min(map(abs, pair)) for day, pair in pairs.items()}
    day = max(nearest, key=nearest.__getitem__, default=None)
    if day is None or nearest[day] < _CLEAR:
        raise _Unsuitable
    one, other = ("above" if deviation > 0 else "below" for deviation in pairs[day])
    return day, one, other


def _deviations(series: Series) -> dict[int, float]:
    centre, unit = evidence.mean(series) or 0.0, evidence.standard_deviation(series) or 1.0
    return {day: (value - centre) / unit for day, value in evidence.readings(series).items()}


def _absent(window: Window) -> str:
    present = " ".join(f"{series.name} {series.label}" for series in window.channels).lower()
    for word, channel in _ABSENT.items():
        if word not in present:
            return channel
    raise _Unsuitable


def _as_shown(series: Series) -> Series:
    return Series(series.name, series.label, series.unit, [float(number(value)) for value in series.values])


def _name(series: Series) -> str:
    return series.label.lower() if series.label[1:].islower() else series.label
