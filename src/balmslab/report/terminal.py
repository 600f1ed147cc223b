"""What the terminal shows."""

from pathlib import Path

import pandas as pd

from balmslab.benchmark.results import summary
from balmslab.benchmark.stored import read_scores
from balmslab.display.tables import aligned
from balmslab.display.words import SIMULATED
from balmslab.study import workspace


def finished(folder: Path) -> str:
    board = read_scores(folder / "leaderboard.csv")
    parts = [
        f"{title}\n{aligned(rows.reset_index(level='system'))}"
        for title, rows in summary(board).groupby("setting", sort=False)
    ]
    ending = [SIMULATED] if board["simulated"].any() else []
    ending.append(f"Report: {workspace.shown(folder / 'report.html')}")
    return "\n" + "\n\n".join([*parts, "\n".join(ending)])


def estimate(cells: pd.DataFrame) -> str:
    if cells.empty:
        return "This run has no agents: 0 calls and 0 tokens."
    caveat = (
        ""
        if "role" in cells
        else " Code agents are counted as using every step; judges, probes and repairs are not counted."
    )
    return (
        f"{aligned(cells)}\n\nIn all: {cells['calls'].sum():,} calls and about {cells['tokens'].sum():,} tokens, "
        f"less what the journal holds.{caveat}"
    )
