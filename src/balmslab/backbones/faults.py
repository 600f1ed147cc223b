"""What a server's error means: for this attempt, for this prompt, or for the whole run."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any, Self

_LONGEST_MESSAGE = 300


def _words(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Gemini's limit for a minute also says "exceeded your current quota", so only OpenAI's code for it counts.
_NO_CREDIT = _words(
    "insufficient_quota", "billing_(hard_limit|not_active|error)", "credit balance", "insufficient (credit|balance)",
    "api usage limits", "key limit exceeded", "spend(ing)? (limit|cap)",
)  # fmt: skip
_FILTERED = _words(
    "content[ _]?(filter|policy|management)", "moderation", "flagged", "prompt injection", "prohibited[ _]content",
    "data_inspection_failed", "inappropriate content", "content exists risk",
)  # fmt: skip
_TOO_LONG = _words(
    "context[ _](length|size|window|limit)", "maximum (context|model|prompt) length", "token count .*exceeds",
    r"(prompt|input|messages?)\b[^.]* too long", "string_above_max_length",
)  # fmt: skip
_BAD_KEY = _words("api[ _]key[ _](not valid|invalid|expired)", "(invalid|incorrect|valid)[ _]api[ _]key")
_RATE_LIMIT = _words("rate[ _]limit")
_OUT_OF_TOKENS = _words("could not finish the message")
_RETRY_IN = re.compile(r"(?:retry|try again) (?:in|after) (\d+(?:\.\d+)?) ?s", re.IGNORECASE)


class Kind(Enum):
    TRANSIENT = auto()  # another attempt may succeed
    FILTERED = auto()
    TOO_LONG = auto()
    CUT_OFF = auto()
    REJECTED = auto()  # for a reason that is not recognised: perhaps the prompt, perhaps a setting
    BAD_KEY = auto()
    NO_CREDIT = auto()
    NOT_FOUND = auto()


@dataclass(frozen=True)
class Fault:
    """A server's error. ``code`` holds its codes and types, and ``param`` the parameter that it blames."""

    status: int
    message: str
    code: str = ""
    param: str = ""
    retry_after: float | None = None

    @classmethod
    def read(cls, status: int, body: str, headers: Mapping[str, str]) -> Self:
        """From a response. A router that has already sent 200 gives the real status in the body."""
        error = _innermost(body)
        if status == 200:
            status = error["code"] if isinstance(error.get("code"), int) and error["code"] >= 400 else 502
        message = " ".join(str(error.get("message") or "").split())
        code = " ".join(str(error[key]) for key in ("code", "type", "status", "error_type") if error.get(key))
        wait = _retry_after(headers, message)
        return cls(status, message[:_LONGEST_MESSAGE], code, str(error.get("param") or ""), wait)

    @property
    def kind(self) -> Kind:
        """The status comes before the words: a rate limit speaks of tokens, and a time-out of taking too long."""
        said = f"{self.code} {self.message}"
        if self.status >= 500 or self.status in (408, 409, 425, 499):
            return Kind.TRANSIENT
        if (self.status == 402 and not self.retry_after) or _NO_CREDIT.search(said):
            return Kind.NO_CREDIT
        if self.status in (402, 429) or _RATE_LIMIT.search(said):
            return Kind.TRANSIENT
        is_page = self.message.startswith("<")  # a firewall's, which is about no one prompt
        if self.status in (400, 403, 422, 451) and _FILTERED.search(said) and not is_page:
            return Kind.FILTERED
        if self.status in (401, 403) or _BAD_KEY.search(said):
            return Kind.BAD_KEY
        if self.status in (404, 405, 410) or self.status < 400:  # a redirect is not followed: it could lead anywhere
            return Kind.NOT_FOUND
        if self.status == 413 or _TOO_LONG.search(said):
            return Kind.TOO_LONG
        return Kind.CUT_OFF if _OUT_OF_TOKENS.search(said) else Kind.REJECTED

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}"


def _innermost(body: Any) -> dict[str, Any]:
    """The error's fields. Gemini wraps them in an array, and OpenRouter quotes its upstream's in ``metadata.raw``."""
    if isinstance(body, str):
        try:
            parsed = json.loads(body)
        except (ValueError, RecursionError):
            parsed = None
        return _innermost(parsed) if isinstance(parsed, dict | list) else {"message": body}
    if isinstance(body, list) and body:
        return _innermost(body[0])
    if not isinstance(body, dict):
        return {}
    if inner := body.get("error") or body.get("detail"):
        return _innermost(inner) if isinstance(inner, dict | list) else body | _innermost(body.get("message") or inner)
    if isinstance(body.get("loc"), list):  # FastAPI's
        return {"message": f"{'.'.join(map(str, body['loc']))}: {body.get('msg')}", "type": body.get("type")}
    metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
    upstream = _innermost(metadata.get("raw"))
    kind = "moderation" if "flagged_input" in metadata else metadata.get("error_type") or upstream.get("code")
    return body | {key: upstream[key] for key in ("message", "param") if upstream.get(key)} | {"error_type": kind}


def _retry_after(headers: Mapping[str, str], message: str) -> float | None:
    if not (stated := headers.get("retry-after")):
        return float(found[1]) if (found := _RETRY_IN.search(message)) else None
    try:
        return float(stated) if stated[0].isdigit() else parsedate_to_datetime(stated).timestamp() - time.time()
    except ValueError:
        return None
