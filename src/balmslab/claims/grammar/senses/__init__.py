"""Words whose neighbours decide what they mean. Each rule looks at a phrase with one of its tags, and may retag it."""

from collections.abc import Callable
from functools import cache

from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import Phrase
from balmslab.claims.grammar.senses import numbers, words

_Rule = tuple[tuple[str, ...], Callable[[list[Phrase], int, Context], None]]


def settle(phrases: list[Phrase], context: Context) -> None:
    """Give each ambiguous phrase its sense, in place; then tag the figures that are sizes."""
    for index, phrase in enumerate(phrases):
        for tags, rule in _rules(phrase.tags):
            if not phrase.tags.isdisjoint(tags):  # an earlier rule may have settled it
                rule(phrases, index, context)
    numbers.mark_sizes(phrases)


@cache
def _rules(tags: frozenset[str]) -> list[_Rule]:
    return [rule for rule in (*words.RULES, *numbers.RULES) if not tags.isdisjoint(rule[0])]
