from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from balmslab import UserError  # noqa: E402
from balmslab.lens import training  # noqa: E402
from balmslab.lens.encoder import PatchEncoder  # noqa: E402
from balmslab.lens.model import LensModel  # noqa: E402
from balmslab.lens.predicting import LensStudy  # noqa: E402
from balmslab.lens.recipe import Recipe  # noqa: E402
from balmslab.lens.streams import Prompt, Stream  # noqa: E402
from balmslab.study.context import Context  # noqa: E402


def stream(*values, minutes=1440):
    return Stream("Steps", "Steps", np.array(values, dtype=float), minutes)


PROMPTS = [Prompt((stream(*range(40), minutes=30), stream(3, np.nan, 1)), "How did they feel?"), Prompt((), "Mood?")]


@pytest.fixture
def recipe(tiny_backbone):
    return Recipe(tiny_backbone(), True, 16, 4, (3, 5), 2, 1e-2, 0)


@pytest.fixture
def pairs(shapes_run):
    run = shapes_run(lens_hours=10)
    return LensStudy(Context(run), run.cases[0]).pairs


def test_the_encoder_sees_shape_and_gaps_and_neither_offset_nor_scale():
    encode = PatchEncoder(patch=4, width=8)
    plain = encode(stream(1, 2, 3, 2, 2))
    assert plain.shape == (3, 8)  # two patches and the summary
    assert torch.allclose(plain, encode(stream(110, 120, 130, 120, 120)), atol=1e-5)
    assert not torch.allclose(plain, encode(stream(3, 2, 1, 2, 2)), atol=0.01)
    assert not torch.allclose(plain[:2], encode(stream(1, 2, 3, 2, 2, minutes=30)), atol=0.01)
    assert not torch.allclose(encode(stream(5, 5, 5)), encode(stream(5, np.nan, 5)), atol=0.01)
    assert encode(stream(*[0.1] * 5000, np.nan)).isfinite().all()


@pytest.mark.parametrize("as_text", [False, True])
def test_the_tokens_that_are_reported_are_those_that_the_backbone_reads(recipe, as_text):
    model, read = LensModel(replace(recipe, as_text=as_text)), []
    model.backbone.register_forward_pre_hook(lambda _, __, given: read.append(given["inputs_embeds"]), with_kwargs=True)
    model.loss(PROMPTS[:1], [""])
    assert read[0].shape[1] == model.prompt_tokens(PROMPTS[0])


def test_the_tuned_rival_has_the_same_adapters_and_header_and_reads_digits(recipe):
    lens, rival = LensModel(recipe), LensModel(replace(recipe, as_text=True))
    adapters = {name: weights for name, weights in lens.learned().items() if not name.startswith("encoder.")}
    assert adapters.keys() == rival.learned().keys()
    assert all(weights.equal(rival.learned()[name]) for name, weights in adapters.items())

    given = rival.tokenizer.encode("<end>Steps 2±1: 3 NaN 1\nMood?<end>", add_special_tokens=False)
    own = rival.backbone(input_ids=torch.tensor([[*given, 0]]), labels=torch.tensor([[-100] * len(given) + [0]]))
    loss = rival.loss([Prompt((stream(3, np.nan, 1),), "Mood?")], [""])
    assert loss.item() == pytest.approx(own.loss.item(), rel=1e-4)


def test_the_tuned_rival_learns_from_the_same_pairs_in_the_same_order(recipe, pairs, tmp_path):
    def lessons(as_text):
        model, seen = LensModel(replace(recipe, as_text=as_text)), []
        loss = model.loss
        model.loss = lambda prompts, answers: (
            seen.append(([p.record() for p in prompts], answers)) or loss(PROMPTS, answers)
        )
        training.train(model, recipe, pairs, tmp_path / str(as_text))
        return seen

    assert len(lens := lessons(False)) >= sum(recipe.steps)
    assert lens == lessons(True)


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_other_prompts_in_a_batch_change_neither_loss_nor_answer(recipe, tiny_backbone, family):
    model, answer = LensModel(replace(recipe, backbone=tiny_backbone(family))), "Mood problems were mild."
    alone = [model.loss([prompt], [answer]).item() for prompt in PROMPTS]
    assert model.loss(PROMPTS, [answer] * 2).item() == pytest.approx(np.mean(alone), rel=1e-4)
    assert model.generate(PROMPTS, 5) == [model.generate([prompt], 5)[0] for prompt in PROMPTS]


def test_the_loss_is_the_backbones_own_on_the_answer(recipe):
    model, answer = LensModel(recipe), "Mood problems were mild."
    asked = model.tokenizer.encode(f"<end>{PROMPTS[1]}<end>", add_special_tokens=False)
    said = model.tokenizer.encode(f"{answer}<end>", add_special_tokens=False)
    own = model.backbone(input_ids=torch.tensor([asked + said]), labels=torch.tensor([[-100] * len(asked) + said]))
    assert model.loss(PROMPTS[1:], [answer]).item() == pytest.approx(own.loss.item(), rel=1e-4)
    assert model.prompt_tokens(PROMPTS[1]) == len(asked)


def test_a_name_that_looks_like_a_control_token_stays_text(recipe):
    assert LensModel(recipe).count("<end>") == 3


@pytest.mark.parametrize(("as_text", "key"), [(False, "lens_patch"), (True, "lens_text_tuned")])
def test_a_prompt_too_long_for_the_backbone_says_what_to_change(recipe, as_text, key):
    with pytest.raises(UserError, match=f"holds 256.*`{key}`"):
        LensModel(replace(recipe, as_text=as_text)).generate([Prompt((stream(*range(5000)),), "?")], 5)


def test_a_folder_with_no_model_is_named(recipe, tmp_path):
    with pytest.raises(UserError, match="`lens_backbone` is"):
        LensModel(replace(recipe, backbone=str(tmp_path)))


@pytest.mark.parametrize("rank", [0, 4])
def test_only_the_encoder_and_the_adapters_change(recipe, shapes_run, tmp_path, rank):
    run = shapes_run(lens_hours=10, lookback=1000)  # four digits, and so every vector of the summary
    pairs = LensStudy(Context(run), run.cases[0]).pairs
    model = LensModel(replace(recipe, lora_rank=rank))
    before = {name: weights.clone() for name, weights in model.named_parameters()}
    log = training.train(model, replace(recipe, lora_rank=rank), pairs, tmp_path / "model")
    changed = {name for name, weights in model.named_parameters() if not weights.equal(before[name])}
    assert changed == {name for name in before if name.startswith("encoder.") or "lora_" in name}
    assert any("lora_" in name for name in changed) == bool(rank)
    assert [entry["stage"] for entry in log] == [0] + [1] * 3 + [2] * 5
    assert [entry["step"] for entry in log if "validation_loss" in entry] == [3, 8]


@pytest.mark.parametrize(
    ("kind", "rank", "learning"),
    [
        ("alignment", 4, set()),
        ("narrative", 4, {"patches", "projection"}),
        ("alignment", 0, {"patches", "projection", "summary"}),
    ],
)
def test_what_the_encoder_learned_alone_is_kept_unless_nothing_else_can_learn(
    recipe, pairs, tmp_path, kind, rank, learning
):
    recipe = replace(recipe, lora_rank=rank, steps=(0, 2))
    model = LensModel(recipe)
    before = {name: weights.clone() for name, weights in model.encoder.named_parameters()}
    training.train(model, recipe, [pair for pair in pairs if pair.kind == kind], tmp_path / "model")
    changed = [name for name, weights in model.encoder.named_parameters() if not weights.equal(before[name])]
    assert {name.partition(".")[0] for name in changed} == learning


@pytest.mark.parametrize("as_text", [False, True])
def test_a_stopped_training_goes_on_to_the_same_weights(recipe, pairs, tmp_path, monkeypatch, as_text):
    recipe = replace(recipe, as_text=as_text)
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    unbroken, stopped, resumed, loaded = (LensModel(recipe) for _ in range(4))
    training.train(unbroken, recipe, pairs, tmp_path / "unbroken")
    passes = iter(range(100))

    def interrupt(*_):
        if torch.is_grad_enabled() and next(passes) == 5:
            raise KeyboardInterrupt

    stopped.backbone.register_forward_hook(interrupt)
    with pytest.raises(KeyboardInterrupt):
        training.train(stopped, recipe, pairs, tmp_path / "model")
    steps = []
    resumed.backbone.register_forward_hook(lambda *_: steps.append(torch.is_grad_enabled()))
    training.train(resumed, recipe, pairs, tmp_path / "model")
    training.train(loaded, recipe, [], tmp_path / "model")
    assert sum(steps) == 3
    assert unbroken.digest() == resumed.digest() == loaded.digest() != stopped.digest()


def test_a_damaged_checkpoint_is_named_and_left_alone(recipe, pairs, tmp_path):
    (tmp_path / "model").write_bytes(b"half a file")
    with pytest.raises(UserError, match="not a readable LENS checkpoint"):
        training.train(LensModel(recipe), recipe, pairs, tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == b"half a file"


def test_a_checkpoint_is_not_put_on_another_revision_of_its_backbone(recipe, pairs, tmp_path, monkeypatch):
    training.train(LensModel(recipe), recipe, pairs, tmp_path / "model")
    monkeypatch.setattr("balmslab.backbones.hub.cached", lambda name: tmp_path / "a-newer-commit")
    with pytest.raises(UserError, match="another revision"):
        training.train(LensModel(recipe), recipe, pairs, tmp_path / "model")


def test_a_training_that_diverges_says_so(recipe, pairs, tmp_path):
    with pytest.raises(UserError, match="`lens_learning_rate`"):
        training.train(LensModel(recipe), replace(recipe, learning_rate=1e30), pairs, tmp_path / "model")
