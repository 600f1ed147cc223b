"""A question to a model and its reply, as the plain values that the journal stores."""

import re
import zlib
from dataclasses import dataclass, field
from typing import Any, Protocol

CUT_OFF = "reply cut off"
_REPETITIVE = 4  # how well text compresses when it repeats itself; prose comes to about 2
# Words, runs of up to three digits, and runs of punctuation: few tokenizers take any of these as less than a token.
_PIECES = re.compile(r"[^\W\d]+|\d{1,3}|[^\w\s]+")
_IMAGE_TOKENS = 1600  # about what providers charge for a picture of a megapixel
_THINKING = re.compile(r"\A(?:\s*<think>(?!.*</think>)(.*)|\s*(?:<think>)?(.*)</think>)", re.DOTALL)


@dataclass(frozen=True)
class Question:
    """``schema`` is the JSON schema that the reply must follow.

    ``messages`` have a ``role`` and text ``content``, and only where there are any, ``images``: each a ``media_type``
    and its base64 ``data``. ``extensible`` says that ``max_tokens`` is only a default, which may be raised.
    """

    messages: list[dict[str, Any]]
    schema: dict[str, Any] | None
    temperature: float
    max_tokens: int
    seed: int
    extensible: bool = False

    def record(self) -> dict[str, Any]:
        """What the journal knows it by."""
        return {name: value for name, value in vars(self).items() if name != "extensible"}

    @property
    def text(self) -> str:
        return "\n".join(message["content"] for message in self.messages)

    @property
    def estimated_tokens(self) -> int:
        """The prompt's length, erring high: many tokenizers spend a token on each digit and each space before one."""
        framing = sum(5 + _IMAGE_TOKENS * len(message.get("images", ())) for message in self.messages)
        return len(_PIECES.findall(self.text)) + sum(map(str.isdigit, self.text)) + framing

    def was_cut(self, tokens_read: int, *, counted: bool = False) -> bool:
        """Whether a server that says it read so many tokens must have dropped part of the prompt, as Ollama does.

        Ollama cuts a prompt to its context, or to half of that and two or three tokens.

        Args:
            tokens_read: The server's figure.
            counted: Whether that is known to be a tokenizer's count. Some gateways only estimate it.
        """
        pieces, half = len(_PIECES.findall(self.text)), tokens_read & ~3
        usual = half >= 1024 and half.bit_count() == 1
        if usual and tokens_read - half >= 2 and (tokens_read < pieces or self.estimated_tokens > 1.8 * tokens_read):
            return True
        if usual and tokens_read == half:
            return tokens_read < pieces
        if counted and 0 < tokens_read < 0.7 * pieces:
            return True
        # No real context is under 256 tokens. Such a count is a placeholder, unless it looks like a limit.
        credible = tokens_read >= 256 or (tokens_read >= 32 and tokens_read.bit_count() == 1)
        return credible and tokens_read < 0.75 * min(len(self.text.split()), len(self.text) / 4)

    def cut_message(self, tokens_read: int) -> str:
        return f"prompt too long: the server read {tokens_read} tokens of about {self.estimated_tokens}"


@dataclass(frozen=True)
class Reply:
    """``error`` says why a reply is unusable. If it is ``transient``, the next live run asks again.

    ``sent`` holds the parameters that the server was sent otherwise than asked, with None for one that was left out.
    """

    text: str = ""
    thinking: str = ""
    finish: str = ""
    revision: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    error: str = ""
    transient: bool = False
    sent: dict[str, Any] = field(default_factory=dict)

    @property
    def cut_off(self) -> bool:
        return self.error.startswith(CUT_OFF)

    @property
    def mostly_thinking(self) -> bool:
        """Whether its tokens went on reasoning, which a provider may keep to itself."""
        return len(self.text) < max(self.completion_tokens, len(self.thinking), 1)

    def needs_more_than(self, max_tokens: int) -> bool:
        """Whether that cap cut it off while it still had something to say."""
        if not self.cut_off or (self.text and self.completion_tokens < 0.9 * max_tokens):  # as by the context's end
            return False
        ending = (self.thinking + self.text)[-1500:].encode(errors="replace")
        return len(ending) < _REPETITIVE * len(zlib.compress(ending))

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


_YES_OR_NO = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
GREETING = Question(  # a cheap call that holds no data
    [{"role": "user", "content": 'Reply with the JSON object {"ok": true}.'}],
    _YES_OR_NO | {"additionalProperties": False},
    temperature=0.0,
    max_tokens=32,
    seed=0,
)


class Model(Protocol):
    """Something that answers questions. ``ask`` raises ``UserError`` only when no further question can succeed."""

    def ask(self, question: Question) -> Reply: ...

    def revision(self) -> str | None:
        """Which weights will answer, where that can be known without asking."""

    def close(self) -> None: ...


def is_unfinished(text: str) -> bool:
    """Whether a reply is empty, or stops in the middle of a JSON object."""
    return not text.strip() or text.count("{") > text.count("}")


def split_thinking(text: str) -> tuple[str, str]:
    """A reasoning model's thoughts and its answer, so that a draft in the one is not taken for the other.

    Some chat templates open the ``<think>`` tag themselves, and a cut-off reply never closes it.
    """
    found = _THINKING.match(text)
    if not found:
        return "", text
    return (found[1] or found[2] or "").strip(), text[found.end() :].strip()
