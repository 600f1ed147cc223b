"""Figures of the audit and the probes. Each returns None where the run has nothing for it to show."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.ticker import MaxNLocator, PercentFormatter

from balmslab.audit.results import Audited
from balmslab.benchmark import names
from balmslab.display.style import KINDS, Gallery, Picture, dodged_dots, legend_below, picture
from balmslab.stats.intervals import jackknife

_MOST_SYSTEMS = 10
_GROUNDING = {
    "a false claim": KINDS["agent"],
    "every claim true": KINDS["baseline"],
    "no checked claim": KINDS["control"],
}
_THIRDS = ["oldest third", "middle", "latest third"]
FIGURES: Gallery = Gallery()


@FIGURES.add
def fault_rates(results: Audited) -> Picture | None:
    """Each kind of fault as a share of checked claims, for the systems that made a false one."""
    rates = _first_systems(results.audit.rates())
    if rates.empty:
        return None
    figure = picture("False claims by kind", 2.0 + 0.17 * len(rates), simulated=results.run.simulated)
    axes = figure.subplots()
    dodged_dots(axes, rates.assign(fault=rates["fault"].str.replace("_", " ")), "rate", y="fault", hue="name")
    axes.set(xlabel="share of checked claims, with its 95% interval where there are enough participants")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend_below(figure)
    return figure


@FIGURES.add
def fault_sizes(results: Audited) -> Picture | None:
    """How many days off the wrong days are, and how far off the wrong numbers."""
    claims = results.audit.claims
    claims = claims[claims["counted"].astype(bool)] if "counted" in claims else claims
    days = claims["days_off"].dropna().astype(float).abs()
    numbers = claims[claims["verdict"].isin(["wrong_value", "wrong_arithmetic"])][["stated", "true"]].astype(float)
    off = (numbers["stated"] / numbers["true"].replace(0, np.nan) - 1).abs().dropna().clip(upper=1)
    if days.empty and off.empty:
        return None
    figure = picture("How wrong the false claims are", 3.0, simulated=results.run.simulated)
    left, right = figure.subplots(1, 2)
    sns.histplot(x=days, discrete=True, color=KINDS["agent"], ax=left)
    sns.histplot(x=off, bins=10, binrange=(0, 1), color=KINDS["agent"], ax=right)
    left.set(xlabel="days between a wrong day and the right one", ylabel="claims", xlim=(0.4, max([*days, 6]) + 0.6))
    right.set(xlabel="error of a wrong number, capped at 100%", ylabel="claims")
    right.xaxis.set_major_formatter(PercentFormatter(1))
    for axis in (left.xaxis, left.yaxis, right.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


@FIGURES.add
def grounding(results: Audited) -> Picture | None:
    """Whether rationales with true claims go with smaller errors. It is an association within each system."""
    rationales = _first_systems(results.audit.rationales)
    if not rationales["checked"].any():
        return None
    false, true, none = _GROUNDING
    group = np.select([rationales["faults"] > 0, rationales["checked"] > 0], [false, true], none)
    groups = rationales.assign(group=group).groupby(["name", "group"])
    rows = pd.DataFrame(
        {"name": name, "group": kind} | jackknife(own["error"], own["participant"]).clipped(0).columns("mae")
        for (name, kind), own in groups
    )
    height = 1.8 + 0.45 * rows["name"].nunique()
    figure = picture("Do grounded rationales go with smaller errors?", height, simulated=results.run.simulated)
    axes = figure.subplots()
    dodged_dots(axes, rows, "mae", y="name", hue="group", palette=_GROUNDING)
    axes.set(xlabel="MAE, with its 95% interval where there are enough participants")
    legend_below(figure)
    return figure


@FIGURES.add
def probes(results: Audited) -> Picture | None:
    """Accuracy on the probes by dimension, by the window's length, and by where in it the answer lies."""
    asked = results.probes
    if asked.empty:
        return None
    third = ((asked["day"] - 0.5) / asked["lookback"] * 3).astype(int)
    asked = _first_systems(asked.assign(name=names.in_full(asked, but="lookback"), third=third))
    figure = picture("Probes of temporal grounding", 3.8, simulated=results.run.simulated)
    labels = {"dimension": "dimension", "lookback": "days in the window", "third": "where the answer lies"}
    for axes, (x, label) in zip(figure.subplots(1, 3, sharey=True), labels.items(), strict=True):
        options = {"errorbar": None, "linewidth": 1.5, "linestyles": "none" if x == "dimension" else "-"}
        order = {"dimension": sorted(asked["dimension"].unique()), "third": range(3)}.get(x)
        sns.pointplot(asked, x=x, y="right", hue="name", order=order, legend=x == "dimension", ax=axes, **options)
        axes.axhline(0.25, color="0.3", linestyle="--", linewidth=1)
        axes.set(xlabel=label, ylabel="right answers (dashed: guessing)", ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.axes[-1].set_xticks(range(3), _THIRDS)
    legend_below(figure)
    return figure


def _first_systems(rows: pd.DataFrame) -> pd.DataFrame:
    """More would be unreadable; the tables have them all."""
    return rows[rows["name"].isin(rows["name"].unique()[:_MOST_SYSTEMS])]
