"""A case in words. Every agent builds its prompt from these parts, so that paradigms differ only in what they show."""

from collections.abc import Mapping

import numpy as np

from balmslab.agents.figures import number
from balmslab.agents.table import dated_table
from balmslab.cases.case import Case
from balmslab.data.channels import Channel
from balmslab.evidence.cases import window_of


def describe_task(case: Case) -> str:
    """Return the question for ``case`` as a sentence: the item, the day and the scale, or else a probe's own question.

    >>> from balmslab.cases import cutting, protocols, setting
    >>> cube = balmslab.simulate(people=3, days=20)
    >>> case = cutting.Cases(cube, protocols.select(cube, "stress"), "stress", setting.Setting())[10]
    >>> print(balmslab.describe_task(case))
    Predict the stress that this person reported on the target day, from 1 (very relaxed) to 5 (very stressed).
    """
    usual = f"Predict the {_spoken(case.target)} that this person reported on the target day, from {case.scale}."
    return case.question or usual


def describe_person(case: Case) -> str:
    """Return the profile of ``case`` as text, and on a ``+ITEM`` track a line for each other answer of the report.

    >>> from balmslab.cases import cutting, protocols, setting
    >>> cube = balmslab.simulate(people=3, days=20)
    >>> case = cutting.Cases(cube, protocols.select(cube, "stress"), "stress", setting.Setting())[10]
    >>> print(balmslab.describe_person(case))
    age 56, gender female
    """
    traits = (f"{_spoken(name)} {v if isinstance(v, str) else number(v)}" for name, v in case.profile.items())
    answers = [
        f"In the same report they gave {_spoken(item)} as {number(value)}, on a scale from {case.scales[item]}."
        for item, value in case.items.items()
        if not np.isnan(value)
    ]
    return "\n".join(filter(None, [", ".join(traits), *answers]))


def describe_calendar(case: Case) -> str:
    first, last = case.dates[0], case.last_day
    which = "the last that is known" if case.horizon else "the target day"
    text = f"Day 1 is {first:%A %Y-%m-%d}. Day {case.lookback}, {which}, is {last:%A %Y-%m-%d}."
    if case.cutoff.normalize() == last:
        text += " It is not over yet, so its totals are missing."
    if case.horizon:
        text += f" The target day is day {case.lookback + case.horizon}, {case.date:%A %Y-%m-%d}."
    return text


def describe_window(case: Case) -> str:
    """Return the window of ``case`` as text: its dates, then a line of values a channel, oldest day first.

    A missing day is NaN. On a history track, the person's earlier reports are one more line. Under the
    variant ``dated_table`` it is a table with a row a day instead.

    >>> from balmslab.cases import cutting, protocols, setting
    >>> cube = balmslab.simulate(people=3, days=20)
    >>> case = cutting.Cases(cube, protocols.select(cube, "stress"), "stress", setting.Setting(lookback=3))[10]
    >>> balmslab.describe_window(case).splitlines()[1]
    'Steps: [6555, 3253, NaN]'
    """
    if case.variant == "dated_table" and (headings := _headings(case)):
        window = window_of(case)
        return "\n".join([describe_calendar(case), *dated_table(case, window, headings, window.days)])
    series = {title(case.channels[name]): values for name, values in case.recorded().items()}
    if not np.isnan(case.reported).all():
        series[f"Earlier reports of {_spoken(case.target)}"] = case.reported
    rows = [f"{name}: [{', '.join(map(number, values))}]" for name, values in series.items()]
    return "\n".join([describe_calendar(case), *(rows or ["Nothing was recorded on these days."])])


def describe_readings(case: Case, readings: Mapping[str, float]) -> str:
    """The readings of one day or slot on one line. It is empty if all are missing."""
    channels = {name: case.channels[name] for name, value in readings.items() if not np.isnan(value)}
    return "; ".join(f"{title(channel)} {number(readings[name])}" for name, channel in channels.items())


def title(channel: Channel) -> str:
    said_already = channel.units in ("", "count") or channel.units == channel.long_name.lower()
    return channel.long_name if said_already else f"{channel.long_name} ({channel.units})"


def _headings(case: Case) -> dict[str, str]:
    headings = {name: title(case.channels[name]) for name in case.recorded()}
    if not np.isnan(case.reported).all():
        headings.setdefault(case.target, f"Earlier reports of {_spoken(case.target)}")
    return headings


def _spoken(name: str) -> str:
    return name.replace("_", " ")
