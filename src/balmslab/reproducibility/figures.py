"""Figures of runs compared and runs repeated. Each returns None where there is nothing to draw."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.ticker import PercentFormatter

from balmslab.display.style import KINDS, Gallery, Picture, picture
from balmslab.judges.feature import Judged
from balmslab.reproducibility.comparison import Comparison
from balmslab.reproducibility.observations import title
from balmslab.reproducibility.stability import stability

_COLOURS = sns.color_palette("colorblind")
_SOURCES = {"case": _COLOURS[7], "wording": _COLOURS[0], "replicate": _COLOURS[1], "judge": _COLOURS[2]}
FIGURES: Gallery = Gallery()


def differences(comparison: Comparison, metric: str | None = None) -> Picture | None:
    """Each system's difference and the share of its answers that flipped, by default on the first metric."""
    metric = metric or next(iter(comparison.differences["metric"]), "")
    rows = comparison.differences[comparison.differences["metric"] == metric]
    if rows.empty:
        return None
    figure = picture("Run B against run A", 1.3 + 0.3 * len(rows), simulated=comparison.simulated)
    gaps, flips = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    lines, colours = np.arange(len(rows)), [KINDS["agent" if model else "baseline"] for model in rows["backbone"]]
    labels = rows["name"] + (", by " + rows["judge"] if rows["judge"].nunique() > 1 else "")
    gaps.axvline(0, color="0.3", linewidth=0.8)
    gaps.hlines(lines, rows["difference_low"], rows["difference_high"], colors=colours)
    gaps.scatter(rows["difference"], lines, c=colours, s=45, zorder=3)
    measure = f"{title(metric)} in B less that in A, with its 95% interval"
    gaps.set(xlabel=measure, yticks=lines, yticklabels=labels, ylim=(len(rows) - 0.5, -0.5))
    flips.bar_label(flips.barh(lines, rows["flipped"], 0.6, color=colours), fmt="{:.0%}", padding=3)
    flips.set(xlabel="answers that flipped", xlim=(0, 1.15), xticks=[0, 0.5, 1])
    flips.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


@FIGURES.add
def variance(results: Judged) -> Picture | None:
    """The shares of the variance that cases, wordings, replicates and judges explain."""
    rows = stability(results).sources.dropna(subset="share")
    if rows.empty:
        return None
    table = rows.pivot_table("share", rows["name"] + ": " + rows["metric"].map(title), "source", sort=False).fillna(0)
    figure = picture("What one case's score depends on", 1.5 + 0.35 * len(table), simulated=results.run.simulated)
    axes, start = figure.subplots(), np.zeros(len(table))
    for source in (source for source in _SOURCES if source in table):
        bars = axes.barh(table.index, table[source], 0.7, left=start, color=_SOURCES[source], label=source)
        labels = [f"{share:.0%}" if share >= 0.05 else "" for share in table[source]]
        axes.bar_label(bars, labels, label_type="center", color="white", fontweight="bold")
        start += table[source].to_numpy()
    axes.set(xlabel="share of the variance", xlim=(0, 1), ylim=(len(table) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(visible=False)
    figure.legend(loc="outside lower center", ncols=len(_SOURCES), frameon=False)
    return figure


@FIGURES.add
def repeats(results: Judged) -> Picture | None:
    """The MAE of each wording and replicate."""
    rows = stability(results).repeats.sort_values(["name", "variant", "replicate"])
    if rows.empty:
        return None
    wording = rows["variant"].replace("", "plain").str.replace("_", " ")
    line, labels = pd.factorize(rows["name"] + ": " + wording)
    figure = picture("The same agent, asked again", 1.6 + 0.35 * len(labels), simulated=results.run.simulated)
    axes, count = figure.subplots(), rows["replicate"].max() + 1
    height = line + (rows["replicate"] - (count - 1) / 2) * 0.5 / count  # so that equal scores do not hide each other
    hue = "replicate " + (rows["replicate"] + 1).astype(str)
    sns.scatterplot(x=rows["mae"], y=height, hue=hue, palette="colorblind", s=45, zorder=3, ax=axes)
    axes.vlines(rows["mae"] + rows["lift"], line - 0.5, line + 0.5, color="0.3", label="comparator")
    axes.set(xlabel="MAE", ylabel="", yticks=range(len(labels)), yticklabels=labels, ylim=(len(labels) - 0.5, -0.5))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    axes.legend().remove()
    return figure
