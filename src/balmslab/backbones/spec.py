"""A backbone as params name it, and whether calling it takes data off this machine."""

import ipaddress
import os
from collections.abc import Sequence
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator

_HOSTED = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com/v1"}


class Backbone(BaseModel):
    """An entry of ``backbones``: a model's name alone, or a mapping with these keys. See docs/backbones.md."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    model: str
    api_base: str | tuple[str, ...] | None = None  # several servers may serve one model
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    response_format: Literal["json_schema", "json_object", "none"] = "json_schema"
    max_tokens: PositiveInt = 1024
    temperature: float | None = Field(default=None, ge=0, le=2)
    context: PositiveInt = 8192
    max_chars: int = Field(default=400, ge=1, le=1999)  # embedded only; llama.cpp's grammars allow no more

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value

    @field_validator("model")
    @classmethod
    def _check_model(cls, model: str) -> str:
        provider, _, name = model.partition("/")
        if provider not in ("embedded", *_HOSTED) or not name:
            raise ValueError(f"{model!r} must be embedded/HUB_ID, embedded/FILE.gguf, openai/NAME or anthropic/NAME")
        return model

    @field_validator("api_base", mode="before")
    @classmethod
    def _check_addresses(cls, given: Any) -> str | tuple[str, ...] | None:
        if given is None:
            return None
        addresses = tuple(dict.fromkeys(map(_checked, given if given and isinstance(given, list | tuple) else [given])))
        return addresses if len(addresses) > 1 else addresses[0]

    @model_validator(mode="after")
    def _check_embedded(self) -> Self:
        if self.provider == "embedded" and self.api_base:
            raise ValueError("an embedded model has no api_base; name a served one openai/NAME")
        return self

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def name(self) -> str:
        return self.model.partition("/")[2]

    @property
    def identity(self) -> str:
        """What the journal files replies under: one name in two entries is two models. Only the first server counts."""
        return f"{self.model} at {self._bases[0]}" if self._bases else self.model

    def label(self, among: Sequence["Backbone"]) -> str:
        """The model's name, with its address only where that alone tells it from another."""
        return self.identity if sum(other.model == self.model for other in among) > 1 else self.model

    @property
    def addresses(self) -> list[str]:
        """Where requests go: nowhere, for an embedded model. The providers' usual variables are honoured."""
        if self.provider == "embedded":
            return []
        usual = os.environ.get(f"{self.provider.upper()}_BASE_URL") or _HOSTED[self.provider]
        bases = self._bases or [usual.rstrip("/")]
        return [f"{base}/v1" if self.provider == "anthropic" and not base.endswith("/v1") else base for base in bases]

    @property
    def key_variable(self) -> str:
        return self.api_key_env or f"{self.provider.upper()}_API_KEY"

    @property
    def _bases(self) -> list[str]:
        return [self.api_base] if isinstance(self.api_base, str) else list(self.api_base or ())


def _checked(address: Any) -> str:
    if not isinstance(address, str):
        raise ValueError("it takes an address such as http://localhost:8000/v1, or a list of them")
    url = urlsplit(address)
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("the address is stored with the results, so it may hold no password or query")
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError(f"{address!r} is not an address such as http://localhost:8000/v1")
    return address.rstrip("/")


def is_remote(address: str) -> bool:
    """Whether an address is off this machine, judged by its text alone. Any name but ``localhost`` is."""
    host = urlsplit(address).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host != "localhost"
