"""Figures of the data."""

import textwrap
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from balmslab.cases.case import Case
from balmslab.data.cube import Cube
from balmslab.display.style import KINDS, Picture, picture, themed
from balmslab.errors import unknown

MOST_NAMED = 40  # participants or channels; above this an axis has no room for their names
_BANDS = 20
_MOST_STREAMS = 12


@themed()
def coverage(cube: Cube, target: str | None = None) -> Picture:
    """For each channel and person, the share of the study's days with a value; and the spread of the target."""
    target, daily = target or cube.default_target, cube.daily
    scale, reports = cube.scale(target), cube.reports.to_dataframe().dropna(subset=target)
    recorded = {name: np.isfinite(daily.variables[name].values).mean(axis=1) for name in daily}
    table = _fewer_rows(pd.DataFrame(recorded, index=daily.indexes["participant"]).T)
    table.loc[f"{target} reports"] = reports.groupby("participant")["date"].nunique() / daily.sizes["date"]
    table = table.fillna(0)

    figure = picture("Coverage of the data", max(3.0, 1.5 + 0.2 * len(table)), simulated=cube.simulated)
    left, right = figure.subplots(1, 2, width_ratios=[3, 1])
    named, bar = table.shape[1] <= MOST_NAMED, {"label": "share of days with a value"}
    sns.heatmap(table, ax=left, vmin=0, vmax=1, cmap="Blues", xticklabels=named, yticklabels=True, cbar_kws=bar)
    left.set(xlabel="participant", ylabel="")
    left.tick_params(axis="y", rotation=0)
    sns.histplot(reports, x=target, ax=right, color=KINDS["baseline"], discrete=scale.size <= 25 and scale.step == 1)
    right.set(xlabel=textwrap.fill(f"{target}: {scale}", 18), ylabel="reports")
    if scale.size <= 7:
        right.set_xticks(scale.points)
    return figure


def _fewer_rows(shares: pd.DataFrame) -> pd.DataFrame:
    """Too many channels to name are sorted by their coverage, and averaged in equal bands."""
    if len(shares) <= MOST_NAMED:
        return shares
    bands = np.array_split(shares.mean(axis=1).sort_values(ascending=False, kind="stable").index, _BANDS)
    return pd.DataFrame({f"{band[0][:24]} and {len(band) - 1} more": shares.loc[band].mean() for band in bands}).T


@themed()
def person(cube: Cube, participant: str, channels: str | list[str] | None = None, target: str | None = None) -> Picture:
    """One person's channels and reports over the whole study.

    Args:
        cube: The study.
        participant: Their id.
        channels: One name or several. By default, the first twelve that the person has.
        target: The item of their reports to draw, by default the study's.
    """
    channels = [channels] if isinstance(channels, str) else list(channels or [])
    if participant not in cube.daily.indexes["participant"]:
        raise unknown("participant", participant, cube.daily.indexes["participant"])
    for name in channels:
        if name not in cube.daily:
            raise unknown("channel", name, map(str, cube.daily))
    own = cube.daily.sel(participant=participant)
    shown = channels or islice((name for name in own if own[name].notnull().any()), _MOST_STREAMS)
    series = {str(name): own[name].to_series() for name in shown}
    reports = cube.reports.to_dataframe().query("participant == @participant").set_index("date")
    labels = reports[cube.item(target or cube.default_target)].dropna()
    return _streams(f"Participant {participant}", series, labels, cube.simulated)


@themed()
def case(shown: Case) -> Picture:
    """A case's window: all that a system is shown of it, up to twelve channels. The target day is shaded."""
    labels = pd.Series(shown.reported, shown.dates, name=f"earlier {shown.target}").dropna()
    figure = _streams(f"Case {shown.id}", dict(islice(shown.window.items(), _MOST_STREAMS)), labels, shown.simulated)
    for axes in figure.axes:
        axes.axvspan(shown.date - pd.Timedelta(hours=12), shown.date + pd.Timedelta(hours=12), color="0.9", zorder=0)
    return figure


def _streams(title: str, series: dict[Any, pd.Series], labels: pd.Series, simulated: bool) -> Picture:
    rows = max(len(series) + bool(len(labels)), 1)
    figure = picture(title, 0.8 + 0.85 * rows, simulated=simulated)
    panels = np.atleast_1d(figure.subplots(rows, sharex=True))
    for axes, (name, values) in zip(panels, series.items(), strict=False):
        axes.plot(values.index, values, marker=".", color=KINDS["baseline"])  # unlike seaborn's, this line shows gaps
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
    if len(labels):
        sns.scatterplot(x=labels.index, y=labels.to_numpy(), ax=panels[-1], color=KINDS["agent"])
        panels[-1].set(xlabel="")
        panels[-1].set_ylabel(str(labels.name), rotation=0, ha="right", va="center")
    locator = AutoDateLocator()
    panels[-1].xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    return figure
