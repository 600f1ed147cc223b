"""What a format gives the table reader: a table with what is known of it, or a channel that is ready."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, Self

import pandas as pd

from balmslab.data.channels import adds_up
from balmslab.data.days import DAY, Frames
from balmslab.data.raw.cells import key
from balmslab.data.raw.sheets import Sheet

NAMELESS = ""  # the participant of a file that does not say whose it is
SECONDS = 1 / 60


class Signal(NamedTuple):
    """A column's channel, and the factor to its unit. ``night`` overrides what its name says of that."""

    channel: str
    factor: float | None = 1
    night: bool | None = None


@dataclass(frozen=True, eq=False)
class Form:
    """A table, and what its format says of it. Columns are named in any spelling, and may be absent.

    Attributes:
        kind: A ``device`` holds no self-report, whatever its columns are called, and a ``survey`` always does.
        roles: The column for each of ``columns.ROLES``, or "" where there is none.
        defaults: The same, for roles that `columns` may give to another.
        signals: What columns measure.
        left_out: Why a column is no measure. Under "", why none is that ``signals`` lacks.
        date_order: The format's own, for dates that could be either.
        sleep_date: How it dates a night, where no column shows the waking.
    """

    sheet: Sheet
    format: str = ""
    kind: Literal["device", "survey", ""] = ""
    roles: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    signals: Mapping[str, Signal] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    date_order: str | None = None
    sleep_date: Literal["waking", "evening"] | None = None

    def signal(self, heading: str) -> Signal | None:
        return next((signal for name, signal in self.signals.items() if key(name) == key(heading)), None)

    def why_left_out(self, heading: str) -> str:
        found = (why for name, why in self.left_out.items() if key(name) == key(heading))
        return "" if self.signal(heading) else next(found, self.left_out.get("", ""))


@dataclass(frozen=True, eq=False)
class Feed:
    """One source's values of a channel.

    Attributes:
        days: ``participant``, ``date``, ``value``, and ``known`` where that is not as the day ends.
        slots: The same with ``slot`` and without ``known``, where there are readings within the day.
        combined, known: In words, for the data dictionary.
    """

    channel: str
    days: pd.DataFrame
    slots: pd.DataFrame | None
    label: str
    column: str
    format: str = ""
    combined: str = "one a day"
    known: str = "when its day ends"
    path: PurePosixPath = field(default_factory=PurePosixPath)

    def changed(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Self:
        return replace(self, days=change(self.days), slots=None if self.slots is None else change(self.slots))


def has(sheet: Sheet, *columns: str) -> bool:
    return all(column in sheet for column in columns)


def first_of(sheet: Sheet, *columns: str) -> str:
    return next((column for column in columns if column in sheet), "")


def nightly(signals: Mapping[str, str | tuple[str, float]]) -> dict[str, Signal]:
    """Signals that were measured in the night, each given as a channel, or as a channel and a factor."""
    return {n: Signal(s, 1, True) if isinstance(s, str) else Signal(s[0], s[1], True) for n, s in signals.items()}


def about_the(what: str, columns: Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(columns, f"it describes the {what}, not the person")


def feeds_of(frames: Frames, known_at: Mapping[str, str], name: str, path: PurePosixPath) -> Iterator[Feed]:
    """The channels of an export that has been read into days and half hours."""
    daily, slots = (frame.reset_index() for frame in frames)
    daily, slots = (frame.assign(participant=frame.get("participant", NAMELESS)) for frame in (daily, slots))
    for channel in daily.columns.drop([*DAY, *known_at.values()], errors="ignore"):
        known = daily[known_at[channel]] if channel in known_at else pd.NaT
        days = daily[DAY].assign(value=daily[channel], known=known).dropna(subset="value")
        own = slots[[*DAY, "slot"]].assign(value=slots[channel]).dropna() if channel in slots else None
        combined = "one a day" if own is None else "summed, each moment once" if adds_up(channel) else "averaged"
        words = ("the night's", "on waking") if channel in known_at else (combined, Feed.known)
        yield Feed(channel, days, own, str(path), channel, name, *words, path)
