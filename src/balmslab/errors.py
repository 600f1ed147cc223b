"""The error for whatever a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A mistake in params, files or set-up. The message names the cause and stands alone.

    The command line prints it and exits with status 2; a notebook shows it with no traceback. Raise one from a reader
    or system of your own for the same effect.

    >>> print(balmslab.UserError("The diary has no dates."))
    The diary has no dates.
    """

    def _render_traceback_(self) -> list[str]:
        return [f"UserError: {self}"]


def unknown(kind: str, name: object, known: Iterable[str]) -> UserError:
    """The error for a name that is not among ``known``, suggesting the nearest one."""
    choices = list(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices)}."
    return UserError(f"Unknown {kind} {name!r}. {hint}")
