"""Figures that compare the first target's settings and variants. Each is None for a run that does not vary them."""

import pandas as pd
import seaborn as sns
from matplotlib.ticker import PercentFormatter

from balmslab.agents.variants import SENSOR_CONTROLS
from balmslab.benchmark import names
from balmslab.benchmark.results import Scores
from balmslab.display.style import Gallery, Picture, dodged_dots, legend_below, picture

FIGURES: Gallery = Gallery()


@FIGURES.add
def lookback(results: Scores) -> Picture | None:
    """MAE, tokens and latency against the length of the window."""
    rows = _on_shared_cases(results, varying="lookback").query("variant == ''")
    if rows["lookback"].nunique() < 2:
        return None
    agents = rows.query("backbone != ''")
    metric = rows["metric"].iloc[0]
    measures = {metric: metric.upper()} | (
        {"tokens": "tokens a case", "seconds": "seconds a case"} if len(agents) else {}
    )
    figure = picture("The length of the window", 3.8, simulated=results.run.simulated)
    palette = dict(zip(rows["name"].unique(), sns.color_palette("husl", rows["name"].nunique()), strict=True))
    for axes, (measure, label) in zip(
        figure.subplots(1, len(measures), squeeze=False)[0], measures.items(), strict=True
    ):
        shown = rows if measure == metric else agents
        sns.lineplot(
            shown, x="lookback", y=measure, hue="name", palette=palette, marker="o", legend=shown is rows, ax=axes
        )
        axes.set(xlabel="days in the window", ylabel=label, xticks=rows["lookback"].unique())
        axes.set_ylim(bottom=None if measure == metric else 0)
    legend_below(figure)
    return figure


@FIGURES.add
def sensor_sets(results: Scores) -> Picture | None:
    """MAE with each set of channels."""
    rows = _on_shared_cases(results, varying="channels").query("variant == ''")
    if rows["channels"].nunique() < 2:
        return None
    figure = picture("Sets of sensors", 1.6 + 0.2 * len(rows), simulated=results.run.simulated)
    axes = figure.subplots()
    dodged_dots(axes, rows, metric := rows["metric"].iloc[0], y="name", hue="channels")
    axes.set(xlabel=f"{metric.upper()}, with its 95% interval")
    legend_below(figure)
    return figure


@FIGURES.add
def reliance(results: Scores) -> Picture | None:
    """How many of an agent's answers change when its sensors are another person's, or its days are shuffled."""
    rows = _on_shared_cases(results)
    rows = rows[rows["variant"].isin(SENSOR_CONTROLS)].dropna(subset="changed_rate")
    if rows.empty:
        return None
    figure = picture("Reliance on the sensors", 1.7 + 0.25 * len(rows), simulated=results.run.simulated)
    axes, controls = figure.subplots(), rows["variant"].str.replace("_", " ")
    sns.barplot(rows, x="changed_rate", y="name", hue=controls, palette="colorblind", ax=axes)
    for bars in axes.containers:
        axes.bar_label(bars, fmt="{:.0%}", padding=3)  # type: ignore[arg-type]
    axes.set(xlabel="answers that changed (none: the agent does not read the sensors)", ylabel="", xlim=(0, 1.08))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend_below(figure)
    return figure


def _on_shared_cases(results: Scores, varying: str = "") -> pd.DataFrame:
    """The agents and the baselines that matter beside them, named along with any other setting that varies."""
    board = results.leaderboard.query("target == @results.run.target")
    board = board[board["samples"] == ("limited" if "limited" in set(board["samples"]) else "all")]
    board = board[(board["backbone"] != "") | board["is_comparator"] | board["sensor_gain"].notna()]
    return board.assign(name=names.in_full(board.assign(variant=""), but=varying))
