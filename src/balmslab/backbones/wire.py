"""A question as one server's HTTP request, and its response as a reply. DSPy's lm15 writes and reads the formats."""

import json
import re
import sys
import threading
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from dspy import lm15

from balmslab.backbones.exchange import CUT_OFF, Question, Reply, is_unfinished, split_thinking
from balmslab.backbones.faults import Fault, Kind
from balmslab.backbones.providers import PROVIDERS
from balmslab.backbones.schemas import without_bounds
from balmslab.backbones.spec import Backbone

_CAPS = ("max_tokens", "max_completion_tokens")
_SPELLINGS = {
    "temperature": r"\btemperature\b",
    "seed": r"\b(random_)?seed\b",
    "max_tokens_field": r"\bmax_(completion_)?tokens\b",
    "response_format": r"response_format|json_schema|json_object|output_config\.format|output format|structured output",
    "reasoning_effort": r"\b(reasoning[_.])?effort\b|\bthinking\b",
}
_REFUSED = re.compile(
    r"unsupported|(not|n't) (support|allow|permit|avail|enabled)|unavailable|unknown|unrecogni[sz]ed|unexpected"
    r"|deprecated|extra[_ ]|\bonly\b|must be",
    re.IGNORECASE,
)
_CAP_TOO_LARGE = re.compile(r"max_(completion_|new_)?tokens|output tokens|in the (completion|output)")
_SIMPLER_FORMAT = {"json_schema": "json_object", "json_object": "none"}
_INTERRUPTED = {"error", "abort", "aborted", "cancelled", "network_error", "insufficient_system_resource"}


class Interrupted(Exception):
    """A 200 that holds no whole reply, through no doing of the model's."""


@dataclass(frozen=True)
class Post:
    """A request. ``sent`` says how it differs from what the question and the entry ask for."""

    question: Question
    request: lm15.Request
    headers: dict[str, str]
    body: dict[str, Any]
    sent: dict[str, Any]


class Wire:
    """Speaks to one server, and leaves out or renames from then on each parameter that the server refuses."""

    def __init__(self, spec: Backbone, server: str, key: str) -> None:
        self._spec, self._key = spec, key
        self._anthropic = spec.provider == "anthropic"
        self.url = _url(spec, server)
        self._azure = spec.provider == "azure" or "?api-version=" in server
        # OpenAI's and Azure's reasoning models refuse max_tokens, and Ollama ignores any other name in silence.
        self._cap = _CAPS[self._azure or PROVIDERS["openai"].owns(server)]
        self._changes: dict[str, Any] = {"seed": None} if spec.provider in ("anthropic", "gemini") else {}
        self._lock = threading.Lock()
        self.is_ollama = False  # until a reply says so
        connection = {"api_key": key or "none", "base_url": server}
        if self._anthropic:
            self._lm = lm15.AnthropicLM(**connection)
        else:
            compat = "openrouter" if spec.provider == "openrouter" else None
            self._lm = lm15.OpenAIChatLM(**connection, compat=compat)

    def write(self, question: Question, *, capped: bool = True) -> Post:
        """The request for a question. Without ``capped``, the server's own limit on a reply's length holds."""
        sent = dict(self._changes)
        request = self._request(question, sent)
        built = self._lm.build_request(request, False)
        body, headers = json.loads(built.body), dict(built.headers)
        cap = next(body.pop(name) for name in _CAPS if name in body)
        if capped:
            body[sent.get("max_tokens_field", self._cap)] = cap
        if not capped or cap != question.max_tokens:  # lm15 adds an older Claude's thinking budget to it
            sent["max_tokens"] = cap if capped else None
        if body.get("temperature") != question.temperature:  # which lm15 holds to a provider's range
            sent["temperature"] = body.get("temperature")
        if self._azure and not self._anthropic:
            headers["api-key"] = headers.pop("Authorization").removeprefix("Bearer ")
        return Post(question, request, headers, body, sent)

    def adapt(self, post: Post, fault: Fault) -> bool:
        """Whether the fault is about a parameter that can be done without. If so, ``write`` now does without it."""
        name = _refused_parameter(fault)
        if not name or not (change := self._without(name, post)):
            return False
        with self._lock:
            if self._changes.get(name, ...) not in (change[name], "none"):  # or another thread was first
                self._changes |= change
                remedy = f"leave {name} out" if change[name] in (None, "none") else f"use {change[name]}"
                print(f"Calls to {self._spec.model} now {remedy}. It said: {fault.message}", file=sys.stderr)
        return True

    def cap_is_too_large(self, post: Post, fault: Fault) -> bool:
        """vLLM refuses a prompt that fits, if the longest reply would not fit as well."""
        can_drop = not self._anthropic and any(name in post.body for name in _CAPS)
        return can_drop and fault.kind in (Kind.TOO_LONG, Kind.REJECTED) and bool(_CAP_TOO_LARGE.search(fault.message))

    def read(self, post: Post, content: bytes, seconds: float) -> Reply | Fault:
        """The reply in a 200's body, or the error in it.

        Raises:
            Interrupted: If it holds neither.
        """
        try:
            return self._read(post, content, seconds)
        except (lm15.LM15Error, ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
            raise Interrupted(f"unreadable response ({self.scrubbed(str(error))[:200]})") from None

    def scrubbed(self, text: str) -> str:
        """Servers quote a bad key back. A short one is a placeholder such as EMPTY, and may be an ordinary word."""
        text = text.encode(errors="replace").decode()
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _request(self, question: Question, changes: dict[str, Any]) -> lm15.Request:
        kind = changes.get("response_format", self._spec.response_format) if question.schema else "none"
        response_format: dict[str, Any] | None = None
        if kind == "json_schema":
            schema = without_bounds(question.schema) if self._anthropic else question.schema
            response_format = {"type": "json_schema", "name": "answer", "schema": schema, "strict": True}
        elif kind == "json_object" and not self._anthropic:
            response_format = {"type": "json_object"}
        effort = changes.get("reasoning_effort", self._spec.reasoning_effort)
        config = lm15.Config(
            max_tokens=question.max_tokens,
            temperature=changes.get("temperature", question.temperature),
            seed=changes.get("seed", question.seed),
            response_format=response_format,
            reasoning=lm15.Reasoning(effort="off" if effort == "none" else effort) if effort else None,
        )
        system = [message["content"] for message in question.messages if message["role"] == "system"]
        turns = [_turn(message) for message in question.messages if message["role"] != "system"]
        return lm15.Request(self._spec.name, tuple(turns), system="\n\n".join(system) or None, config=config)

    def _without(self, name: str, post: Post) -> dict[str, Any] | None:
        config = post.request.config
        if name == "response_format":
            kind = (config.response_format or {}).get("type")
            return {name: "none" if self._anthropic else _SIMPLER_FORMAT[kind]} if kind else None
        if name == "max_tokens_field":
            return None if self._anthropic or name in post.sent else {name: _CAPS[self._cap == _CAPS[0]]}
        value = config.reasoning if name == "reasoning_effort" else getattr(config, name)
        return None if value is None else {name: None}

    def _read(self, post: Post, content: bytes, seconds: float) -> Reply | Fault:
        body = json.loads(content)
        choice: dict[str, Any] = body if self._anthropic else next(iter(body.get("choices") or []), {})
        if error := body.get("error") or choice.get("error"):
            return Fault.read(200, self.scrubbed(json.dumps({"error": error})), {})
        finish = str(choice.get("stop_reason" if self._anthropic else "finish_reason") or "").lower()
        if finish in _INTERRUPTED:
            raise Interrupted(f"the server broke off its reply, with the finish reason {finish!r}")
        response = self._lm.parse_response(post.request, lm15.providers.HttpResponse(200, "OK", [], content))

        def joined(kind: Any) -> str:
            return self.scrubbed("".join(part.text for part in response.message.parts if isinstance(part, kind)))

        # lm15 hands back a reply to some schemas, such as a choice of 0 or 1, already parsed.
        parsed = "".join(json.dumps(part.value) for part in response.message.parts if isinstance(part, lm15.DataPart))
        thinking, text = split_thinking(joined(lm15.TextPart) + self.scrubbed(parsed))
        refusal = joined(lm15.RefusalPart)
        if not finish and not refusal and is_unfinished(text):
            raise Interrupted("the response holds no finished reply")
        question, (read, written) = post.question, self._tokens(response.usage)
        error = ""
        self.is_ollama = body.get("system_fingerprint") == "fp_ollama"
        if question.was_cut(read, counted=self.is_ollama):
            error = question.cut_message(read)
        elif refusal or response.finish_reason == "content_filter" or finish.startswith("content_filter"):
            error = f"reply refused: {' '.join(refusal.split())[:300] or 'the provider filtered it'}"
        elif response.finish_reason == "length":
            error = f"{CUT_OFF}: it reached max_tokens ({question.max_tokens}) or the end of the context"
        return Reply(
            text=text or refusal,
            thinking=joined(lm15.ThinkingPart) or thinking,
            finish=response.finish_reason,
            revision=response.model,
            prompt_tokens=read or question.estimated_tokens,
            completion_tokens=written or len(thinking + text) // 3,
            seconds=round(seconds, 3),
            error=error,
            sent=post.sent,
        )

    def _tokens(self, usage: lm15.Usage) -> tuple[int, int]:
        read, written = usage.input_tokens or 0, usage.output_tokens or 0
        if self._anthropic:  # which counts cached tokens apart
            return read + (usage.cache_read_tokens or 0) + (usage.cache_write_tokens or 0), written
        return read, max(written, (usage.total_tokens or 0) - read if read else 0)  # Gemini's thoughts are only there


def _refused_parameter(fault: Fault) -> str | None:
    """The first that the message names, since it may go on to recommend another. A faulty schema is not a refusal."""
    said = f"{fault.param} {fault.message} {fault.code}"
    if fault.kind is not Kind.REJECTED or not _REFUSED.search(said) or _is_about_a_value(said):
        return None
    places = {name: found.start() for name, spelling in _SPELLINGS.items() if (found := re.search(spelling, said))}
    return min(places, key=places.__getitem__, default=None)


def _is_about_a_value(said: str) -> bool:
    return bool(re.search(r"invalid schema|format\.schema|too large|less than|at most", said, re.IGNORECASE))


def _url(spec: Backbone, server: str) -> str:
    """An address may be a host alone, the API's root, or the whole URL that Azure's portal shows."""
    url = urlsplit(server)
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    if spec.provider == "azure" and "/deployments/" not in path and not path.endswith("/v1"):
        path = path.removesuffix("/openai") + (f"/openai/deployments/{quote(spec.name)}" if url.query else "/openai/v1")
    elif spec.provider in ("anthropic", "ollama", "ollama_chat") or (spec.provider == "hosted_vllm" and not path):
        path = path.removesuffix("/v1") + "/v1"
    return url._replace(path=path + ("/messages" if spec.provider == "anthropic" else "/chat/completions")).geturl()


def _turn(message: dict[str, Any]) -> lm15.Message:
    images = [lm15.ImagePart(**image) for image in message.get("images", ())]
    return getattr(lm15.Message, message["role"])([message["content"], *images])
