"""A backbone as a second reader of claims, beside the grammar. It sees no values, and code gives every verdict."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from pydantic import ValidationError

from balmslab.audit.checking import KEY, findings_in, revisit
from balmslab.backbones.budget import Budget
from balmslab.backbones.client import Client, connect
from balmslab.backbones.engine import Decoding, ModelClient, answer_or_failure, using
from balmslab.backbones.journal import Journal
from balmslab.backbones.spec import Backbone
from balmslab.cases.system import Trace
from balmslab.claims import MAX_LENGTH, Finding, check, check_file
from balmslab.claims.comparing import Comparison, compare
from balmslab.claims.extractor import ModelExtractor
from balmslab.errors import UserError
from balmslab.evidence import Window
from balmslab.evidence.cases import window_of
from balmslab.study.context import Context, check_remote
from balmslab.study.jobs import with_progress
from balmslab.study.params import Params

_TIMEOUT = 1200  # seconds; a small model on a CPU takes minutes over one text
_COLUMNS = ["text", "start", "end", "verdict", "reason", "counted", "standing", "grammar_reason", "failure"]


def read_claims(client: ModelClient, text: str, window: Window, seed: int = 0) -> tuple[list[Finding], str]:
    """The findings on the claims that a model extracts from a text; or none, and why its reply was of no use."""
    if len(text) > MAX_LENGTH:
        return [], "the text is too long"
    with using(client, Decoding(seed=seed), Trace()):
        statements, failure = answer_or_failure(ModelExtractor(), text=text, window=window)
    return check(text, window, lambda *_: statements or ()), failure


def reader_stage(context: Context) -> Iterator[pd.DataFrame]:
    """One row for each claim that the model's reading settles, and one for each rationale that it failed on."""
    params, predictions = context.params, context.run.table("predictions")
    written = revisit(context.run.cases, predictions[predictions["rationale"] != ""], params.seed, "Claim reader")
    jobs = [(prediction, window_of(case)) for prediction, case, _ in written]
    with context.client(params.claim_reader) as client:

        def work(job: tuple[dict[str, Any], Window]) -> list[dict[str, Any]]:
            prediction, window = job
            text, key = prediction["rationale"], {name: prediction[name] for name in KEY}
            findings, failure = read_claims(client, text, window, params.seed)
            rows = [key | _row(each, text) for each in compare(findings_in(text, window), findings)]
            return [key | {"failure": failure, "counted": False}] if failure else rows

        found = with_progress("Reading claims", work, jobs, params.threads(params.claim_reader))
    yield pd.DataFrame([row for rows in found for row in rows], columns=[*KEY, *_COLUMNS])


def check_file_with(
    path: str | Path, reader: str | dict[str, Any], *, journal: Path | None = None, allow_remote: bool = False
) -> Iterator[dict[str, Any]]:
    """The records of ``check_file``, each with ``reader_claims``, ``disagreements`` and ``reader_failure`` as well.

    Args:
        path: A JSONL file of windows and texts.
        reader: A backbone, by name or as a mapping, which may be written in YAML.
        journal: Where its replies are kept, so that none is asked for twice. By default it lies beside the file.
        allow_remote: Whether the texts, which quote people's readings, may leave this machine.
    """
    with _client(reader, journal or Path(path).with_suffix(".journal.jsonl"), allow_remote) as client:

        def more(text: str, window: Window, grammar: list[Finding]) -> dict[str, Any]:
            findings, failure = read_claims(client, text, window)
            return {
                "reader_claims": [finding.to_record() for finding in findings],
                "disagreements": [
                    _row(each, text) for each in compare(grammar, findings) if each.standing == "disagrees"
                ],
                "reader_failure": failure,
            }

        yield from check_file(path, more)


@contextmanager
def _client(reader: str | dict[str, Any], journal: Path, allow_remote: bool) -> Iterator[Client]:
    try:
        backbone = Backbone.model_validate(yaml.safe_load(reader) if isinstance(reader, str) else reader)
    except yaml.YAMLError:
        raise UserError("The claim reader is neither a model's name nor a mapping in YAML.") from None
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UserError(f"The claim reader is not a backbone: {cause}.") from None
    check_remote(backbone.addresses, simulated=False, allow_remote=allow_remote)
    model = connect(backbone, timeout=_TIMEOUT, retries=Params.model_fields["retries"].default, may_leave=allow_remote)
    with Client(backbone, model, Journal(journal), Budget()) as client:
        yield client


def _row(comparison: Comparison, text: str) -> dict[str, Any]:
    finding, standing, other = comparison
    told = {name: getattr(finding, name) for name in ("start", "end", "verdict", "reason", "counted")}
    grammar = {"standing": standing, "grammar_reason": other.reason if other else "", "failure": ""}
    return {"text": text[finding.start : finding.end]} | told | grammar
