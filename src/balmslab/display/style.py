"""The look that all figures share."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_PALETTE = sns.color_palette("colorblind")
KINDS = {"agent": _PALETTE[3], "baseline": _PALETTE[0], "control": _PALETTE[7]}
ORACLE = _PALETTE[2]
WIDTH = 9.0
_Arguments = ParamSpec("_Arguments")
_Drawn = TypeVar("_Drawn")


class Picture(Figure):
    """A figure that a notebook can show with no pyplot, and so no global state."""

    def _repr_png_(self) -> bytes:
        return self.png()

    def png(self) -> bytes:
        return png(self)


class Gallery(dict[str, Callable[..., Any]]):
    """A feature's figures of a run. Each is a function of its results, and returns None if there is nothing to show."""

    def add(self, draw: Callable[_Arguments, _Drawn]) -> Callable[_Arguments, _Drawn]:
        """Decorates a figure's function, and so puts the figure in the report."""
        self[draw.__name__] = themed()(draw)
        return self[draw.__name__]

    def draw(self, *arguments: Any, suffix: str = "") -> dict[str, bytes]:
        drawn = {name + suffix: draw(*arguments) for name, draw in self.items()}
        return {name: png(figure) for name, figure in drawn.items() if figure is not None}


def png(figure: Any) -> bytes:
    return saved(figure, "png")


def saved(figure: Any, kind: str) -> bytes:
    """The png, svg or pdf of a figure, or of the one that axes or a seaborn grid are part of. It holds no date."""
    buffer, undated = io.BytesIO(), {"png": "Software", "svg": "Date", "pdf": "CreationDate"}[kind]
    with themed(), mpl.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "balmslab"}):  # journals refuse Type 3 fonts
        figure.figure.savefig(buffer, format=kind, dpi=100, metadata={undated: None})
    return buffer.getvalue()


@contextmanager
def themed() -> Iterator[None]:
    # With mathtext on, a name with dollar signs in it would be typeset, or raise.
    theme: Any = {**sns.axes_style("whitegrid"), **sns.plotting_context("paper", 1.1), "text.parse_math": False}
    with mpl.rc_context(theme):
        yield


def picture(title: str, height: float, *, simulated: bool) -> Picture:
    """An empty figure. One of simulated data says so in its title, wherever the file ends up."""
    figure = Picture(figsize=(WIDTH, height), layout="constrained")
    figure.suptitle(f"{title} (simulated data)" if simulated else title, x=0.01, ha="left", fontweight="bold")
    return figure


def dodged_dots(
    axes: Axes, rows: pd.DataFrame, x: str, *, y: str, hue: str, palette: dict[str, Any] | None = None
) -> None:
    """A dot with its interval (``x``_low to ``x``_high) for each ``hue``, side by side on each line ``y``."""
    groups, lines = list(rows[hue].unique()), list(rows[y].unique())
    group = rows[hue].astype(object)
    offset = (group.map(groups.index) - (len(groups) - 1) / 2) * 0.6 / len(groups)
    height = rows[y].map(lines.index).astype(float) + offset
    palette = palette or dict(zip(groups, sns.color_palette("colorblind", len(groups)), strict=True))
    sns.scatterplot(x=rows[x], y=height, hue=group, palette=palette, s=45, zorder=3, ax=axes)
    axes.hlines(height, rows[f"{x}_low"], rows[f"{x}_high"], colors=[palette[each] for each in group])
    axes.set(ylabel="", yticks=range(len(lines)), yticklabels=lines, ylim=(len(lines) - 0.5, -0.5))


def legend_below(figure: Figure) -> None:
    """Move the first panel's legend to where it hides nothing, and drop those of the others."""
    for axes in figure.axes[1:]:
        if repeated := axes.get_legend():
            repeated.remove()
    legend = figure.axes[0].get_legend()
    if legend:
        labels = [text.get_text() for text in legend.get_texts()]
        columns = 2 if max(map(len, labels)) > 30 else 3
        figure.legend(
            filter(None, legend.legend_handles), labels, loc="outside lower center", ncols=columns, frameon=False
        )
        legend.remove()
