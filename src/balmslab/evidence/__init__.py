"""Typed computations on a window of daily values. Agents' tools, the claim checker and the probes all call these.

Days are numbered from 1, the oldest. Missing days are skipped, and what cannot be computed is ``None``.
"""
# ruff: noqa: F401 (the imports are the package's interface)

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
from balmslab.evidence.summaries import (
    Extreme,
    days_where,
    gaps,
    longest,
    mean,
    median,
    missing_days,
    peak,
    readings,
    runs,
    standard_deviation,
    streak,
    total,
    trough,
    value_on,
)
from balmslab.evidence.window import Days, Series, Window
