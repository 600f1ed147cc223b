"""The tables of a paper."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from balmslab.audit.results import readable
from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL
from balmslab.benchmark.subgroups import COLD_START
from balmslab.benchmark.verdicts import p_value
from balmslab.display import words
from balmslab.display.documents import Table
from balmslab.report.export.aggregates import Aggregates

Column = Callable[[Any], object]
_INTERVALS = "Brackets hold 95% intervals over participants, and p is corrected by Holm's method."
_LIFT = "Lift is how much better than the comparator a system scored, on the same cases."


def of_predictions(known: Aggregates) -> Iterator[Table]:
    """Those that the run has rows for."""
    simulated = "Simulated data. " if known.run.simulated else ""
    for make in (_scores, _sensors, _audit, _trace_faults, _judges, _comparisons, _subgroups):
        if (table := make(known)) and len(table.rows):
            yield Table(table.name, simulated + table.caption, table.rows, table.data)


def of_support(results: Any) -> Iterator[Table]:
    columns: dict[str, Column] = {
        "Writer": lambda row: results.short(row.system),
        "Questions": lambda row: f"{row.n:,}",
        "Merit": lambda row: words.interval(row, "merit"),
        "Rank": lambda row: "" if pd.isna(row.rank) else f"{row.rank:.0f}",
        "The judge's standing": lambda row: row.judge_standing,
    }
    caption = (
        "Each writer's merit, from the rubric's worst score (0) to its best (1), with 95% intervals over questions."
    )
    yield _table(
        "leaderboard",
        caption,
        results.leaderboard,
        columns,
        lambda row: f"{row.construct}, by {results.short(row.judge)} under {row.rubric}",
    )


def _scores(known: Aggregates) -> Table:
    board = known.leaderboard.assign(name=names.systems(known.leaderboard))
    caption = f"The score of each system. {_metrics(board)} {_LIFT} {_INTERVALS}"
    return _table("leaderboard", caption, board, _score_columns(board), _panel)


def _subgroups(known: Aggregates) -> Table:
    def heading(row: Any) -> str:
        return f"{_panel(row)}; {'earlier reports' if row.by == COLD_START else row.by}: {row.group}"

    groups = known.subgroups.assign(name=names.systems(known.subgroups))
    main = groups[groups["is_comparator"] | (groups["backbone"] != "") | groups["sensor_gain"].notna()]
    caption = f"The main systems in groups of cases. {_LIFT} {_INTERVALS}"
    shown = _table("subgroups", caption, main.drop_duplicates([*CELL, "by", "group"]), _score_columns(groups), heading)
    return Table(shown.name, shown.caption, shown.rows, known.subgroups)


def _sensors(known: Aggregates) -> Table:
    board = known.leaderboard.assign(name=names.systems(known.leaderboard))
    rows = board.drop_duplicates(CELL).dropna(subset="sensor_gain")
    columns: dict[str, Column] = {
        "System": lambda row: row.name,
        "Gain": lambda row: words.interval(row, "sensor_gain", signed=True),
        "p": lambda row: _p(row.sensor_gain_p_holm),
    }
    caption = f"What the sensors add: each baseline's gain over the same model without them. {_INTERVALS}"
    kept = [*CELL, "name", "metric", "n", "n_participants", *rows.filter(like="sensor_gain")]
    return _table("sensors", caption, rows[kept], columns, _panel)


def _audit(known: Aggregates) -> Table:
    board = known.leaderboard.assign(name=names.in_full(known.leaderboard))
    rows = board.drop_duplicates(CELL).dropna(subset="rationales")
    data = rows[[*CELL, "name"]].join(rows.loc[:, "rationales":"worded_rate"])
    text = pd.DataFrame(({"system": row.name} | readable(row) for row in data.itertuples()), [""] * len(data))
    caption = (
        "The claims in each agent's rationales, checked against the data by computation. Planted faults are true "
        "claims made false, to test the checker. Brackets hold 95% intervals over participants."
    )
    return Table("audit", caption, text.rename(columns=str.capitalize), data)


def _trace_faults(known: Aggregates) -> Table:
    rows = known.audit.trace_summary.rename_axis("System").reset_index()
    caption = "The share of each agent's cases that show a fault. F1 to F5 apply to agents that write code."
    return Table("trace_faults", caption, rows.set_axis([""] * len(rows)), rows)


def _judges(known: Aggregates) -> Table | None:
    if not known.judging:
        return None
    trust = {each.judge: f"{each.judge}. {each.sentence}" for each in known.judging.trust}
    columns: dict[str, Column] = {
        "System": lambda row: row.name,
        "Rationales": lambda row: f"{row.rationales:,}",
        "Unscored": lambda row: f"{row.unscored:,}",
        "Temporal accuracy": lambda row: words.interval(row, "macro_accuracy"),
    }
    caption = "Each judge's test on planted faults, and the share of temporal statements that it took to be right."
    return _table("judges", caption, known.judging.summary, columns, lambda row: trust[row.judge])


def _comparisons(known: Aggregates) -> Table:
    columns: dict[str, Column] = {
        "A": lambda row: row.a,
        "B": lambda row: row.b,
        "Cases": lambda row: f"{row.n:,}",
        "A less B": lambda row: words.interval(row, "difference", signed=True),
        "p": lambda row: _p(row.p_holm),
    }
    pairs = known.comparisons
    pairs = pairs[pairs["n_agents"] == pairs["n_agents"].max()]
    caption = f"Pairs of systems on the same cases, with the better as A. {_INTERVALS}"
    shown = _table("comparisons", caption, pairs, columns, lambda row: f"{names.setting(row)}; in {row.metric.upper()}")
    return Table(shown.name, shown.caption, shown.rows, known.comparisons)


def _score_columns(board: pd.DataFrame) -> dict[str, Column]:
    return {
        "System": lambda row: row.name,
        " or ".join(board["metric"].str.upper().unique()): lambda row: words.interval(row, row.metric),
        "Lift": names.lift,
        "p": lambda row: _p(row.lift_p_holm),
        "Verdict": names.verdict,
        "Failed": lambda row: f"{row.n_failed:,}",
    }


def _metrics(board: pd.DataFrame) -> str:
    meanings = {"mae": "MAE is the mean absolute error.", "auroc": "A binary target is scored by AUROC."}
    return " ".join(meanings[metric] for metric in board["metric"].unique())


def _panel(row: Any) -> str:
    return f"{names.setting(row)}; {row.n:,} cases of {row.n_participants:,} people"


def _p(p: float) -> str:
    return "" if pd.isna(p) else p_value(p).removeprefix("p ").removeprefix("= ")


def _table(name: str, caption: str, data: pd.DataFrame, columns: Mapping[str, Column], heading: Column) -> Table:
    rows = list(data.itertuples())
    text = {title: [str(cell(row)) for row in rows] for title, cell in columns.items()}
    return Table(name, caption, pd.DataFrame(text, [heading(row) for row in rows]), data)
