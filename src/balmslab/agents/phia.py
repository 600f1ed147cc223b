"""PHIA: a ReAct loop that writes pandas over the window's frames, then answers."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Literal

import dspy
import pandas as pd
from dspy.utils.exceptions import AdapterParseError

from balmslab.agents.answer import answerer
from balmslab.agents.wording import describe_calendar, describe_person, describe_task, title
from balmslab.backbones.engine import active
from balmslab.cases.case import Case
from balmslab.cases.system import STEP_LIMIT
from balmslab.data.scale import Scale
from balmslab.sandbox import Result, Sandbox


class ReadAnalysis(dspy.Signature):
    """You estimate how a person felt, from an analysis of their wearable and phone data."""

    task: str = dspy.InputField()
    frames: str = dspy.InputField()
    person: str = dspy.InputField()
    steps: str = dspy.InputField(desc="the analysis so far")


class TakeStep(ReadAnalysis):
    """You analyse a person's wearable and phone data with pandas, one step at a time, to estimate how they felt."""

    thought: str = dspy.OutputField(desc="what to find out next, or why you know enough")
    action: Literal["run_code", "finish"] = dspy.OutputField()
    code: str = dspy.OutputField(desc="Python to run, with pd, np and the frames defined; empty to finish")


class Phia(dspy.Module):
    """The paper's contract: no variable outlives its step, and code that prints nothing returns nothing."""

    repl = False

    def __init__(self, scale: Scale, sandbox: Callable[[], Sandbox], cot: bool = False, max_steps: int = 10) -> None:
        self.step = dspy.Predict(TakeStep)
        self.answer = answerer(ReadAnalysis, scale, cot)
        self._sandbox, self._max_steps = sandbox, max_steps

    def forward(self, case: Case) -> dspy.Prediction:
        frames, engine, steps = frames_of(case), active(), list[str]()
        inputs = {"task": describe_task(case), "frames": _describe(case, frames), "person": describe_person(case)}
        if case.variant == "sandbox_rules":
            inputs["frames"] += f"\n{self._rules()}"
        engine.trace.add("loop", repl=self.repl, max_steps=self._max_steps)
        engine.trace.ended = STEP_LIMIT
        with ExitStack() as stack:
            session = cache(lambda: stack.enter_context(self._sandbox().session(frames, repl=self.repl)))
            for number in range(1, self._max_steps + 1):
                try:
                    step = self.step(**inputs, steps="\n\n".join(steps) or "None yet.")
                except AdapterParseError:
                    steps.append(f"Step {number}\nYour reply was not the JSON object that was asked for.")
                    continue
                if step.action == "finish":
                    steps.append(f"Step {number}\nThought: {step.thought}")
                    engine.trace.ended = "finished"
                    break
                code = _unfenced(step.code)
                result = session().run(code) if code else Result("", None)
                engine.trace.add("code", step=number, thought=step.thought, code=code, **vars(result))
                seen = "\n".join(filter(None, [result.output.rstrip(), result.error]))
                steps.append(f"Step {number}\nThought: {step.thought}\nCode:\n{code}\nObservation:\n{seen}")
        return self.answer(**inputs, steps="\n\n".join(steps))

    def _rules(self) -> str:
        if self.repl:
            contract = "Variables last from step to step, and the value of a last expression is shown."
        else:
            contract = "Each step starts afresh from the frames, so no variable lasts. You see only what you print()."
        return (
            f"You have at most {self._max_steps} steps. {contract} Long output is cut. You can import the standard "
            "library, scipy, statsmodels and scikit-learn. There are no plots, no files to read and no network."
        )


class PhiaRepl(Phia):
    """The same prompts, but variables persist and the last expression is echoed, as in a notebook."""

    repl = True


def frames_of(case: Case) -> dict[str, pd.DataFrame]:
    """All that model-written code can reach: the window, its sub-day slots, and on a history track its reports."""
    frames = {"daily": case.window.reset_index()}
    if len(intraday := case.intraday):
        frames["intraday"] = intraday.reset_index()
    reports = pd.DataFrame({"date": case.history.dates, case.target: case.history.labels})
    if len(reports := reports[reports["date"] >= case.dates[0]]):
        frames["reports"] = reports.reset_index(drop=True)
    return frames


def _describe(case: Case, frames: dict[str, pd.DataFrame]) -> str:
    rows = {"daily": "one row a day", "intraday": "one row for each part of a day", "reports": "earlier self-reports"}

    def column(name: str) -> str:
        return f"{name} [{title(case.channels[name])}]" if name in case.channels else name

    lines = [f"{name}: {rows[name]}, with columns {', '.join(map(column, frame))}" for name, frame in frames.items()]
    return "\n".join([*lines, describe_calendar(case)])


def _unfenced(code: str) -> str:
    return code.strip().removeprefix("```python").removeprefix("```").removesuffix("```").strip()
