"""Typed computations on a window of daily values. Agents' tools, the claim checker and the probes all call these.

Days are numbered from 1, the oldest. Missing days are skipped, and what cannot be computed is ``None``.
"""

from balmslab.evidence.dynamics import (
    Change,
    Lag,
    Shift,
    Trend,
    change,
    correlation,
    deviation,
    lag,
    largest_move,
    shift,
    trend,
)
from balmslab.evidence.runs import gaps, longest, missing_days, runs, streak
from balmslab.evidence.summaries import (
    Extreme,
    days_where,
    mean,
    median,
    peak,
    readings,
    standard_deviation,
    total,
    trough,
    value_on,
)
from balmslab.evidence.window import Days, Series, Window

__all__ = [
    "Change",
    "Days",
    "Extreme",
    "Lag",
    "Series",
    "Shift",
    "Trend",
    "Window",
    "change",
    "correlation",
    "days_where",
    "deviation",
    "gaps",
    "lag",
    "largest_move",
    "longest",
    "mean",
    "median",
    "missing_days",
    "peak",
    "readings",
    "runs",
    "shift",
    "standard_deviation",
    "streak",
    "total",
    "trend",
    "trough",
    "value_on",
]
