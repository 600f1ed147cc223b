"""Checking every rationale and trace of a run against its cases. No model is needed."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from typing import Any

import pandas as pd

from balmslab.agents.variants import shown
from balmslab.audit.seen import had_grounds, seen_by
from balmslab.audit.traces import TraceFault, trace_faults
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases
from balmslab.cases.setting import Setting
from balmslab.cases.system import Trace
from balmslab.claims import Finding, check
from balmslab.claims.planting import Place, plant
from balmslab.errors import UserError
from balmslab.evidence import Window
from balmslab.evidence.cases import window_of
from balmslab.progress import progress
from balmslab.study.context import Context

KEY = [*CELL, "case", "participant"]
PLANTED = 200  # faults for each cell, which gives its recall to within 0.07


def claims_stage(context: Context) -> Iterator[pd.DataFrame]:
    yield check_claims(context.run.cases, context.run.table("predictions"), context.params.seed)


def trace_faults_stage(context: Context) -> Iterator[pd.DataFrame]:
    yield find_trace_faults(context.run.cases, context.run.table("predictions"), context.params.seed)


def planted_faults_stage(context: Context) -> Iterator[pd.DataFrame]:
    yield plant_faults(context.run.cases, context.run.table("predictions"), context.params.seed)


def plant_faults(all_cases: list[Cases], predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One row for each fault planted in a cell's own rationales, with whether the checker ``caught`` it.

    Rationales share the faults equally. In a large cell they are drawn at random, until there are enough.
    """
    rows: list[dict[str, Any]] = []
    written = predictions[predictions["rationale"] != ""].sample(frac=1, random_state=seed % 2**32)
    for _, own in written.groupby(CELL, dropna=False):
        share, enough = math.ceil(PLANTED / len(own)), len(rows) + PLANTED
        for prediction, case, _ in revisit(all_cases, own, seed, "Planted faults"):
            text = prediction["rationale"]
            with suppress(UserError):  # a runaway text, which the checker refuses
                for place, caught in plant(text, window_of(case), most=share, seed=f"{seed}/{prediction['case']}"):
                    fault = vars(place) | {"text": text[place.start : place.end], "caught": caught}
                    rows.append(fault | {key: prediction[key] for key in KEY})
            if len(rows) >= enough and share == 1:
                break
    return pd.DataFrame(rows, columns=[*KEY, "text", *(field.name for field in fields(Place)), "caught"])


def check_claims(all_cases: list[Cases], predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One row a claim. A rationale is held to the window that its agent was shown, even if that was a control."""
    rows = []
    for prediction, case, trace in revisit(all_cases, predictions[predictions["rationale"] != ""], seed, "Claims"):
        text, window, seen = prediction["rationale"], window_of(case), seen_by(trace)
        for finding in findings_in(text, window):
            grounds = finding.verdict != "unverifiable" and had_grounds(finding, window, seen)
            # A setting's `channels` names a set, so the channels that a claim speaks of are its `about`.
            claim = finding.to_record() | {"about": list(finding.channels), "seen": grounds}
            rows.append(claim | {key: prediction[key] for key in KEY} | {"text": text[finding.start : finding.end]})
    found = [field.name for field in fields(Finding) if field.name != "channels"]
    return pd.DataFrame(rows, columns=[*KEY, "text", "about", *found, "seen"])


def findings_in(text: str, window: Window) -> list[Finding]:
    """A model's runaway text, which the checker refuses, counts as unchecked and does not stop the run."""
    try:
        return check(text, window)
    except UserError:
        return []


def find_trace_faults(all_cases: list[Cases], predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One row for each fault in a code agent's trace."""
    coded = predictions[predictions["trace"].str.contains('{"kind": "loop"', regex=False)]
    rows = [
        prediction | vars(fault)
        for prediction, case, trace in revisit(all_cases, coded, seed, "Traces")
        for fault in trace_faults(case, trace, prediction["rationale"])
    ]
    return pd.DataFrame(rows, columns=[*KEY, *(field.name for field in fields(TraceFault))])


def revisit(
    all_cases: list[Cases], predictions: pd.DataFrame, seed: int, label: str
) -> Iterator[tuple[dict[str, Any], Case, Trace]]:
    """Each prediction, with its case as the agent was shown it, and its trace."""
    by_setting = {cases.setting: cases for cases in all_cases}
    rows = {cases.setting: pd.Index(cases.table["case"]) for cases in all_cases}  # each target has its own cases
    for prediction in progress(predictions.to_dict("records"), label=label, unit="case"):
        setting = Setting(**{key: prediction[key] for key in SETTING})
        case = shown(by_setting[setting], rows[setting].get_loc(prediction["case"]), prediction["variant"], seed)
        trace = Trace(json.loads(prediction.pop("trace") or "[]"), prediction["ended"])
        yield prediction, case, trace
