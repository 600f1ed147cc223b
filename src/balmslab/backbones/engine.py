"""A client as DSPy's language model."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import dspy
from dspy import lm15

from balmslab.backbones.adapter import PlainAdapter
from balmslab.backbones.dry_run import DryRunClient
from balmslab.backbones.exchange import Question, Reply
from balmslab.backbones.journal import Record, key_of
from balmslab.backbones.spec import DEFAULT_MAX_TOKENS, Backbone
from balmslab.cases.system import Trace
from balmslab.errors import UserError

_ADAPTER = PlainAdapter()


@dataclass(frozen=True)
class Decoding:
    """What replicates vary. A backbone's own ``temperature`` comes before this one."""

    replicate: int = 0
    temperature: float = 0.0
    seed: int = 0


def own_seed(seed: int, messages: list[dict[str, Any]]) -> int:
    """A seed for one prompt. With a single seed, all of a replicate's cases would be lucky or unlucky together."""
    return seed ^ (zlib.crc32(messages[-1]["content"].encode(errors="replace")) >> 1)


class ModelClient(Protocol):
    """A ``Client``, or what stands in for one: a ``DryRunClient`` in a dry run, a ``Relay`` on a cluster's worker."""

    @property
    def spec(self) -> Backbone: ...

    @property
    def shared(self) -> dict[str, Record]: ...

    def ask(self, question: Question, replicate: int = 0) -> Reply: ...

    def remember(self, request: Record, compute: Callable[[], Record]) -> Record | None: ...

    def raise_if_stopped(self) -> None: ...


class UnusableReply(Exception):
    """One call failed: its prompt was too long or refused, its reply was cut off, or the server kept failing."""


class Engine:
    """DSPy's engine interface, for one piece of work. Every call is written into that work's trace."""

    supports_response_schema = True
    supported_params = frozenset({"response_format", "temperature", "max_tokens"})

    def __init__(self, client: ModelClient, decoding: Decoding, trace: Trace) -> None:
        self.client, self.trace, self._decoding = client, trace, decoding

    @property
    def dry_run(self) -> bool:
        """Whether calls are only being counted. An agent should then make those too that it makes only at need."""
        return isinstance(self.client, DryRunClient)

    def complete(self, request: lm15.Request) -> lm15.Response:
        question = self._question(request)
        reply = self.client.ask(question, self._decoding.replicate)
        told = {name: value for name, value in vars(reply).items() if name != "sent"}
        self.trace.add("call", messages=question.messages, **told)
        if reply.error:
            raise UnusableReply(reply.error)
        usage = lm15.Usage(input_tokens=reply.prompt_tokens, output_tokens=reply.completion_tokens)
        return lm15.Response(None, request.model, lm15.Message.assistant(reply.text or " "), "stop", usage)

    def once(self, key: str, work: Callable[[], str]) -> str:
        """The text that ``work`` gives, computed once for all the cases that ask under the same key.

        Each of their traces gets a ``shared`` event with the cost, which the leaderboard counts once. The prompts are
        in the journal. An empty text stands for work that failed.
        """
        name = key_of({"key": key, "replicate": self._decoding.replicate})
        if name not in self.client.shared:
            own, self.trace = self.trace, Trace()
            try:
                text = work()
            finally:
                calls, self.trace = self.trace.of("call"), own
            tokens = sum(call["prompt_tokens"] + call["completion_tokens"] for call in calls)
            self.client.shared[name] = {"text": text, "tokens": tokens, "seconds": sum(c["seconds"] for c in calls)}
        self.trace.add("shared", key=name, **self.client.shared[name])
        return self.client.shared[name]["text"]

    def _question(self, request: lm15.Request) -> Question:
        messages = [{"role": "system", "content": str(request.system)}] if request.system else []
        messages += map(self._plain, request.messages)
        config, spec = request.config, self.client.spec
        temperatures = (config.temperature, spec.temperature, self._decoding.temperature)
        temperature = float(next(each for each in temperatures if each is not None))
        seed = self._decoding.seed + self._decoding.replicate
        return Question(
            messages=messages,
            schema=(config.response_format or {}).get("schema"),
            temperature=temperature,
            max_tokens=config.max_tokens or spec.max_tokens or DEFAULT_MAX_TOKENS,
            seed=own_seed(seed, messages) if temperature else seed,
            extensible=not (config.max_tokens or spec.max_tokens),
        )

    def _plain(self, message: lm15.Message) -> dict[str, Any]:
        texts = [part.text for part in message.parts if isinstance(part, lm15.TextPart)]
        images = [
            {"media_type": part.media_type, "data": part.data}
            for part in message.parts
            if isinstance(part, lm15.ImagePart) and part.data
        ]
        if len(texts) + len(images) < len(message.parts):
            raise UserError("An agent's prompt may hold only text, and images given as data rather than as links.")
        if images and self.client.spec.provider == "embedded":
            raise UserError(f"{self.client.spec.model} cannot read images. Name a served or hosted vision model.")
        return {"role": message.role, "content": "".join(texts)} | ({"images": images} if images else {})


@contextmanager
def using(client: ModelClient, decoding: Decoding, trace: Trace) -> Iterator[None]:
    """Send this thread's DSPy calls to ``client``. Each worker enters it for itself: threads inherit no context."""
    engine = Engine(client, decoding, trace)
    lm = dspy.BaseLM(client.spec.model, engine=engine, cache=False, num_retries=0)
    try:
        with dspy.context(lm=lm, adapter=_ADAPTER, disable_history=True, trace=[]):
            yield
    except dspy.LMUnexpectedError as error:
        if isinstance(error.__cause__, UserError):
            raise error.__cause__ from None
        raise
    finally:
        client.raise_if_stopped()


def active() -> Engine:
    """The engine of the work in hand, for agents that add to its trace or use its journal."""
    return dspy.settings.lm.engine


def answer_or_failure(step: dspy.Module, **inputs: Any) -> tuple[Any, str]:
    """A step's answer, or None with the reason why the model's reply was unusable."""
    try:
        return step(**inputs), ""
    except dspy.AdapterParseError as error:
        line = str(error).splitlines()[0]
        return None, f"unreadable reply: {'a field is missing' if line.startswith('Adapter ') else line[:200]}"
    except dspy.LMUnexpectedError as error:  # DSPy's wrapper for what an engine raises
        if isinstance(error.__cause__, UnusableReply):
            return None, str(error.__cause__)
        raise


def attempt(step: dspy.Module, **inputs: Any) -> dspy.Prediction | None:
    """The answer of a step that an agent can do without, or None if the reply was unusable."""
    return answer_or_failure(step, **inputs)[0]
