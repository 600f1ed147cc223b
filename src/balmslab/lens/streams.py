"""A case as the streams that the encoder reads, and the prompt that holds them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.agents.figures import number
from balmslab.agents.wording import title
from balmslab.cases.case import Case
from balmslab.evidence import Series, missing_days
from balmslab.lens.bands import spoken

DAY = 1440
COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def spelled(count: int) -> str:
    return COUNTS[count] if count < len(COUNTS) else str(count)


@dataclass(frozen=True, eq=False)
class Stream:
    """Evenly spaced values, oldest first, with NaN where nothing was recorded. At least one was."""

    name: str
    title: str  # the name with its unit
    values: NDArray[np.float64]
    minutes: float = DAY  # from one value to the next
    sensor: bool = True  # and not the person's own earlier reports

    @property
    def daily(self) -> bool:
        return self.minutes == DAY

    @property
    def label(self) -> str:
        return self.title if self.daily else f"{self.title} every {self.minutes:g} min"

    @property
    def offset(self) -> float:
        return float(np.nanmean(self.values))

    @property
    def scale(self) -> float:
        """The standard deviation, which is exactly 0 for a stream that never varies."""
        return float(np.nanstd(self.values)) if np.nanmax(self.values) > np.nanmin(self.values) else 0.0

    @property
    def shape(self) -> NDArray[np.float64]:
        """The values centred and scaled: all that the encoder is given."""
        return (self.values - self.offset) / (self.scale or 1.0)

    @property
    def stated_gaps(self) -> int | None:
        """The missing days, if the header counts them: it does among ten or more, where the model miscounts."""
        return len(missing_days(self.series)) if self.summary_vectors > 1 else None

    @property
    def header(self) -> str:
        """What the prompt says in text, before the stream's vectors."""
        sd = f"{self.scale:.0f}" if self.scale >= 10 else f"{self.scale:.2g}"
        missing = self.stated_gaps
        gaps = "" if missing is None else f", {spelled(missing)} missing"
        return f"{self.label} {number(self.offset)}±{sd}{gaps}"

    @property
    def text(self) -> str:
        """The stream written out, as the prompting agents get it."""
        return f"{self.label}: [{', '.join(map(number, self.values))}]"

    @property
    def digits(self) -> str:
        """What follows the header where there is no encoder, in as few tokens as will keep the values apart."""
        return f": {' '.join(map(number, self.values))}"

    @property
    def series(self) -> Series:
        """A daily stream, as ``evidence`` takes it."""
        return Series(self.name, self.name, "", self.values)

    @property
    def summary_vectors(self) -> int:
        """A daily stream has one for each digit that the number of a day may take."""
        return len(str(len(self.values))) if self.daily else 0

    def vectors(self, patch: int) -> int:
        """How many the encoder gives: one a patch, and a daily stream's summary."""
        return -(-len(self.values) // patch) + self.summary_vectors

    def record(self) -> dict[str, Any]:
        values = [None if np.isnan(value) else value for value in self.values.tolist()]
        return vars(self) | {"values": values}


@dataclass(frozen=True, eq=False)
class Prompt:
    """``context`` is whatever else the track shows, in words."""

    streams: tuple[Stream, ...]
    question: str
    context: str = ""

    def with_sensors_of(self, other: "Prompt | None") -> Self:
        """The controls: another prompt's sensors, or none. The person's own reports stay."""
        borrowed = [stream for stream in other.streams if stream.sensor] if other else []
        return replace(self, streams=(*borrowed, *(stream for stream in self.streams if not stream.sensor)))

    def parts(self) -> list[str | Stream]:
        """Text, with each stream where its vectors go."""
        parts: list[str | Stream] = []
        for stream in self.streams:
            parts += [f"\n{stream.header}" if parts else stream.header, stream]
        lead = "\n" if parts else "Nothing was recorded.\n"
        return [*parts, lead + "\n".join(filter(None, [self.context, self.question]))]

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else f" <{len(part.values)} values>" for part in self.parts())

    def record(self) -> dict[str, Any]:
        return {"question": self.question, "context": self.context, "streams": [s.record() for s in self.streams]}


def streams_of(case: Case, hours: int) -> tuple[Stream, ...]:
    """The window's daily channels, sub-day channels up to the cutoff, and earlier reports on a history track."""
    channels = case.channels
    found = [Stream(channels[name].long_name, title(channels[name]), v) for name, v in case.recorded().items()]
    for name, days in case.slots.items() if hours else ():
        window, minutes = days[-case.lookback :].ravel(), DAY / days.shape[1]
        to_come = (case.date + pd.Timedelta(days=1) - case.cutoff) / pd.Timedelta(minutes=minutes)
        end = max(len(window) - int(np.ceil(to_come)), 0)
        recent = window[max(end - int(np.ceil(60 * hours / minutes)), 0) : end].astype(float).round(4)
        found.append(Stream(channels[name].long_name, title(channels[name]), recent, minutes))
    target = spoken(case.target).capitalize()
    found.append(Stream(target, f"{target} reports", case.reported, sensor=False))
    return tuple(stream for stream in found if not np.isnan(stream.values).all())


def context_of(case: Case) -> str:
    """On a ``+ITEM`` track, the other answers of the target report."""
    answers = {item: value for item, value in case.items.items() if not np.isnan(value)}
    return "\n".join(f"Their {spoken(item)} was {number(v)}, from {case.scales[item]}." for item, v in answers.items())
