"""How a figure is written in a prompt."""

import math


def number(value: float) -> str:
    """Three significant digits, or the whole number if that has more."""
    if math.isnan(value):
        return "NaN"
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
