"""Training in two stages, with checkpoints from which a stopped training goes on exactly."""

import json
import math
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from balmslab.errors import UserError
from balmslab.files import replacing
from balmslab.lens import questions
from balmslab.lens.model import LensModel
from balmslab.lens.pairs import Pair
from balmslab.lens.pretraining import pretrain
from balmslab.lens.recipe import Recipe, schedule
from balmslab.lens.streams import Prompt
from balmslab.lens.synthetic import invent
from balmslab.progress import progress

FORMAT_VERSION = 2
MIXES = ({"alignment": 0.8, "narrative": 0.1, "item": 0.1}, {"alignment": 0.1, "narrative": 0.7, "item": 0.2})
CHECKPOINT_SECONDS = 60
_WITHOUT_SENSORS = 0.05  # of reports are learned with no streams, so that the control without them is a fair one
_SYNTHETIC = 0.75  # of alignment pairs have their stream replaced by a new one
_PRETRAINING = 8  # steps of the summariser alone, for each of stage 1
_VALIDATION_PAIRS = 32
_OPTIMISER = "optimiser/"

Log = list[dict[str, Any]]


def train(model: LensModel, recipe: Recipe, pairs: Sequence[Pair], path: Path) -> Log:
    """Bring ``model`` to the end of its training, from wherever the checkpoint at ``path`` has got to.

    Returns one entry a step. The last step of each stage also has the loss on the validation people's narratives.
    """
    pools = {kind: [pair for pair in pairs if (pair.split, pair.kind) == ("train", kind)] for kind in MIXES[0]}
    validation = [pair for pair in pairs if (pair.split, pair.kind) == ("validation", "narrative")]
    optimiser = torch.optim.AdamW(model.learned().values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    log = _restore(model, optimiser, path) if path.exists() else _pretrain(model, recipe, pools["alignment"])
    done = log[-1]["step"] if log else 0
    total, saved = sum(recipe.steps), time.monotonic()
    with progress(label="Training LENS", unit="step", total=total - done) as bar:
        for step in range(done, total):
            start, stage = time.perf_counter(), int(step >= recipe.steps[0])
            kind, prompts, answers = _batch(pools, MIXES[stage], recipe, step)
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * schedule(step, total, falling=0.4)
            loss = _step(model, optimiser, prompts, answers, _spared(model, recipe, kind))
            entry = {"step": step + 1, "stage": stage + 1, "kind": kind, "loss": round(loss, 5)}
            if validation and step + 1 in (recipe.steps[0], total):
                entry["validation_loss"] = round(_validation_loss(model, validation, recipe.batch), 5)
            log.append(entry | {"seconds": round(time.perf_counter() - start, 3)})
            if step + 1 == total or time.monotonic() - saved > CHECKPOINT_SECONDS:
                _save(model, optimiser if step + 1 < total else None, recipe, log, path)
                saved = time.monotonic()
            bar.set_postfix_str(f"stage {stage + 1}, loss {loss:.3f}", refresh=False)
            bar.update()
    return log


def _pretrain(model: LensModel, recipe: Recipe, pairs: list[Pair]) -> Log:
    """Step 0, which the encoder's summariser takes alone. Its length follows that of stage 1."""
    steps, start = _PRETRAINING * recipe.steps[0], time.perf_counter()
    streams = [stream for pair in pairs for stream in pair.prompt.streams]
    if not (model.encoder and steps and streams):
        return []
    loss = pretrain(model.encoder.summary, model.embed, streams, steps, recipe.seed)
    seconds = round(time.perf_counter() - start, 3)
    return [{"step": 0, "stage": 0, "kind": "encoder", "loss": round(loss, 5), "seconds": seconds}]


def _batch(
    pools: dict[str, list[Pair]], mix: dict[str, float], recipe: Recipe, step: int
) -> tuple[str, list[Prompt], list[str]]:
    """A step's pairs depend on the seed and the step alone. They are of one kind, and so need little padding."""
    rng = np.random.default_rng([recipe.seed, step])
    shares = np.array([share if pools[kind] else 0.0 for kind, share in mix.items()])
    kind = list(mix)[rng.choice(len(mix), p=shares / shares.sum())]
    pairs = [pools[kind][index] for index in rng.integers(len(pools[kind]), size=recipe.batch)]
    if kind == "alignment":
        own = [pair.prompt.streams[0] for pair in pairs]
        streams = [invent(stream, rng) if rng.random() < _SYNTHETIC else stream for stream in own]
        return kind, list(map(questions.ask, streams)), list(map(questions.describe, streams))
    blind = rng.random(len(pairs)) < _WITHOUT_SENSORS
    prompts = [p.prompt.with_sensors_of(None) if hide else p.prompt for p, hide in zip(pairs, blind, strict=True)]
    return kind, prompts, [pair.answer for pair in pairs]


def _spared(model: LensModel, recipe: Recipe, kind: str) -> nn.Module | None:
    """The part of the encoder that a step leaves alone, so long as there are adapters to learn in its place.

    The summariser already reads better than a few pairs could teach it. A description needs nothing but the summary,
    and patches that are trained on descriptions are then slow to learn from narratives.
    """
    if not (model.encoder and recipe.lora_rank):
        return None
    return model.encoder if kind == "alignment" else model.encoder.summary


def _step(
    model: LensModel,
    optimiser: torch.optim.Optimizer,
    prompts: list[Prompt],
    answers: list[str],
    spared: nn.Module | None,
) -> float:
    try:
        loss = model.loss(prompts, answers)
        if not math.isfinite(loss.item()):
            raise UserError("LENS's training diverged. Lower `lens_learning_rate`.")
        if loss.requires_grad:  # a frozen backbone has nothing to learn from a batch with no streams
            loss.backward()
    except torch.OutOfMemoryError:
        raise UserError("The GPU ran out of memory. Lower `lens_batch`, or use fewer `channels`.") from None
    if spared:
        spared.zero_grad()
    nn.utils.clip_grad_norm_(model.learned().values(), 1.0)
    optimiser.step()
    optimiser.zero_grad()
    return loss.item()


@torch.no_grad()
def _validation_loss(model: LensModel, pairs: list[Pair], batch: int) -> float:
    sample = pairs[:: math.ceil(len(pairs) / _VALIDATION_PAIRS)]
    batches = [sample[start : start + batch] for start in range(0, len(sample), batch)]
    losses = [model.loss([p.prompt for p in each], [p.answer for p in each]).item() for each in batches]
    return float(np.average(losses, weights=list(map(len, batches))))


def _save(model: LensModel, optimiser: torch.optim.Optimizer | None, recipe: Recipe, log: Log, path: Path) -> None:
    """One file, so that weights and optimiser are never of different steps. A finished one drops the optimiser."""
    tensors: dict[str, Tensor] = dict(model.learned())
    for index, state in (optimiser.state_dict()["state"] if optimiser else {}).items():
        tensors |= {f"{_OPTIMISER}{index}/{name}": value for name, value in state.items()}
    about = {"format_version": FORMAT_VERSION, "recipe": asdict(recipe), "revision": model.revision, "log": log}
    with replacing(path) as scratch:
        scratch.write_bytes(save({k: v.detach().cpu() for k, v in tensors.items()}, {"lens": json.dumps(about)}))


def _restore(model: LensModel, optimiser: torch.optim.Optimizer, path: Path) -> Log:
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["lens"])
            if about["format_version"] != FORMAT_VERSION:
                raise UserError(f"{path} is a version {about['format_version']} model, of another balmslab release.")
            if about["revision"] != model.revision:
                raise UserError(f"{path} was trained on another revision of the backbone. Delete it to train afresh.")
            model.load_state_dict({name: file.get_tensor(name) for name in model.learned()}, strict=False)
            state: dict[int, dict[str, Tensor]] = {}
            for key in filter(lambda key: key.startswith(_OPTIMISER), file.keys()):
                _, index, name = key.split("/")
                state.setdefault(int(index), {})[name] = file.get_tensor(key).clone()
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"{path} is not a readable LENS checkpoint ({cause}). Delete it to train afresh.") from error
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return about["log"]
