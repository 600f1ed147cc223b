"""What each system and track is, for a reader of the report or the methods who has not read the docs."""

from collections.abc import Iterator

import pandas as pd

_SYSTEMS = {
    "mean": "always answers the mean of the reports that it was fitted on",
    "median": "always answers the median of the reports that it was fitted on",
    "last": "repeats the person's previous report",
    "person_median": "answers the median of the person's earlier reports",
    "ridge": "is a ridge regression on all that the track shows",
    "arima": "forecasts from the person's earlier reports by ARIMA(1,0,1)",
    "arima_ml": "is ARIMA(1,0,1) on the person's earlier reports, fitted by maximum likelihood",
    "personal": "is a statistical model of the person's earlier reports and sensors",
    "boosting": "is an ensemble of gradient-boosted trees",
    "chronos": "is a pretrained forecaster of the person's earlier reports",
    "health_llm": "reads all the recent days in one prompt",
    "rag": "reads the latest day and the three days most like it",
    "raptor": "reads the latest day and the three records or summaries most like it",
    "phia": "analyses the days with pandas code, whose variables are lost between steps",
    "phia_repl": "analyses the days with pandas code, as in a notebook",
    "grounded": "reads a table and a statistical forecast, looks things up, and drops sentences that are found false",
    "lens": "is trained to read the series as embeddings",
}
_VARIANTS = {
    "no_sensors": "the same model with the sensors taken away",
    "no_model": "the agent with its language model taken away",
    "unblended": "the language model's own answer, before it is mixed with the statistical forecast",
    "other_person": "the agent given another person's sensors",
    "shuffled_days": "the agent given the days in another order",
    "dated_table": "the agent given a dated table in place of arrays",
    "sandbox_rules": "the agent told the rules by which its code runs",
    "paper_scale": "the agent told the scale as the BALMS paper states it",
}


def system(name: str) -> str:
    """The rest of a sentence that begins with its name."""
    return _SYSTEMS.get(name, "is this study's own")


def systems(board: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Each name that a leaderboard's rows are written with, and the rest of a sentence on it. Agents come first."""
    is_agent = (board["backbone"] != "").groupby(board["system"], sort=False).any()
    for name, agent in is_agent.sort_values(ascending=False, kind="stable").items():
        yield str(name), f"({'an agent' if agent else 'a baseline'}) {system(str(name))}"
    if board["cot"].any():
        yield "CoT", "is chain of thought: the agent writes an explanation, its rationale, before it answers"
    for variant in board["variant"].unique():
        if variant in _VARIANTS:
            yield f"({variant.replace('_', ' ')})", f"marks {_VARIANTS[variant]}"


def track(inputs: str) -> str:
    """What a system is shown on a track, such as ``sensors+history``."""
    shown = {"sensors": "the sensors", "history": "the person's earlier reports"}
    return " and ".join(shown.get(part, f"the same report's {part}") for part in inputs.split("+"))
