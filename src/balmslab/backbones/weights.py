"""Finding the GGUF file that an ``embedded/...`` backbone names."""

import hashlib
import os
import re
from pathlib import Path

from balmslab.backbones import hub
from balmslab.errors import UserError

# Each file is named, so that a download that was cut short is not taken for a whole one.
_CONVERTIBLE = {
    r"HuggingFaceTB/SmolLM2-[\d.]+[MB]-Instruct": ("Q8_0", ["model.safetensors"]),
    r"ibm-granite/granite-3\.3-2b-instruct": ("Q4_0", [f"model-0000{part}-of-00002.safetensors" for part in (1, 2)]),
}
_SOURCE_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json"]
_PREFERRED = ("q8_0", "q4_k_m")


def locate(name: str) -> Path:
    """The file for a path, ``OWNER/REPO/FILE.gguf``, or ``OWNER/REPO``, downloading and converting it if need be."""
    parts = name.split("/")
    for pattern, (quantisation, weights) in _CONVERTIBLE.items():
        if re.fullmatch(pattern, name):
            return _converted(name, quantisation, weights)
    if (path := Path(name).expanduser()).is_file():
        return path
    if name.endswith(".gguf"):
        if len(parts) != 3 or Path(parts[0] or "/").expanduser().exists():
            raise UserError(f"The embedded model's file {name} does not exist.")
        return _from_hub("/".join(parts[:2]), parts[2])
    return _from_hub(name, None)


def revision(name: str) -> str | None:
    """What identifies the weights that ``locate`` would give, or None if they are not on this machine yet."""
    if (path := Path(name).expanduser()).is_file():
        with path.open("rb") as file:
            return f"sha256 {hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
    folder = hub.cached("/".join(name.split("/")[:2]))
    return f"commit {folder.name}" if folder else None


def _converted(repository: str, quantisation: str, weights: list[str]) -> Path:
    folder = hub.download(repository, [*_SOURCE_FILES, *weights])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "balmslab"
    target = cache / f"{repository.split('/')[1]}-{folder.name[:12]}-{quantisation}.gguf"
    if not target.exists():
        from balmslab.backbones.convert import to_gguf

        to_gguf(folder, target, quantisation)
    return target


def _from_hub(repository: str, file: str | None) -> Path:
    if file is None:
        local = hub.cached(repository)
        names = [path.name for path in local.glob("*.gguf")] if local else []
        file = _choose(repository, names or hub.file_names(repository))
    path = hub.download(repository, [file]) / file
    if not path.exists():
        raise UserError(f"{repository} has no file {file}.")
    return path


def _choose(repository: str, names: list[str]) -> str:
    files = sorted(name for name in names if name.endswith(".gguf") and "-of-" not in name and "mmproj" not in name)
    if not files:
        raise UserError(
            f"{repository} has no single-file GGUF model, and balmslab converts only SmolLM2 Instruct and Granite. "
            "Name a GGUF repository or file, or serve the model and give its api_base."
        )
    return next((file for kind in _PREFERRED for file in files if kind in file.lower()), files[0])
