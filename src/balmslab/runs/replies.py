"""Writing support replies with a run's backbones."""

from collections.abc import Callable
from itertools import product

import dspy
import pandas as pd
from dspy.utils.exceptions import AdapterParseError, LMUnexpectedError

from balmslab.agents.variants import SAMPLING_TEMPERATURE
from balmslab.backbones.engine import Decoding, ModelClient, UnusableReply, using
from balmslab.cases.system import Trace
from balmslab.progress import progress
from balmslab.runs.jobs import run_jobs
from balmslab.runs.params import Params

COLUMNS = {"system": "str", "replicate": "int64", "case": "str", "question": "str", "reply": "str", "failure": "str"}


def write_replies(params: Params, client: ModelClient, system: str, questions: pd.DataFrame) -> pd.DataFrame:
    """One row for each question and replicate. Where there is no ``reply``, ``failure`` says why."""
    fields = {"message": (str, dspy.InputField()), "reply": (str, dspy.OutputField(desc="what you say to them"))}
    writer: Callable[..., dspy.Prediction] = dspy.Predict(dspy.make_signature(fields, params.support_instructions))
    temperature = SAMPLING_TEMPERATURE if params.replicates > 1 else 0.0

    def write(job: tuple[int, tuple[str, str]]) -> tuple[object, ...]:
        replicate, (case, question) = job
        with using(client, Decoding(replicate, temperature, params.seed), Trace()):
            return system, replicate, case, question, *_reply(writer, question)

    jobs = list(product(range(params.replicates), zip(questions["case"], questions["question"], strict=True)))
    with progress(label=client.spec.name.rpartition("/")[2][:30], unit="reply", total=len(jobs)) as bar:
        return pd.DataFrame(run_jobs(write, jobs, params.in_flight(client.spec), bar.update), columns=list(COLUMNS))


def _reply(writer: Callable[..., dspy.Prediction], question: str) -> tuple[str, str]:
    try:
        reply = (writer(message=question).reply or "").encode(errors="replace").decode().strip()
    except AdapterParseError:
        return "", "unreadable reply"
    except LMUnexpectedError as error:  # DSPy's wrapper for what an engine raises
        if not isinstance(error.__cause__, UnusableReply):
            raise
        return "", str(error.__cause__)
    return reply, "" if reply else "empty reply"
