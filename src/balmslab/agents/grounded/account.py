"""The prior in words: for the prompt, and for the rationale's account of what decided the score."""

from collections.abc import Sequence

from balmslab.agents.grounded.forecast import Distribution, band_names, percentages
from balmslab.baselines.personal import Driver
from balmslab.cases.case import Case

_NOTICEABLE = 0.01  # of the scale's range
_FEW_REPORTS = 5


def describe_prior(case: Case, prior: Distribution, drivers: Sequence[Driver]) -> str:
    chances = zip(band_names(case.scale), percentages(prior, case.scale), strict=True)
    text = f"A statistical model gives these chances: {', '.join(f'{p}% for {name}' for name, p in chances)}."
    moved = ", ".join(f"{_named(case, driver)} {driver.effect:+.1f}" for driver in _noticeable(case, drivers)[:3])
    return f"{text} It was moved by {moved}." if moved else text


def account(case: Case, prior: float, score: float, drivers: Sequence[Driver]) -> list[str]:
    """Sentences that code writes, so that the rationale names what really decided the score."""
    leading = _noticeable(case, drivers)
    if leading:
        dominant = 2 * abs(leading[0].effect) >= sum(abs(driver.effect) for driver in leading)
        basis = f"rests {'mostly on' if dominant else 'on several things, chiefly'} {_named(case, leading[0])}"
    else:
        basis = "found nothing that sets this day apart from what people in the study usually report"
    if score == prior:
        told = [f"The predicted score of {score:g} is that of a statistical model, which {basis}."]
    else:
        moved = f"the language model moved the predicted score to {score:g}"
        told = [f"A statistical model, which {basis}, predicted a score of {prior:g}, and {moved}."]
    return [*told, "The data are thin, so this estimate is uncertain."] if _is_sparse(case) else told


def _noticeable(case: Case, drivers: Sequence[Driver]) -> list[Driver]:
    return [driver for driver in drivers if abs(driver.effect) >= _NOTICEABLE * (case.scale.max - case.scale.min)]


def _named(case: Case, driver: Driver) -> str:
    if driver.kind == "channel":
        return f"the latest {case.channels[driver.name].long_name.lower()} readings"
    if driver.kind == "profile":
        return f"the person's {driver.name.replace('_', ' ')}"
    item = f"the {driver.name.replace('_', ' ')} answer of the same report"
    return {"history": "the person's own recent reports", "weekday": "the day of the week", "item": item}[driver.kind]


def _is_sparse(case: Case) -> bool:
    """Under half of the window's days have any reading, or a history track has only begun."""
    days = case.window.notna().any(axis=1)
    return bool(days.mean() < 0.5 or 0 < len(case.history.labels) < _FEW_REPORTS)
