"""Figures for a reviewer's questions. Each returns None for a run that does not raise its question."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter, ScalarFormatter

from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.benchmark.panels import AUROC
from balmslab.benchmark.results import Scores
from balmslab.benchmark.subgroups import COLD_START
from balmslab.benchmark.verdicts import sensors_help
from balmslab.cases.cutting import Cases
from balmslab.display.style import KINDS, Gallery, Picture, dodged_dots, legend_below, picture
from balmslab.stats.significance import ALPHA

FIGURES: Gallery = Gallery()
_MOST_PANELS, _MOST_LINES, _MOST_ROWS = 6, 8, 30
_LONGEST_PAIR = 60  # characters of two names on one line


@FIGURES.add
def targets(results: Scores) -> Picture | None:
    """For each target, the share of a model's error that the sensors save."""
    rows = results.leaderboard.drop_duplicates(CELL).dropna(subset="sensor_gain")
    if rows["target"].nunique() < 2:
        return None
    error = rows["mae"].where(rows["metric"] != AUROC, 1 - rows[AUROC]) + rows["sensor_gain"]
    shares = {name: rows[name] / error for name in ("sensor_gain", "sensor_gain_low", "sensor_gain_high")}
    marked = rows["target"].where(~rows["target"].isin(rows["target"][sensors_help(rows)]), rows["target"] + " *")
    rows = rows.assign(**shares, name=names.in_full(rows, but="target"), target=marked)
    figure = picture("What the sensors add, by target", 1.9 + 0.17 * len(rows), simulated=results.run.simulated)
    dodged_dots(axes := figure.subplots(), rows, "sensor_gain", y="target", hue="name")
    axes.axvline(0, color="0.3", linestyle="--", linewidth=1)
    axes.set(xlabel="error saved over the same model without sensors (*: a gain that survives correction)")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_below(figure)
    return figure


@FIGURES.add
def horizon(results: Scores) -> Picture | None:
    """The main systems' scores against how far ahead they forecast."""
    if results.leaderboard["horizon"].nunique() < 2:
        return None
    rows = results.leaderboard.sort_values("horizon", kind="stable")
    return _by(results, rows.assign(group=rows["horizon"].astype(str)), "Forecasts", "days ahead", but="horizon")


@FIGURES.add
def cold_start(results: Scores) -> Picture | None:
    """The main systems' scores against how many reports the person had made."""
    rows = results.subgroups[results.subgroups["by"] == COLD_START]
    return _by(results, rows, "Cold start", "earlier reports") if len(rows) else None


@FIGURES.add
def subgroups(results: Scores) -> Picture | None:
    """The main systems' scores in each group of people."""
    rows = results.subgroups[results.subgroups["by"] != COLD_START]
    return _by(results, rows, "Subgroups", "") if len(rows) else None


@FIGURES.add
def transfer(results: Scores) -> Picture | None:
    """How the labels and the shared channels differ between the study that systems were fitted on and this one."""
    scored = results.run.cases[0]
    if not scored.fitted_on:
        return None
    studies = {"fitted on": _values(scored.fitted_on), "scored on": _values(scored)}
    shown = list(studies["scored on"])[:8]
    rows = -(-len(shown) // 4)
    figure = picture("The two studies", 1.1 + 2 * rows, simulated=results.run.simulated)
    for place, name in enumerate(shown, 1):
        values = pd.concat({study: own[name] for study, own in studies.items()}, names=["study"]).dropna()
        axes, table = figure.add_subplot(rows, min(len(shown), 4), place), values.rename("value").reset_index("study")
        sns.ecdfplot(table.reset_index(drop=True), x="value", hue="study", palette="colorblind", ax=axes)
        axes.set(xlabel=name, ylabel="share at or below" if place % 4 == 1 else "")
    legend_below(figure)
    return figure


@FIGURES.add
def comparisons(results: Scores) -> Picture | None:
    """Each pair of agents on the same cases, in the first setting."""
    rows = results.comparisons.query("n_agents == 2")
    if rows.empty:
        return None
    rows = rows[rows.groupby(SETTING, sort=False).ngroup() == 0].sort_values("p").head(_MOST_ROWS)
    shown = np.where(rows["p_holm"] < ALPHA, "survives correction", "could be luck")
    palette = {"survives correction": KINDS["agent"], "could be luck": KINDS["control"]}
    long = (rows["a"] + rows["b"]).str.len().max() > _LONGEST_PAIR
    figure = picture(
        "One agent against another", 1.7 + (0.42 if long else 0.25) * len(rows), simulated=results.run.simulated
    )
    axes, pairs = figure.subplots(), rows["a"] + ("\nless " if long else "  less  ") + rows["b"]
    sns.scatterplot(x=rows["difference"], y=pairs, hue=shown, palette=palette, s=45, zorder=3, ax=axes)
    axes.hlines(pairs, rows["difference_low"], rows["difference_high"], colors=[palette[each] for each in shown])
    axes.axvline(0, color="0.3", linestyle="--", linewidth=1)
    axes.set(xlabel=f"difference in {rows['metric'].iloc[0].upper()}, with its 95% interval", ylabel="")
    legend_below(figure)
    return figure


@FIGURES.add
def planning(results: Scores, gain: float | None = None) -> Picture | None:
    """The people that a study needs against the cases from each, in the first setting. See ``Results.plan``."""
    rows = results.plan(gain)
    if rows.empty:
        return None
    rows = rows[rows.groupby(SETTING, sort=False).ngroup() == 0]
    lines = rows["name"] + " over " + rows["against"] + ", by " + rows["gain"].map("{:.2g}".format)
    rows = rows.assign(line=lines)[lines.isin(lines.unique()[:_MOST_LINES])]
    figure = picture("The size of a study that would detect a gain", 3.8, simulated=results.run.simulated)
    axes = figure.subplots()
    sns.lineplot(rows, x="cases_each", y="people", hue="line", palette="colorblind", marker="o", ax=axes)
    axes.set(xscale="log", yscale="log", xlabel="cases from each person", xticks=rows["cases_each"].unique())
    axes.yaxis.get_major_locator().set_params(subs=(1, 2, 5))  # type: ignore[call-arg]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    legend_below(figure)
    return figure


def _by(results: Scores, rows: pd.DataFrame, title: str, label: str, but: str = "") -> Picture:
    """A panel for each setting and trait, with the comparator, the sensor models and the agents on their own cases."""
    rows = rows.assign(name=names.systems(rows), by=rows.get("by", "")).drop_duplicates([*CELL, "by", "group"])
    rows = rows[
        rows["is_comparator"] | rows["sensor_gain"].notna() | (rows["backbone"] != "") | (rows["system"] == "median")
    ]
    rows = rows[rows["name"].isin(rows["name"].unique()[:_MOST_LINES])]
    panels = list(rows.groupby([key for key in (*SETTING, "by") if key != but], sort=False))[:_MOST_PANELS]
    palette = dict(zip(sorted(rows["name"].unique()), sns.color_palette("colorblind"), strict=False))
    lines = -(-len(panels) // 2)
    figure = picture(title, 1.1 + 2.8 * lines, simulated=results.run.simulated)
    for place, (_, own) in enumerate(panels, 1):
        axes, first = figure.add_subplot(lines, min(len(panels), 2), place), next(own.itertuples())
        _points(axes, own, first.metric, palette)
        heading = ", ".join(dict.fromkeys(filter(None, [first.target, first.inputs, names.varying(rows, first, but)])))
        axes.set(title=heading, xlabel=f"{label or first.by} (people)", ylabel=first.metric.upper())
    handles = {h.get_label(): h for axes in figure.axes for h in axes.get_legend_handles_labels()[0]}
    figure.legend(handles=handles.values(), loc="outside lower center", ncols=min(len(handles), 4), frameon=False)
    return figure


def _points(axes: Axes, rows: pd.DataFrame, metric: str, palette: dict[str, tuple[float, ...]]) -> None:
    people = rows.groupby("group", sort=False)["n_participants"].max()
    for place, (name, own) in enumerate(systems := rows.groupby("name")):
        x = people.index.get_indexer(own["group"]) + 0.5 * (place - (len(systems) - 1) / 2) / len(systems)
        margins = (own[metric] - own[f"{metric}_low"], own[f"{metric}_high"] - own[metric])
        axes.errorbar(x, own[metric], np.clip(margins, 0, None), fmt="o", color=palette[str(name)], label=name)
    axes.set_xticks(range(len(people)), [f"{group}\n({count:,})" for group, count in people.items()])
    axes.set_xlim(-0.5, len(people) - 0.5)
    axes.grid(False, axis="x")


def _values(cases: Cases) -> dict[str, pd.Series]:
    people = np.unique(cases.person)
    daily = {name: pd.Series(values[people].ravel()) for name, values in cases.sensors.daily.items()}
    return {"the label": cases.table["label"]} | daily
