"""Figures of one setting's scores. ``setting`` is its position in the run's grid."""

import textwrap

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from balmslab.benchmark import names
from balmslab.benchmark.figures.data import MOST_NAMED
from balmslab.benchmark.grid import CELL, CONTROLS, SETTING
from balmslab.benchmark.panels import MAE
from balmslab.benchmark.results import Scores
from balmslab.display import words
from balmslab.display.style import KINDS, ORACLE, Gallery, Picture, picture
from balmslab.stats.calibration import pit_histogram
from balmslab.stats.metrics import classes

_MOST_PANELS = 16
_COLUMNS = 4
FIGURES: Gallery = Gallery()


@FIGURES.add
def mae(results: Scores, setting: int = 0) -> Picture:
    """MAE, or AUROC for a binary target, and the paired lift, with their 95% intervals, for each sample set."""
    board = _board(results, setting)
    tables = [rows for _, rows in board.groupby("samples", sort=False)]
    figure = _picture(results, board, "Error and lift", 0.7 + 0.75 * len(tables) + 0.24 * len(board))
    ratios = [len(rows) + 1 for rows in tables]
    panels = figure.subplots(len(tables), 2, sharey="row", squeeze=False, height_ratios=ratios)
    for (left, right), rows in zip(panels, tables, strict=True):
        rival = rows.query("is_comparator").iloc[0]
        _dots(left, rows, metric := rival["metric"])
        _dots(right, rows[rows["lift_against"] == rival["system"]], "lift")
        left.axvline(rival[metric], color="0.3", linestyle="--", linewidth=1)
        right.axvline(0, color="0.3", linestyle="--", linewidth=1)
        oracle = metric == MAE and pd.notna(rival["mae_best"])
        if oracle:
            left.axvline(rival["mae_best"], color=ORACLE, linestyle=":", linewidth=2)
        label = f"{metric.upper()} on {rival['n']:,} cases ({'lower' if metric == MAE else 'higher'} is better)"
        left.set(xlabel=f"{label}\ndotted: the oracle" if oracle else label)
        right.set(xlabel=f"lift over {rival['system']} (higher is better)")
    return figure


@FIGURES.add
def per_participant(results: Scores, setting: int = 0) -> Picture:
    """Each system's MAE for each person, on all the cases that it ran on."""
    board = _board(results, setting).drop_duplicates("name").query("variant == ''")
    errors = _cases(results, board).assign(error=lambda rows: (rows["label"] - rows["prediction"]).abs())
    table = errors.pivot_table("error", "name", "participant").reindex(board["name"])
    figure = _picture(results, board, "Error for each participant", 1.7 + 0.27 * len(table))
    axes, few = figure.subplots(), table.shape[1] <= 20
    options = {"annot": few, "fmt": ".2f" if table.max(axis=None) < 10 else ".0f", "annot_kws": {"size": 8}}
    options |= {"xticklabels": table.shape[1] <= MOST_NAMED, "yticklabels": True, "cbar_kws": {"label": "MAE"}}
    sns.heatmap(table, ax=axes, cmap="rocket_r", vmin=0, **options)
    axes.set(xlabel="participant", ylabel="")
    axes.tick_params(axis="y", rotation=0)
    axes.grid(False)
    return figure


@FIGURES.add
def predicted_against_true(results: Scores, setting: int = 0) -> Picture:
    """Counts of predicted by true label, without failed predictions. A single row is a collapsed system."""
    board = _board(results, setting).drop_duplicates("name").query("variant == '' and system != 'mean'")
    board = board.sort_values("backbone", ascending=False, kind="stable").head(_MOST_PANELS)
    answered, scale = _cases(results, board).query("not failed"), results.run.scales[board["target"].iloc[0]]
    levels = np.unique(classes(scale.points, scale))
    ticks = [f"{level:g}{'+' if len(levels) < scale.size else ''}" for level in levels]
    rows = -(-len(board) // _COLUMNS)
    figure = _picture(results, board, "Predicted against true labels", 0.9 + 2.2 * rows)
    for position, name in enumerate(board["name"], 1):
        own, axes = answered[answered["name"] == name], figure.add_subplot(rows, _COLUMNS, position)
        counts = pd.crosstab(*(classes(own[column].to_numpy(), scale) for column in ("prediction", "label")))
        counts = counts.reindex(index=levels, columns=levels, fill_value=0).astype(int)
        text = counts.astype(str).replace("0", "") if len(levels) <= 7 else False
        options = {"annot": text, "fmt": "", "annot_kws": {"size": 8}, "xticklabels": ticks, "yticklabels": ticks}
        sns.heatmap(counts, ax=axes, cmap="Blues", vmin=0, vmax=max(counts.max(axis=None), 1), cbar=False, **options)
        axes.set(title=textwrap.fill(name, 24), xlabel="true", ylabel="predicted" if position % _COLUMNS == 1 else "")
        axes.invert_yaxis()
    return figure


@FIGURES.add
def calibration(results: Scores, setting: int = 0) -> Picture | None:
    """For systems that give a distribution: where the labels fell in it. None if there is no such system."""
    board = _board(results, setting).drop_duplicates("name").dropna(subset="rps")
    if board.empty:
        return None
    figure, cases = _picture(results, board, "Calibration, where level bars are best", 3.4), _cases(results, board)
    (panels,) = figure.subplots(1, len(board), sharey=True, squeeze=False)
    for axes, row in zip(panels, board.itertuples(), strict=True):
        own = cases[cases["name"] == row.name]
        shares = pit_histogram(own["pit_low"], own["pit_high"])
        sns.histplot(
            x=np.arange(0.05, 1, 0.1), weights=shares, bins=10, binrange=(0, 1), color=KINDS["baseline"], ax=axes
        )
        axes.axhline(0.1, color="0.3", linestyle="--", linewidth=1)
        scores = f"ranked probability score {words.number(row.rps)}\n80% intervals hold {row.coverage_80:.0%} of labels"
        axes.set(title=f"{row.name}\n{scores}", xlabel="the label's quantile in the forecast", ylabel="share of cases")
    return figure


def _dots(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    """A dot and an interval a row, coloured by whether it is an agent, a baseline or a control."""
    kind = np.select([rows["variant"].isin(CONTROLS), rows["backbone"] != ""], ["control", "agent"], "baseline")
    sns.scatterplot(rows, x=column, y="name", hue=kind, palette=KINDS, legend=False, s=45, zorder=3, ax=axes)
    axes.hlines(rows["name"], rows[f"{column}_low"], rows[f"{column}_high"], colors=[KINDS[each] for each in kind])
    axes.set(ylabel="")


def _board(results: Scores, setting: int) -> pd.DataFrame:
    board = results.leaderboard.assign(name=names.systems(results.leaderboard))
    board["name"] += np.where(board["verdict"] == "unranked", " [unranked]", "")
    return board[board.groupby(SETTING, sort=False).ngroup() == setting]


def _cases(results: Scores, board: pd.DataFrame) -> pd.DataFrame:
    columns, found = ["participant", "label", "prediction", "failed", "pit_low", "pit_high"], results.rows_of_cells
    keys = board[CELL].itertuples(index=False, name=None)
    named = zip(keys, board["name"], strict=True)
    return pd.concat(results.predictions[columns].iloc[found[key]].assign(name=name) for key, name in named)


def _picture(results: Scores, board: pd.DataFrame, title: str, height: float) -> Picture:
    figure = picture(f"{title}: {board['target'].iloc[0]}", height, simulated=results.run.simulated)
    figure.supxlabel(names.setting(board.iloc[0]), x=0.01, ha="left", size="small", color="0.35")
    return figure
