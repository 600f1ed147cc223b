"""How far a judge can be trusted after a test on planted faults. The thresholds are balmslab's convention."""

from dataclasses import dataclass
from typing import Literal

Standing = Literal["unreliable", "untested", "rough", "good"]
MOST_UNSCORED = 0.2
_FEWEST_CASES = 5
_ROUGH, _GOOD = 0.3, 0.75


@dataclass(frozen=True)
class Trust:
    """``construct`` is empty where the standing is of the judge as a whole."""

    judge: str
    standing: Standing
    sentence: str
    construct: str = ""


def standing(margin: float, cases: int, p: float) -> Standing:
    """``margin`` is the share of faults noticed less the share of false alarms, and ``p`` its p-value."""
    if margin < _ROUGH:
        return "unreliable"
    if cases < _FEWEST_CASES or p > 0.05:
        return "untested"
    return "rough" if margin < _GOOD else "good"
