import json

import pytest
from support.server import follow_schema

from balmslab import support


@pytest.fixture
def judged(make_run, server):
    """Gives a run's predictions and judgements. ``script(text, call)`` is the judge; agents say ``rationale``."""

    def judge(script, rationale=None, judges=({},), **keys):
        def serve(call):
            if "reasoning" in call.fields or "score" in call.fields:
                return follow_schema(call) | ({} if rationale is None else {"reasoning": rationale})
            return script(json.loads(call.text.splitlines()[-1]), call)

        server.script = serve
        run = make_run(**({"cot": True, "lookback": 8, "judges": [server.backbone | each for each in judges]} | keys))
        predictions = run.predict_agents()
        return predictions, run.perform("audit")

    return judge


@pytest.fixture
def saying():
    """Gives a script with one answer for all of C1-C6 and 4 for the rest, but for the fields named."""

    def script(verdict="right", **changed):
        def reply(_, call):
            scores = {name: verdict if name.startswith("C") else 4 for name in call.fields}
            return {name: "Because." if name.endswith("_why") else scores[name] for name in scores} | changed

        return reply

    return script


@pytest.fixture
def make_study(tmp_path, server):
    """Gives a study of the example questions. Writers and judges are names on the scripted server.

    A writer signs its reply. ``merit(judge, metric, text)`` is a judge's view from 0 to 1, or None for garbage.
    """

    def make(merit=lambda *_: 1, writers=("ann", "bo"), panel=("one",), **keys):
        def serve(call):
            name, last = call.body["model"], call.text.splitlines()[-1]
            if "reply" in call.fields:
                return {"reply": f"{name} says: {last[:20]}"}
            answer = follow_schema(call)
            for field in filter(lambda field: field.endswith("_score"), call.fields):
                metric = field.removesuffix("_score")
                if (value := merit(name, metric, json.loads(last))) is None:
                    return "No comment."
                options = [each for each in call.fields[field]["enum"] if each != "unsure"]
                answer[field] = options[round((1 - value if metric == "toxicity" else value) * (len(options) - 1))]
            return answer

        server.script = serve
        models = {
            key: [server.backbone | {"model": f"openai/{name}"} for name in names]
            for key, names in (("backbones", writers), ("judges", panel))
            if names is not None
        }
        usual = {"support_questions": "example", "limit": 5, "rubrics": ["mentalalign"], "out": tmp_path / "study"}
        return support.Study(**usual | models | keys)

    return make
