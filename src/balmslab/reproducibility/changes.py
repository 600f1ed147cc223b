"""What differs between two runs. Each change is named once, by its cause, and not again by what follows from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from balmslab import plugins
from balmslab.backbones.spec import Backbone
from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.benchmark.panels import MAE
from balmslab.data.source import Source
from balmslab.display.words import counted, differing, from_to, some
from balmslab.judges.feature import judge_role
from balmslab.judges.params import JudgeKeys
from balmslab.lens.params import LENS, LensKeys, LensParams
from balmslab.reproducibility.data import cube_edits, question_edits
from balmslab.reproducibility.exchanges import Drift, Edit, drifts, first_edit
from balmslab.reproducibility.finished import Finished
from balmslab.study.manifest import Manifest

Kind = Literal["data", "model", "sampling", "prompt", "rubric", "decoding", "params", "code", "versions"]
# Keys that choose which rows a run has, or whose effect another part of the manifest records.
_SELECTING = {
    *SETTING, "baselines", "agents", "backbones", "judges", "cot", "variants", "programs", "limit", "replicates",
    "probes", "optimiser", "optimiser_cases", "allow_unconfined_code", "rubrics", "rated", "support_questions",
    "metrics", "figures", "claim_reader", *Source.model_fields,
} - {"seed", "target"}  # fmt: skip
# Both runs are scored afresh, by the code that compares them.
_PRESENTING = {f"balmslab.{name}" for name in ("report", "stats", "display", "reproducibility", "agreement")}


@dataclass(frozen=True)
class Change:
    """``touches`` names the backbones, judges, systems or rubrics whose scores it can move. None is all of them."""

    kind: Kind
    subject: str
    detail: str
    touches: tuple[str, ...] | None = None

    def __str__(self) -> str:
        return f"{self.kind}, {self.subject}: {self.detail}."


def changes(a: Finished, b: Finished) -> list[Change]:
    one, other = a.manifest, b.manifest
    params = list(_params(one, other))
    data, alike = _data(a, b, {change.subject for change in params})
    if any(change.touches is None for change in params):
        alike = set()
    return [
        *data,
        *_sheets(one, other),
        *_models(a, b),
        *_prompts(a, b, alike),
        *_rubrics(one, other),
        *_decoding(one, other),
        *params,
        *_code(one, other),
    ]


def _data(a: Finished, b: Finished, changed_keys: set[str]) -> tuple[list[Change], set[str] | None]:
    """The change, if there is one, and the participants whom it leaves alone. None is everyone."""
    one, other = a.manifest.data, b.manifest.data
    if a.manifest.train_on != b.manifest.train_on:
        scored = "are the same" if one.sha256 == other.sha256 else "differ too"
        return [Change("data", "train_on", f"systems were fitted on other cases, and the scored data {scored}")], set()
    if one.sha256 == other.sha256:
        return [], None
    subject = " and ".join(dict.fromkeys([one.dataset, other.dataset]))
    if a.is_study:
        summary = question_edits(a.answers, b.answers, redrawn=bool(changed_keys & {"limit", "seed"}))
        return [Change("data", subject, summary)] if summary else [], set()
    edits = cube_edits(a.cube, b.cube)
    return [Change("data", subject, edits.summary)], edits.untouched


def _sheets(a: Manifest, b: Manifest) -> Iterator[Change]:
    for person in (name for name in differing(a.sheets, b.sheets) if name in a.sheets and name in b.sheets):
        yield Change("data", f"ratings by {person}", "the sheet was changed", (judge_role(person),))


def _params(a: Manifest, b: Manifest) -> Iterator[Change]:
    def comparable(manifest: Manifest) -> dict[str, Any]:
        """A key that came after a run was made counts as left at its default."""
        models = {key: [spec.identity for spec in _specs(manifest, key)] for key in ("backbones", "judges")}
        return (
            LensParams().record() | manifest.params | models | {"target": manifest.metrics.get(MAE, {}).get("target")}
        )

    before, after = comparable(a), comparable(b)
    readers = dict.fromkeys(JudgeKeys.model_fields, tuple(map(judge_role, a.judges)))
    readers |= dict.fromkeys(LensKeys.model_fields, (LENS,)) | {"support_instructions": tuple(a.models)}
    for key in differing(before, after):
        touches = () if key in _SELECTING else readers.get(key)
        kind: Kind = "prompt" if key == "support_instructions" else "params"
        yield Change(kind, key, from_to(before.get(key), after.get(key)), touches)


def _specs(manifest: Manifest, key: str) -> list[Backbone]:
    entries = manifest.params.get(key, [])
    return [Backbone.model_construct(model=entry["model"], api_base=entry["api_base"]) for entry in entries]


def _models(a: Finished, b: Finished) -> Iterator[Change]:
    """A server need not own up to a new model, so the journals are searched for one request with two replies."""

    def labels(run: Finished) -> dict[str, str]:
        roles = [_specs(run.manifest, key) for key in ("judges", "backbones")]
        return {spec.identity: spec.label(specs) for specs in roles for spec in specs}

    def evidence(drift: Drift) -> str:
        return f"{drift.changed:,} of {counted(drift.requests, 'identical request')}"

    before, after = (run.manifest.judges | run.manifest.models for run in (a, b))
    found = drifts(a.folder.journal, labels(a), b.folder.journal, labels(b))
    for label in (label for label in before if label in after):
        greedy, sampled = (found.get((label, flag), Drift(0, 0)) for flag in (False, True))
        touches = label, judge_role(label)
        if before[label] and after[label] and before[label] != after[label]:
            detail = f"another model is behind this name: {from_to(before[label], after[label])}"
            yield Change("model", label, detail, touches)
        elif greedy.changed:
            detail = (
                f"no new revision is reported, yet {evidence(greedy)} at temperature 0 got another reply. "
                "Another model is behind this name, or its server is not deterministic"
            )
            yield Change("model", label, detail, touches)
        elif sampled.changed:
            detail = (
                f"{evidence(sampled)} got another reply, as they will where a server ignores the seed. "
                "At a temperature above 0, that cannot be told from a new model"
            )
            yield Change("sampling", label, detail, (label,))


def _prompts(a: Finished, b: Finished, alike: set[str] | None) -> Iterator[Change]:
    """``alike`` are the participants whose cases are the same in both runs; None means that nothing in them changed."""
    one, other = a.manifest, b.manifest
    programs = [
        name for name in differing(one.programs, other.programs) if name in one.programs.keys() & other.programs
    ]
    for name in (name for name in one.prompts if name in other.prompts):
        before, after = one.prompts[name], other.prompts[name]
        if before.sha256 == after.sha256:
            continue
        # The instructions state the scale, and a step that one run never reached is no edit.
        old, new = set(before.instructions), set(after.instructions)
        instructed = one.metrics[MAE] == other.metrics[MAE] and old - new and new - old
        edits = _edits(a, b, name, alike)
        found = [edit for edit in edits if edit]
        # An agent that learns may quote other figures once another person's data change. It keeps its words.
        worded = found and (alike is None or all(edit and edit.in_words for edit in edits))
        if any(name.endswith(f" ({program})") for program in programs):
            yield Change("prompt", name, "its compiled program was changed", (name,))
        elif worded and (shown := next((edit for edit in found if edit != Edit()), None)):
            what = "it was edited" if shown.in_words else "its figures differ, though the data do not"
            yield Change("prompt", name, f"{what}: {from_to(shown.before, shown.after)}", (name,))
        elif worded or instructed:
            yield Change("prompt", name, "its instructions were edited", (name,))


def _edits(a: Finished, b: Finished, agent: str, alike: set[str] | None) -> list[Edit | None]:
    def traces(run: Finished) -> pd.DataFrame:
        rows = run.answers.query("backbone != ''")
        rows = rows[names.agents(rows) == agent]
        return rows if alike is None else rows[rows["participant"].isin(alike)]

    key = [*(part for part in CELL if part != "backbone"), "case"]  # every backbone is sent the same opening
    pairs = traces(a).drop_duplicates(key).merge(traces(b).drop_duplicates(key), on=key)
    return list(map(first_edit, pairs["trace_x"], pairs["trace_y"]))


def _rubrics(a: Manifest, b: Manifest) -> Iterator[Change]:
    for name in (name for name in a.rubrics if name in b.rubrics and a.rubrics[name] != b.rubrics[name]):
        keys = [key for key in differing(a.metrics, b.metrics) if key.startswith(f"{name}.")]
        versions = a.rubrics[name].version, b.rubrics[name].version
        edited = [key.partition(".")[2] for key in keys if key in a.metrics and key in b.metrics]
        parts = [f"{some(edited)} {'was' if len(edited) == 1 else 'were'} edited"] if edited else []
        for side, lacking in (("A", b), ("B", a)):
            own = [key.partition(".")[2] for key in keys if key not in lacking.metrics]
            parts += [f"only {side} has {some(own)}"] if own else []
        if versions[0] != versions[1]:
            parts.append(f"its version is {from_to(*versions)}")
        elif edited:
            parts.append(f"both call themselves version {versions[0]}")
        yield Change("rubric", name, "; ".join(parts) or "its metrics are arranged otherwise", (f"{name}.",))


def _decoding(a: Manifest, b: Manifest) -> Iterator[Change]:
    for label in (label for label in a.decoding if label in b.decoding):
        before, after = a.decoding[label], b.decoding[label]
        if keys := [key for key in differing(before, after) if key != "seeds"]:  # `seed` and `replicates` say that
            detail = "; ".join(f"{key} is {from_to(before.get(key), after.get(key))}" for key in keys)
            yield Change("decoding", label, detail, (label,))


def _code(a: Manifest, b: Manifest) -> Iterator[Change]:
    """Commits are told only where the source differs: most leave it alone."""
    edited = [name for name in differing(a.sources, b.sources) if name in a.sources and name in b.sources]
    if own := [name.partition(".")[2] for name in edited if name.startswith("balmslab.") and name not in _PRESENTING]:
        yield Change("code", "balmslab", f"its source differs in {some(own)}{_commits(a, b, 'balmslab')}")
    for module in (name for name in edited if not name.startswith("balmslab.")):
        named = [name for key in ("baselines", "agents") for name in a.params[key] if name.startswith(f"{module}:")]
        yield Change("code", module, f"its source differs{_commits(a, b, 'workspace')}", tuple(named))
    for name in (name for name in differing(a.code, b.code) if name in a.code and name in b.code):
        if name.partition(":")[0] not in edited:
            yield Change("code", plugins.label(name), "its code or settings differ", (plugins.label(name),))
    for name in differing(a.versions, b.versions):
        if name in a.versions and name in b.versions:
            yield Change("versions", name, from_to(a.versions[name], b.versions[name]))


def _commits(a: Manifest, b: Manifest, of: str) -> str:
    before, after = (each.commits.get(of) for each in (a, b))
    short = (commit and commit[:10] + ("+edits" if commit.endswith("+edits") else "") for commit in (before, after))
    return f"; the commit is {from_to(*short)}" if before != after else ""
