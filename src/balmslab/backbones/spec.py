"""A backbone as params name it: where its requests go, which key goes with them, and whether data leave the machine."""

import ipaddress
import os
import re
from collections.abc import Sequence
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator

from balmslab.backbones.providers import OLLAMA_CLOUD, PROVIDERS, Provider

DEFAULT_MAX_TOKENS = 1024
SHORT_TEXT = 400  # characters
RECORDED = ", recorded"  # after the name of a model that is replayed, and never called
_CLOUD_TAG = re.compile(r":\s*([^:/]*-)?cloud\s*$", re.IGNORECASE)
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class Backbone(BaseModel):
    """An entry of ``backbones``: a model's name alone, or a mapping with these keys. See docs/backbones.md."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    model: str
    api_base: str | tuple[str, ...] | None = None  # several servers may serve one model
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    response_format: Literal["json_schema", "json_object", "none"] = "json_schema"
    max_tokens: PositiveInt | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    context: PositiveInt = 8192
    max_chars: int | None = Field(default=None, ge=1, le=1999)  # embedded only; llama.cpp's grammars allow no more
    reasoning_effort: Effort | None = Field(default=None, exclude_if=lambda effort: effort is None)
    recorded: bool = Field(default=False, exclude_if=lambda recorded: not recorded)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        """An address from the environment becomes the entry's own, and so is recorded and is part of its identity."""
        entry = {"model": value} if isinstance(value, str) else value
        if not isinstance(entry, dict) or "api_base" in entry:
            return entry
        provider = PROVIDERS.get(str(entry.get("model")).partition("/")[0])
        address = _from_environment(provider) if provider else None
        return entry | {"api_base": address} if address else entry

    @field_validator("model")
    @classmethod
    def _check_model(cls, model: str) -> str:
        provider, _, name = model.partition("/")
        if provider not in PROVIDERS or not name:
            raise ValueError(
                f"{model!r} must be PROVIDER/NAME, with one of {', '.join(PROVIDERS)}. "
                "Any other OpenAI-compatible server is openai/NAME, with its api_base"
            )
        return model

    @field_validator("api_base", mode="before")
    @classmethod
    def _check_addresses(cls, given: Any) -> str | tuple[str, ...] | None:
        if given is None:
            return None
        addresses = tuple(dict.fromkeys(map(_checked, given if given and isinstance(given, list | tuple) else [given])))
        return addresses if len(addresses) > 1 else addresses[0]

    @model_validator(mode="after")
    def _check_provider(self) -> Self:
        if self.provider == "embedded" and self.api_base:
            raise ValueError("an embedded model has no api_base; name a served one openai/NAME")
        if self.provider != "embedded" and not self.api_base and not self._service.address:
            raise ValueError(f"{self.model} needs its address in api_base, or in {self._service.address_variables[0]}")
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
        name = self.identity if sum(other.model == self.model for other in among) > 1 else self.model
        return f"{name}{RECORDED}" if self.recorded else name

    @property
    def servers(self) -> list[str]:
        """Where requests are posted: nowhere, for an embedded or a recorded model."""
        return [] if self.provider == "embedded" or self.recorded else self._bases or [self._service.address]

    @property
    def addresses(self) -> list[str]:
        """Wherever a prompt may end up. Ollama passes one for a model with a cloud tag on to its own service."""
        return [*self.servers, OLLAMA_CLOUD] if self.servers and _CLOUD_TAG.search(self.name) else self.servers

    @property
    def hosted(self) -> bool:
        """Whether the provider's own service answers."""
        return any(map(self._service.owns, self.servers))

    @property
    def ambient_address(self) -> str | None:
        """Another address that the user's environment gives the provider."""
        return _from_environment(self._service)

    def key_variable(self, server: str) -> str | None:
        """The environment variable whose key may be sent to one of ``servers``, if any may.

        Params files are shared, so an ``api_base`` alone earns no key. The user's environment is their own.
        """
        trusted = self._service.owns(server) or server == self.ambient_address
        return self.api_key_env or (self._service.key_variable if trusted else None)

    @property
    def _service(self) -> Provider:
        return PROVIDERS[self.provider]

    @property
    def _bases(self) -> list[str]:
        return [self.api_base] if isinstance(self.api_base, str) else list(self.api_base or ())


def _from_environment(provider: Provider) -> str | None:
    address = os.environ[variable].strip().rstrip("/") if (variable := provider.address_variable) else None
    return None if address and provider.address in (address, f"{address}/v1") else address


def _checked(address: Any) -> str:
    if not isinstance(address, str):
        raise ValueError("it takes an address such as http://localhost:8000/v1, or a list of them")
    url = urlsplit(address)
    if url.username or url.password or url.fragment or not re.fullmatch(r"(api-version=[\w.-]+)?", url.query):
        raise ValueError("the address is stored with the results, so it may hold no password or query but api-version")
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
