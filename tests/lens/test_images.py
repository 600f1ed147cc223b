import json

import dspy
import numpy as np
import pytest

from balmslab import Run, Scale, UserError
from balmslab.backbones.engine import Decoding, using
from balmslab.cases.system import Trace
from balmslab.lens.rivals import Rival, chart
from balmslab.lens.streams import Prompt, Stream
from balmslab.study.context import Context

SCALES = {"felt ill?": Scale(min=1, max=5, better="low")}


def prompt(*values):
    return Prompt((Stream("Cost", "Cost ($ a $_", np.array(values, dtype=float)),), "")


@pytest.fixture
def ask(tmp_path):
    def ask(backbone, module, **inputs):
        run = Run(backbones=backbone, out=tmp_path)
        with Context(run).client(run.params.backbones[0]) as client, using(client, Decoding(), Trace()):
            return module(**inputs)

    return ask


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_chart_arrives_whole_and_is_journalled_by_its_content(ask, server, provider):
    backbone, prompts = server.backbone | {"model": f"{provider}/vision"}, [prompt(1, np.nan, 3), prompt(3, 2, 1)]
    for each in prompts * 2:
        assert ask(backbone, Rival("chart", SCALES), prompt=each).narrative.startswith("Felt ill? problems were")
    assert [call.images for call in server.calls] == [[chart(each.streams)] for each in prompts]
    assert "base64" not in server.calls[0].text


def test_a_message_of_text_is_journalled_and_sent_as_text_alone(ask, server, tmp_path):
    ask(server.backbone, Rival("text", SCALES), prompt=prompt(1, 2))
    messages = json.loads((tmp_path / "journal.jsonl").read_text())["request"]["messages"]
    assert [list(message) for message in messages] == [["role", "content"]] * 2
    assert server.calls[0].body["messages"] == messages


def test_an_unusable_reply_is_an_empty_narrative(ask, server):
    server.script = lambda call: {"item_1": "dreadful"}
    assert ask(server.backbone, Rival("chart", SCALES), prompt=Prompt((), "")).narrative == ""


def test_an_embedded_model_is_not_sent_a_chart(ask, tmp_path):
    (tmp_path / "model.gguf").touch()
    with pytest.raises(UserError, match="cannot read images"):
        ask(f"embedded/{tmp_path}/model.gguf", Rival("chart", SCALES), prompt=prompt(1, 2))


def test_a_link_to_an_image_is_refused(ask, server):
    look = dspy.Predict(dspy.Signature("picture: dspy.Image -> answer"))
    with pytest.raises(UserError, match="rather than as links"):
        ask(server.backbone, look, picture=dspy.Image(f"{server.url}/chart.png"))
    assert not server.calls
