"""Telling the user of columns that follow the target more closely than a sensor would."""

import numpy as np
import pandas as pd

from balmslab.data.channels import VOCABULARY
from balmslab.data.days import DAY
from balmslab.data.source import advice
from balmslab.data.tables.ledger import Ledger
from balmslab.data.tables.roles import UNDECLARED

# As shares of the highest rank correlation that the ties allow.
_WARNED_OF, _NOT_OFFERED = 0.8, 0.6


def warn_of_leaks(ledger: Ledger, daily: pd.DataFrame, labels: pd.DataFrame) -> None:
    for channel in daily.select_dtypes("number"):
        if r := _correlation(daily[DAY].assign(value=daily[channel]), labels, _WARNED_OF):
            why = (
                f"its rank correlation with {ledger.source.target} is {r:+.2f}, more than a sensor usually has. "
                "If it is a self-report, or computed from one, put it in `ignore`"
            )
            ledger.notes.add("warning", f"channel {channel}", why)


def offer_undeclared(ledger: Ledger, labels: pd.DataFrame) -> None:
    """Note the line that declares the columns which were left out, but for those that seem made from the answers."""
    undeclared = (each.measure for each in ledger.decided("left out") if each.why == UNDECLARED)
    offered = {
        m.heading: None for m in undeclared if not _correlation(m.keys.assign(value=m.numbers), labels, _NOT_OFFERED)
    }
    used = {e.name if e.name in VOCABULARY else e.column: None for e in ledger.entries if e.role == "sensor"}
    line = advice("sensors", list(used | offered))
    why = f"not recognised, and beside a self-report. Strike out any that is no sensor, and paste {line}"
    ledger.notes.add("warning", "columns left out", why, len(offered))


def _correlation(days: pd.DataFrame, labels: pd.DataFrame, share: float) -> float | None:
    """The rank correlation of ``value`` with the same day's ``label``, if it reaches that share of its ceiling."""
    pairs = labels.iloc[:: len(labels) // 50_000 + 1].merge(days[[*DAY, "value"]].drop_duplicates(DAY), on=DAY)
    ranks = pairs[["value", "label"]].dropna().rank()
    if len(ranks) < 15 or (ranks.nunique() < 2).any():
        return None
    ours, theirs = ranks.to_numpy().T
    r = np.corrcoef(ours, theirs)[0, 1]
    ceiling = abs(np.corrcoef(np.sort(ours * np.sign(r or 1)), np.sort(theirs))[0, 1])
    return float(r) if abs(r) >= max(share * ceiling, 0.4) else None
