"""What the terminal shows."""

from pathlib import Path
from types import SimpleNamespace

import pandas as pd

from balmslab.benchmark.results import summary
from balmslab.benchmark.stored import read_scores
from balmslab.display.tables import aligned
from balmslab.display.words import SIMULATED
from balmslab.report import overview
from balmslab.study import workspace


def finished(folder: Path) -> str:
    board = read_scores(folder / "leaderboard.csv")
    parts = [
        f"{title}\n{aligned(rows.reset_index(level='system'))}"
        for title, rows in summary(board).groupby("setting", sort=False)
    ]
    parts.append(overview.text(SimpleNamespace(standings=board)))
    ending = [SIMULATED] if board["simulated"].any() else []
    ending.append(f"Report: {workspace.shown(folder / 'report.html')}")
    return "\n" + "\n\n".join([*parts, "\n".join(ending)])


def estimate(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "This run has no agents: 0 calls and 0 tokens."
    priced = rows["usd"].notna()
    shown = rows.assign(usd=rows["usd"].map("{:,.2f}".format, na_action="ignore")).astype(object).fillna("")
    lines = [
        f"In all: {rows['calls'].sum():,} calls and about {rows['tokens'].sum():,} tokens, less what the journal holds."
    ]
    if "system" in rows:
        lines.append("Code agents are counted as using every step, and every repair as needed.")
    if priced.any():
        lines.append(f"At list prices that is about ${rows['usd'].sum():,.2f}. A reasoning model's thinking is extra.")
        if unpriced := rows.loc[~priced, "backbone"].unique().tolist():
            lines.append(f"It leaves out {', '.join(unpriced)}, for which no price is known.")
    return "\n".join([aligned(shown if priced.any() else shown.drop(columns="usd")), "", *lines])
