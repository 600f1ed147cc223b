"""Figures of raters against a reference rater."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd
import seaborn as sns

from balmslab.display.style import Picture, dodged_dots, legend_below, picture, themed

_LABELS = {"icc_consistency": "ICC(C,1)", "icc_agreement": "ICC(A,1)", "alpha": "Krippendorff's alpha", "bias": "bias"}
_COLUMNS = 4
_MOST_PANELS = 24


@themed()
def statistics(table: pd.DataFrame, title: str, *, simulated: bool) -> Picture:
    """Each statistic with its 95% interval, for each metric and rater."""
    line = 0.2 + 0.08 * table["rater"].nunique()
    figure = picture(title, 1.6 + line * table["metric"].nunique(), simulated=simulated)
    panels = figure.subplots(1, len(_LABELS), sharey=True)
    for axes, (name, label) in zip(panels, _LABELS.items(), strict=True):
        dodged_dots(axes, table, name, y="metric", hue="rater")
        axes.axvline(0, color="0.3", linestyle="--", linewidth=1)
        axes.set(xlabel=label)
        if name != "bias":
            axes.set(xlim=(max(min(axes.get_xlim()[0], -0.05), -1.05), 1.05))
    legend_below(figure)
    return figure


@themed()
def scores(paired: Iterable[tuple[dict[str, Any], pd.DataFrame]], reference: str, *, simulated: bool) -> Picture | None:
    """Each rater's score against the reference's: a dot for each system, or the mean at each point of the scale."""
    rows = pd.concat([pairs.assign(rater=about["rater"], metric=about["metric"]) for about, pairs in paired])
    if rows.empty:
        return None
    by_system, metrics, raters = "item" not in rows, rows["metric"].unique()[:_MOST_PANELS], rows["rater"].unique()
    if not by_system:
        rows = rows.groupby(["rater", "metric", "reference"], as_index=False, sort=False)["score"].mean()
    title = f"{'Means of each system' if by_system else 'Mean scores'} against {reference}, dashed where equal"
    columns = min(len(metrics), _COLUMNS)
    lines = math.ceil(len(metrics) / columns)
    figure = picture(title, 1.0 + 2.3 * lines, simulated=simulated)
    for place, metric in enumerate(metrics):
        axes, own = figure.add_subplot(lines, columns, place + 1), rows[rows["metric"] == metric].reset_index()
        options = {"hue": "rater", "hue_order": raters, "palette": "colorblind", "legend": place == 0, "ax": axes}
        (sns.scatterplot if by_system else sns.lineplot)(own, x="reference", y="score", marker="o", **options)
        ends = [own[["reference", "score"]].min(axis=None), own[["reference", "score"]].max(axis=None)]
        axes.plot(ends, ends, color="0.3", linestyle="--", linewidth=1)
        axes.set(title=metric, xlabel="reference", ylabel="" if place % columns else "rater")
    legend_below(figure)
    return figure
