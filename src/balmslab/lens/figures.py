"""The figures of ``LensResults``."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.ticker import NullFormatter

from balmslab.display.style import KINDS, Picture, legend_below, picture, themed
from balmslab.lens.pairs import Pair
from balmslab.lens.rivals import draw


@themed()
def losses(training: pd.DataFrame, first_stage: int, simulated: bool) -> Picture:
    """A panel for each trained system. The encoder's own step is left out, since its loss is of another kind."""
    figure, kinds = picture("Training", 3.2, simulated=simulated), ["alignment", "item", "narrative"]
    systems = training[training["step"] > 0].groupby("system", sort=False)
    panels = figure.subplots(1, systems.ngroups, sharey=True, squeeze=False)[0]
    for axes, (system, own) in zip(panels, systems, strict=True):
        sns.scatterplot(own, x="step", y="loss", hue="kind", hue_order=kinds, s=14, linewidth=0, ax=axes)
        if "validation_loss" in own:
            axes.plot("step", "validation_loss", "kx", data=own, label="narrative, validation people")
        axes.axvline(first_stage + 0.5, color="0.5", linestyle=":", label="stage 2 begins")
        axes.set(yscale="log", ylabel="loss a token", title=system)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.legend()
    legend_below(figure)
    return figure


@themed()
def alignment(scores: pd.DataFrame, kinds: Sequence[str], simulated: bool) -> Picture:
    """``kinds`` says of each row whether it is the agent, a control or a baseline."""
    figure = picture("Severity alignment", 3.0, simulated=simulated)
    colours, places = [KINDS[kind] for kind in kinds], np.arange(len(scores))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, column, label in zip(panels, ["severity_alignment", "gain"], ["its own", "LENS's gain"], strict=True):
        axes.scatter(scores[column], places, c=colours, zorder=3)
        axes.hlines(places, scores[f"{column}_low"], scores[f"{column}_high"], colors=colours)
        axes.set_xlabel(f"{label}, with 95% interval")
    labels = scores["system"].str.replace("_", " ")
    panels[0].set(xlim=(-0.02, 1.02), yticks=places, yticklabels=labels, ylim=(len(scores) - 0.5, -0.5))
    panels[1].axvline(0, color="0.3", linewidth=1)
    return figure


@themed()
def case(pair: Pair, told: Mapping[str, str], simulated: bool) -> Picture:
    """The streams of a pair, beside texts under their titles."""
    rows = max(len(pair.prompt.streams), 1)
    figure = picture(f"Case {pair.case}", max(1.35 * len(told), 0.6 + 1.4 * rows), simulated=simulated)
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[3, 2])[0]
    for place, stream in enumerate(pair.prompt.streams, 1):
        draw(left.add_subplot(rows, 1, place), stream)
    for axes, (title, text) in zip(right.subplots(len(told)), told.items(), strict=True):
        axes.set_title(title, loc="left", fontweight="bold")
        axes.text(0, 0.95, textwrap.fill(text, 38, max_lines=6), va="top", in_layout=False, parse_math=False)
        axes.set_axis_off()
    return figure
