"""The providers that a backbone's name may begin with, under the prefixes that DSPy uses."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

OLLAMA_CLOUD = "https://ollama.com"


@dataclass(frozen=True)
class Provider:
    """A service, or a kind of server.

    Attributes:
        address: Where it is, unless an entry or the environment says otherwise.
        hosts: A pattern of the hosts that are the provider's own.
        key_variables: Environment variables that may hold its key, the usual one first.
        address_variables: Those that may hold another address for it.
        price_list: Its id in genai-prices.
    """

    address: str = ""
    hosts: str = ""
    key_variables: tuple[str, ...] = ()
    address_variables: tuple[str, ...] = ()
    price_list: str = ""

    def owns(self, address: str) -> bool:
        """Whether an address is the provider's own service, over TLS."""
        url = urlsplit(address)
        return bool(self.hosts and url.scheme == "https" and re.fullmatch(self.hosts, url.hostname or ""))

    @property
    def key_variable(self) -> str:
        return _first_set(self.key_variables) or self.key_variables[0]

    @property
    def address_variable(self) -> str | None:
        """The one that is set, if any is."""
        return _first_set(self.address_variables)


_OLLAMA = Provider("http://localhost:11434", r"ollama\.com", ("OLLAMA_API_KEY",), ("OLLAMA_API_BASE",))
PROVIDERS = {
    "embedded": Provider(),
    "openai": Provider(
        "https://api.openai.com/v1", r"(\w+\.)?api\.openai\.com", ("OPENAI_API_KEY",), ("OPENAI_BASE_URL",), "openai"
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        r"api\.anthropic\.com",
        ("ANTHROPIC_API_KEY",),
        ("ANTHROPIC_BASE_URL",),
        "anthropic",
    ),
    "azure": Provider(
        "",
        r"[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com",
        ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY"),
        ("AZURE_API_BASE", "AZURE_OPENAI_ENDPOINT"),
        "azure",
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        r"generativelanguage\.googleapis\.com",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        price_list="google",
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", r"(\w+\.)?openrouter\.ai", ("OPENROUTER_API_KEY",), price_list="openrouter"
    ),
    "ollama_chat": _OLLAMA,
    "ollama": _OLLAMA,
    "hosted_vllm": Provider("", "", ("HOSTED_VLLM_API_KEY",), ("HOSTED_VLLM_API_BASE",)),
}


def _first_set(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), None)
