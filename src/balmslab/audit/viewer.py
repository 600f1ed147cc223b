"""The case viewer: each rationale beside its window, in report.html and in a notebook."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import escape

from balmslab.audit.checking import revisit
from balmslab.audit.results import TRACE_FAULTS, Audited
from balmslab.benchmark.grid import CELL
from balmslab.claims import FAULTS
from balmslab.display.page import TEMPLATES
from balmslab.evidence import Window
from balmslab.evidence.cases import window_of

_MOST_CASES = 400
_MOST_BYTES = 4_000_000
_ONE = [*CELL, "case"]


@dataclass(frozen=True, repr=False)
class Viewer:
    """``entries`` are plain data. The page's script draws them, and never reads any of their text as HTML."""

    entries: list[dict[str, Any]]
    total: int

    def _repr_html_(self) -> str:
        page = TEMPLATES.get_template("audit/viewer_page.html").render(viewer=self)
        style = "width: 100%; height: 640px; border: 0"
        frame = f'<iframe title="Case viewer" sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe>'
        return f"{frame}<p><small>If no viewer is above, run this cell again, or trust the notebook.</small></p>"

    def __repr__(self) -> str:
        return f"A viewer of {len(self.entries):,} of {self.total:,} cases. It needs a trusted notebook in a browser."


def cases(results: Audited) -> Viewer:
    """The case viewer: each rationale of ``results`` beside its window, with its claims coloured by verdict.

    It opens on the most telling case. A large run's holds a share of each system's cases, those with faults first.
    """
    audit = results.audit
    stepped = audit.trace_faults.query("fault != 'collapse'")
    rows = audit.predictions.merge(audit.rationales[[*_ONE, "faults", "supported", "wrong_day"]], how="left", on=_ONE)
    rows["faulty"] = (rows["faults"] > 0) | rows.set_index(_ONE).index.isin(stepped.set_index(_ONE).index)
    rows = rows[(rows["rationale"] != "") | rows["faulty"]]
    # Most telling is a mixture of true and false, with a reading on the wrong day, which the charts show best.
    rows = rows.assign(mixed=rows[["faults", "supported"]].min(axis=1).clip(upper=3), misdated=rows["wrong_day"] > 0)
    rows = rows.sort_values(["faulty", "mixed", "misdated", "faults", "supported"], ascending=False, kind="stable")
    chosen = rows.assign(turn=rows.groupby("name").cumcount()).sort_values("turn", kind="stable").head(_MOST_CASES)
    entries, size = [], 0
    for entry in _entries(results, chosen):
        size += len(json.dumps(entry))
        if size > _MOST_BYTES:
            break
        entries.append(entry)
    return Viewer(entries, len(rows))


def entry(window: Window, text: str, claims: list[dict[str, Any]], **about: Any) -> dict[str, Any]:
    record = window.to_record()
    for channel in record["channels"]:
        channel.pop("slots", None)
        channel["values"] = [value and round(value, 2) for value in channel["values"]]
    faults = sorted({claim["verdict"].replace("_", " ") for claim in claims if claim["verdict"] in FAULTS})
    shown = [
        {key: claim[key] for key in ("start", "end", "verdict", "reason")}
        | {
            "days": [int(day) for day in claim["days"]],
            "about": list(claim["about"]),
            "counted": bool(claim.get("counted", True)),
        }
        for claim in claims
    ]
    return {"system": "", "title": "", "steps": [], **record, "text": text, "claims": shown, "faults": faults, **about}


def _by_case(table: pd.DataFrame, chosen: pd.DataFrame) -> defaultdict[tuple[Any, ...], list[dict[str, Any]]]:
    found = defaultdict(list)
    for record in table[table["case"].isin(chosen["case"])].to_dict("records"):
        found[tuple(record[name] for name in _ONE)].append(record)
    return found


def _entries(results: Audited, chosen: pd.DataFrame) -> Iterator[dict[str, Any]]:
    claims, faults = (_by_case(table, chosen) for table in (results.audit.claims, results.audit.trace_faults))
    for prediction, case, trace in revisit(results.run.cases, chosen, results.run.params.seed, "Viewer"):
        key = tuple(prediction[name] for name in _ONE)
        own = faults[key]
        outcome = "failed" if prediction["failed"] else f"predicted {prediction['prediction']:g}"
        made = entry(
            window_of(case),
            prediction["rationale"],
            claims[key],
            system=prediction["name"],
            title=f"{case.id}: {outcome}, reported {prediction['label']:g}",
            steps=[f"Step {s['step']}\n{s['code']}\n→ {s['output']}{s['error'] or ''}" for s in trace.of("code")]
            + [f"{TRACE_FAULTS[fault['fault']]} at step {fault['step']}: {fault['detail']}" for fault in own],
        )
        yield made | {"faults": made["faults"] + sorted({TRACE_FAULTS[fault["fault"]] for fault in own})}
