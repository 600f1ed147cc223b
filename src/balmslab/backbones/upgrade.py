"""Reading version 1 journals, which took some transient faults for a model's last word."""

from typing import Any

from balmslab.backbones.exchange import Question, is_unfinished


def upgraded(request: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    """A version 1 result, marked transient if it may have been, so that a live run asks again.

    Those lines kept neither the HTTP status nor the server's own finish reason. So every "too long" that a server
    reported is in doubt, as is every reply that is empty or stops in the middle of its JSON.
    """
    if "messages" not in request or request["backbone"].startswith("embedded/"):
        return result
    error, read = result.get("error", ""), result.get("prompt_tokens", 0)
    question = Question(request["messages"], None, 0, 0, 0)
    if not error and question.was_cut(read):
        return result | {"error": question.cut_message(read)}
    reported = error.startswith("prompt too long") and not error.startswith("prompt too long: the server read")
    unfinished = not error and is_unfinished(result.get("text", ""))
    return result | {"transient": True} if reported or unfinished else result
