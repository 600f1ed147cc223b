"""The audit in figures: for each system, how much it claims and how much of that is false."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from balmslab.audit.checking import check_claims, find_trace_faults
from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL
from balmslab.benchmark.results import Scores
from balmslab.claims import FAULTS, Finding, unchecked_share
from balmslab.display import words
from balmslab.stats.intervals import Estimate, jackknife

TRACE_FAULTS = {
    "F1": "silent code",
    "F2": "lost variable",
    "F3": "uncomputed figures",
    "F4": "invented threshold",
    "F5": "slots as days",
    "collapse": "mode collapse",
}
_DRAFTS = ["drafted", "false_before", "false_after", "worded", "sentences"]
_ONE = [*CELL, "case"]


class Audit:
    """Summaries of a run's claims and trace faults.

    A claim is *checked* if it was confirmed or refuted. Fault rates are per checked claim, so they are shown beside how
    many claims there were and how much text went unchecked: a rationale that claims nothing has no faults either.
    """

    def __init__(
        self, predictions: pd.DataFrame, claims: pd.DataFrame, faults: pd.DataFrame, board: pd.DataFrame
    ) -> None:
        cells = board.drop_duplicates(CELL)
        self._cells = cells[[*CELL, "mode_collapse"]].assign(name=names.in_full(cells))
        self.predictions = predictions.merge(self._cells, on=CELL)
        self.claims, self._faults = claims, faults[faults["fault"] != "collapse"]  # a stored table has those too

    @cached_property
    def rationales(self) -> pd.DataFrame:
        """One row a rationale, with its counts of claims and the share of its text that went unchecked."""
        written = self.predictions[self.predictions["rationale"] != ""]
        by_rationale = self.claims.groupby(_ONE).indices
        verdicts, starts, ends, seen = (self.claims[name].to_numpy() for name in ("verdict", "start", "end", "seen"))
        counts = []
        for key, text in zip(written[_ONE].itertuples(index=False, name=None), written["rationale"], strict=True):
            own = by_rationale.get(key, np.array([], dtype=int))
            kinds = {kind: int((verdicts[own] == kind).sum()) for kind in ("supported", *FAULTS)}
            findings = [Finding(starts[row], ends[row], verdicts[row], "") for row in own]
            guessed = sum(verdicts[row] == "supported" and not seen[row] for row in own)
            counts.append(kinds | {"guessed": guessed, "unchecked": unchecked_share(text, findings)})
        table = pd.DataFrame(counts, written.index, ["supported", *FAULTS, "guessed", "unchecked"], dtype=float)
        table["faults"] = table[list(FAULTS)].sum(axis=1)
        table["checked"] = table["faults"] + table["supported"]
        drafts = pd.DataFrame(map(_draft_counts, written["trace"]), written.index, _DRAFTS, dtype=float)
        return written.assign(error=(written["label"] - written["prediction"]).abs()).join([table, drafts])

    @cached_property
    def systems(self) -> pd.DataFrame:
        """One row a cell that gave rationales."""
        columns = [*CELL, "name", *_summary(self.rationales.iloc[:0])]
        groups = self.rationales.groupby([*CELL, "name"], sort=False)
        return pd.DataFrame([[*key, *_summary(own).values()] for key, own in groups], columns=columns)

    @cached_property
    def trace_faults(self) -> pd.DataFrame:
        """One row a fault, with its step. A collapsed agent's usual answer counts as one, at its last call."""
        collapsed = self.predictions.query("mode_collapse and backbone != '' and not failed")
        usual = collapsed.groupby(CELL)["prediction"].transform(lambda answers: answers.mode()[0])
        same = collapsed[collapsed["prediction"] == usual]
        repeated = same[[*_ONE, "participant"]].assign(fault="collapse", step=same["calls"], detail="its usual answer")
        return pd.concat([part for part in (self._faults, repeated) if len(part)] or [self._faults], ignore_index=True)

    @property
    def summary(self) -> pd.DataFrame:
        """The main figures of each system, written for reading."""
        return pd.DataFrame(map(_readable, self.systems.itertuples()), self.systems["name"].rename("system"))

    @property
    def trace_summary(self) -> pd.DataFrame:
        """For each agent with a trace fault, the share of its cases that show each."""
        faulty = self.trace_faults.drop_duplicates([*_ONE, "fault"])
        named = faulty.merge(self._cells, on=CELL) if len(faulty) else faulty.assign(name="")
        counts = pd.crosstab(named["name"], named["fault"]).reindex(columns=list(TRACE_FAULTS), fill_value=0)
        shares = counts.div(self.predictions["name"].value_counts(), axis=0).loc[counts.index]
        return shares.map("{:.0%}".format).rename(columns=_fault_title).rename_axis(index="system", columns=None)

    def rates(self) -> pd.DataFrame:
        """Each kind of fault as a share of a system's checked claims, with its interval."""
        rows = [
            {"name": name, "fault": kind} | _rate(own, kind).columns("rate")
            for name, own in self.rationales.groupby("name", sort=False)
            for kind in FAULTS
            if own["faults"].any()
        ]
        return pd.DataFrame(rows, columns=["name", "fault", "rate", "rate_low", "rate_high"])


class Audited(Scores):
    """The audit's part of ``balmslab.Results``."""

    @cached_property
    def audit(self) -> Audit:
        """The claims and trace faults, with a ``summary`` for each system."""
        run = self.run
        if self._whole:
            claims, faults = run.table("claims"), run.table("trace_faults")
        else:
            claims, faults = (
                f(run.cases, self.predictions, run.params.seed) for f in (check_claims, find_trace_faults)
            )
        return Audit(self.predictions, claims, faults, self._scores)

    @cached_property
    def probes(self) -> pd.DataFrame:
        """One row for each probe put to each agent."""
        return self.run.table("probes")

    def _with_more_columns(self, board: pd.DataFrame) -> pd.DataFrame:
        """They are over all of a cell's rationales, in each sample set."""
        audited = self.audit.systems.drop(columns="name").set_index(CELL).astype(float)
        return board.join(audited, on=CELL) if len(audited) else board.reindex(columns=[*board, *audited])

    def _notes(self, rows: pd.DataFrame) -> Iterator[str]:
        for row in rows.dropna(subset="worded_rate").itertuples():
            drafts = f"{row.draft_fault_rate:.0%} of the model's checkable sentences were false before repair"
            drafts = drafts if pd.notna(row.draft_fault_rate) else "the model wrote no sentence that could be checked"
            yield f"{row.name}: {drafts}, and {row.worded_rate:.0%} of the final sentences are in its own words."


def _rate(own: pd.DataFrame, kind: str) -> Estimate:
    return jackknife(own[kind], own["participant"], per=own["checked"]).clipped(0, 1)


def _summary(own: pd.DataFrame) -> dict[str, float]:
    def share(part: str, whole: str) -> float:
        return own[part].sum() / own[whole].sum() if own[whole].sum() else np.nan

    return {
        "rationales": len(own),
        "claims_per_rationale": own["checked"].mean(),
        "no_claim_rate": (own["checked"] == 0).mean(),
        "unchecked_rate": own["unchecked"].mean(),
        **_rate(own, "faults").columns("fault_rate"),
        "guessed_rate": share("guessed", "supported"),
        "draft_fault_rate": share("false_before", "drafted"),
        "redraft_fault_rate": share("false_after", "drafted"),
        "worded_rate": share("worded", "sentences"),
    }


def _readable(row: Any) -> dict[str, str]:
    interval = f" ({row.fault_rate_low:.0%} to {row.fault_rate_high:.0%})" if pd.notna(row.fault_rate_low) else ""
    return {
        "rationales": f"{row.rationales:,}",
        "checked claims in each": f"{row.claims_per_rationale:.1f}",
        "with none": words.percent(row.no_claim_rate),
        "text unchecked": words.percent(row.unchecked_rate),
        "claims false": words.percent(row.fault_rate) + interval or "nothing to check",
        "true but not seen": words.percent(row.guessed_rate),
    }


def _draft_counts(trace: str) -> list[float]:
    """What an agent that checks its own draft recorded of it."""
    events = json.loads(trace) if '{"kind": "repair"' in trace else []
    repair: dict[str, Any] = next((event for event in events if event["kind"] == "repair"), {})
    return [repair.get(name, 0) for name in _DRAFTS]


def _fault_title(fault: str) -> str:
    return TRACE_FAULTS[fault] if fault == "collapse" else f"{fault} {TRACE_FAULTS[fault]}"
