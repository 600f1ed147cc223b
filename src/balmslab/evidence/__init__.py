"""Typed computations on a window of daily values. Agents' tools, the claim checker and the probes all call these.

Days are numbered from 1, the oldest. Missing days are skipped, and what cannot be computed is ``None``.
"""
# ruff: noqa: F401 (the imports are the package's interface)

from balmslab.evidence.clock import CLOCK, mean_time, nearest_turn, unwrapped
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
from balmslab.evidence.intraday import total_by, value_at
from balmslab.evidence.summaries import (
    Extreme,
    days_where,
    gaps,
    longest,
    mean,
    mean_length,
    median,
    missing_days,
    modes,
    nearest_days,
    peak,
    quartiles,
    readings,
    runs,
    standard_deviation,
    streak,
    total,
    trough,
    value_on,
    width,
)
from balmslab.evidence.window import Days, Series, Window
