"""A trained model behind the journal. It is trained, or loaded, only when asked for something that is not there."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from balmslab.backbones.journal import Journal, Record
from balmslab.errors import UserError
from balmslab.lens.extra import require
from balmslab.lens.pairs import Pair
from balmslab.lens.recipe import Recipe
from balmslab.lens.streams import Prompt, Stream
from balmslab.progress import progress

if TYPE_CHECKING:
    from balmslab.lens.model import LensModel

_AT_ONCE = 24
_SPARE_TOKENS = 8


@dataclass(frozen=True)
class Answer:
    text: str
    read: int  # tokens, with one for each vector
    written: int
    seconds: float


class Narrator:
    """The model of one recipe and one set of pairs. Its file is named after both, so a stale one is never picked up.

    Pairs of test participants are dropped at the door. ``find`` resolves the path of a backbone's folder.
    """

    def __init__(
        self, recipe: Recipe, pairs: Sequence[Pair], folder: Path, journal: Journal, find: Callable[[str], Path] = Path
    ) -> None:
        self.recipe, self._journal, self._find = recipe, journal, find
        self._pairs = [pair for pair in pairs if pair.split != "test"]
        learned = [f"{pair.split} {pair.kind} {_fingerprint(pair.prompt)} {pair.answer}" for pair in self._pairs]
        self._request = {"backbone": recipe.backbone, "lens": _digest([repr(asdict(recipe)), *learned])}
        self.path = folder / f"model.{self._request['lens']}.safetensors"
        self._ahead: dict[str, Record] = {}

    @cached_property
    def training(self) -> Record:
        """The ``log`` of its steps, a hash of the ``weights`` that they led to, and the backbone's ``revision``."""
        return self._journal.fetch(self._request, lambda: self._trained[1])

    def answer(self, prompts: Sequence[Prompt]) -> list[Answer]:
        """Equal prompts are answered once."""
        keys = list(map(_fingerprint, prompts))
        distinct, request = list(dict(zip(keys, prompts, strict=True)).items()), self._about_the_weights
        answers = {}
        for place, (key, _) in enumerate(progress(distinct, label="LENS", unit="answer")):
            generate = partial(self._generate, distinct[place : place + _AT_ONCE])
            answers[key] = Answer(**self._journal.fetch(request | {"prompt": key}, generate))
        return [answers[key] for key in keys]

    def tokens(self, streams: Sequence[Stream]) -> Record:
        """The tokens that the streams take in all: as ``patches`` with their headers, and as ``text``."""

        def count() -> Record:
            model = self._model
            patches = sum(model.count(stream.header, stream) for stream in streams)
            return {"patches": patches, "text": sum(model.count(stream.text) for stream in streams)}

        return self._journal.fetch(self._request | {"count": _fingerprint(Prompt(tuple(streams), ""))}, count)

    @property
    def _about_the_weights(self) -> Record:
        return {"backbone": self.recipe.backbone, "lens_weights": self.training["weights"]}

    @cached_property
    def _trained(self) -> tuple["LensModel", Record]:
        require("torch", "transformers", "peft")
        from balmslab.lens.model import LensModel
        from balmslab.lens.training import train

        model = LensModel(replace(self.recipe, backbone=self._find(self.recipe.backbone).as_posix()))
        log = train(model, self.recipe, self._pairs, self.path)
        return model, {"log": log, "weights": model.digest(), "revision": model.revision}

    @property
    def _model(self) -> "LensModel":
        model, training = self._trained
        if training["weights"] != self.training["weights"]:
            raise UserError(
                f"The journal's LENS answers came from other weights than those in {self.path}. One row must not mix "
                "two models: choose another folder for this run, with no `replies_from`."
            )
        return model

    @cached_property
    def _most_tokens(self) -> int:
        answers = {pair.answer for pair in self._pairs}
        return max(map(self._model.count, answers)) + _SPARE_TOKENS

    def _generate(self, upcoming: list[tuple[str, Prompt]]) -> Record:
        """The answer to the first of ``upcoming``. The rest are made in the same batch, and kept for their turn."""
        if upcoming[0][0] not in self._ahead:
            model, start = self._model, time.perf_counter()
            texts = model.generate([prompt for _, prompt in upcoming], self._most_tokens)
            seconds = round((time.perf_counter() - start) / len(texts), 3)
            for (key, prompt), text in zip(upcoming, texts, strict=True):
                self._ahead[key] = asdict(Answer(text, model.prompt_tokens(prompt), model.count(text), seconds))
        return self._ahead.pop(upcoming[0][0])


def _fingerprint(prompt: Prompt) -> str:
    return _digest([str(prompt), *(np.nan_to_num(s.values, nan=np.inf).tobytes().hex() for s in prompt.streams)])


def _digest(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
