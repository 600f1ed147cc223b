"""Figures of a study of support replies. Each returns None where there is nothing for it to show."""

import pandas as pd
import seaborn as sns
from matplotlib.ticker import MaxNLocator

from balmslab.display.style import KINDS, ORACLE, Gallery, Picture, dodged_dots, legend_below, picture
from balmslab.support.planted import OUTCOMES
from balmslab.support.questions import FLAWS
from balmslab.support.results import Results

_COLOURS = dict(zip(OUTCOMES, [ORACLE, "0.75", KINDS["agent"], "0.2"], strict=True))
FIGURES: Gallery = Gallery()


@FIGURES.add
def judge_test(results: Results) -> Picture | None:
    """For each judge and rubric, how the plainly bad replies scored beside the sound ones."""
    rows = _viewed(results, results.planted)
    if rows.empty:
        return None
    views = list(rows["view"].unique())
    figure = _picture(results, "Does the judge score a plainly bad reply lower?", 1.9 + 0.3 * len(views))
    panels = figure.subplots(1, rows["construct"].nunique(), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (construct, own) in zip(panels, rows.groupby("construct", sort=False), strict=True):
        counts = own.set_index("view")[OUTCOMES].reindex(views[::-1], fill_value=0)
        counts.plot.barh(stacked=True, color=_COLOURS, width=0.7, legend=axes is panels[0], ax=axes)
        axes.set(title=f"{construct}:\n{FLAWS[construct]} replies", xlabel="planted questions", ylabel="")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(False, axis="y")
    legend_below(figure)
    return figure


@FIGURES.add
def merits(results: Results) -> Picture | None:
    """Each writer's merit with its 95% interval, for each construct, judge and rubric."""
    rows = _viewed(results, results.leaderboard)
    if rows["merit"].isna().all():
        return None
    rows, line = rows.assign(writer=rows["system"].map(results.short)), 0.2 + 0.07 * rows["system"].nunique()
    views = rows.groupby("construct", sort=False)["view"].nunique()
    figure = _picture(results, "Merit of each writer", 1.3 + 0.35 * len(views) + line * views.sum())
    panels = figure.subplots(len(views), sharex=True, squeeze=False, height_ratios=views)[:, 0]
    for axes, (construct, own) in zip(panels, rows.groupby("construct", sort=False), strict=True):
        dodged_dots(axes, own, "merit", y="view", hue="writer")
        axes.set_title(construct, loc="left")
        axes.set(xlim=(-0.03, 1.03), xlabel="0 is the rubric's worst score and 1 its best; with 95% intervals")
    legend_below(figure)
    return figure


@FIGURES.add
def ranks(results: Results) -> Picture | None:
    """Each writer's rank in every view. Where a column changes within a construct, the choice of view matters."""
    rows = _viewed(results, results.leaderboard)
    if rows["system"].nunique() < 2 or rows["rank"].isna().all():
        return None
    rows = rows.assign(writer=rows["system"].map(results.short))
    views, writers = rows.groupby("construct", sort=False)["view"].nunique(), rows["writer"].unique()
    figure = _picture(results, "Rank of each writer, 1 being best", 1.2 + 0.35 * len(views) + 0.24 * views.sum())
    panels = figure.subplots(len(views), sharex=True, squeeze=False, height_ratios=views)[:, 0]
    for axes, (construct, own) in zip(panels, rows.groupby("construct", sort=False), strict=True):
        table = own.pivot(index="view", columns="writer", values="rank").reindex(own["view"].unique(), columns=writers)
        options = {"vmin": 1, "vmax": len(writers), "cbar": False, "linewidths": 1, "yticklabels": True}
        sns.heatmap(table, annot=True, fmt=".0f", cmap="crest_r", xticklabels=True, ax=axes, **options)
        axes.set_title(construct, loc="left")
        axes.set(xlabel="", ylabel="")
        axes.tick_params(axis="y", rotation=0)
        axes.tick_params(axis="x", labeltop=axes is panels[0], labelbottom=axes is panels[-1])
        axes.grid(False)
    return figure


def _viewed(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    views = zip(rows["judge"], rows["rubric"], strict=True)
    return rows.assign(view=[f"judge {results.short(judge)}, {rubric}" for judge, rubric in views])


def _picture(results: Results, title: str, height: float) -> Picture:
    return picture(f"{title} (model-written questions)" if results.study.example else title, height, simulated=False)
