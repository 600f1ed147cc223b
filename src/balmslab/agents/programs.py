"""A compiled agent on disk: its instructions and examples, and whom it learned from."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from balmslab.errors import UserError
from balmslab.files import write_text


class Program(BaseModel):
    """Plain JSON, so that loading one runs no code. Its examples are participants' data, and as private as the rest."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1
    agent: str
    cot: bool
    dataset: str
    target: str
    optimiser: str
    participants: list[str]
    state: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise UserError(f"Cannot read the program {path}: {error.strerror}.") from error
        except ValidationError as error:
            newer = error.errors()[0]["loc"] == ("format_version",)
            raise UserError(f"{path} {'needs a newer balmslab' if newer else 'is not a saved program'}.") from error

    def save(self, path: str | Path) -> None:
        write_text(Path(path), self.model_dump_json(indent=1) + "\n", private=True)

    def __repr__(self) -> str:
        examples = sum(len(part.get("demos", [])) for part in self.state.values())
        agent = f"{self.agent} + CoT" if self.cot else self.agent
        return f"{agent} compiled by {self.optimiser}: {examples} examples, from {len(self.participants)} participants"

    __str__ = __repr__
