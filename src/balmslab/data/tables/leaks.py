"""Whether a column follows the target more closely than a sensor would."""

import numpy as np
import pandas as pd

from balmslab.data.days import DAY

_SUSPICIOUS = 0.8  # as a share of the highest rank correlation that the ties allow


def suspicious_correlation(days: pd.DataFrame, labels: pd.DataFrame, share: float = _SUSPICIOUS) -> float | None:
    """The rank correlation of ``value`` with the same day's ``label``, if it is that high."""
    pairs = labels.iloc[:: len(labels) // 50_000 + 1].merge(days[[*DAY, "value"]].drop_duplicates(DAY), on=DAY)
    ranks = pairs[["value", "label"]].dropna().rank()
    if len(ranks) < 15 or (ranks.nunique() < 2).any():
        return None
    ours, theirs = ranks.to_numpy().T
    r = np.corrcoef(ours, theirs)[0, 1]
    ceiling = abs(np.corrcoef(np.sort(ours * np.sign(r or 1)), np.sort(theirs))[0, 1])
    return float(r) if abs(r) >= max(share * ceiling, 0.4) else None
