"""Whether a sentence that the model wrote may stand, and as evidence or only as interpretation."""

import re
from dataclasses import dataclass

from balmslab.agents.grounded.references import Citation, Figures, Filled
from balmslab.claims import Finding, check
from balmslab.claims.grammar.mentions import Mentions
from balmslab.claims.grammar.tokens import tokenize
from balmslab.data.scale import Scale

_LONGEST = 400  # characters
_DIAGNOSIS = re.compile(
    r"\b(diagnos\w*|disorders?|syndromes?|diseases?|illness\w*|patholog\w*|clinical\w*|depress\w*|insomni\w*|apno?ea"
    r"|burn-?out|bipolar|mani[ac]|psychosis|psychotic|ptsd|adhd|suicid\w*|addict\w*|infection|suffer\w* from)\b",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"\b(should|ought to|must|needs? to|had better|recommend\w*|advis\w*|advice|benefit from|make sure|seek\w*"
    r"|consult\w*|therap\w*|treatment|medicat\w*|melatonin|intervention\w*|(would|could|might|may) help)\b"
    r"|^(try|consider|aim|avoid|keep|get|take|go|limit|reduce|increase|prioriti[sz]e|focus)\b",
    re.IGNORECASE,
)
_NUMERAL = re.compile(r"\d[\d,.]*")
_NO_FIGURE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d:\d\d|\bdays? \d+(?:(?:-|\u2013| to |,? and |, )\d+)*"
    r"|\b(?:past|last|previous|first) \d+ days",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sentence:
    """A draft with its references filled in. A ``fault`` is why it cannot stand, in words for its writer.

    It is ``false`` if the checker refutes a claim in it, and ``confirmed`` if it bears one out.
    """

    draft: str
    text: str
    citations: tuple[Citation, ...] = ()
    fault: str = ""
    false: bool = False
    confirmed: bool = False


def vet(draft: str, figures: Figures) -> Sentence:
    draft = " ".join(draft.split())
    filled = figures.fill(draft.rstrip(".,;:") + ".")
    if len(filled.text) > _LONGEST:
        return Sentence(draft[:_LONGEST], filled.text[:_LONGEST], fault="it is too long")
    findings = check(filled.text, figures.window)
    false = "; ".join(finding.reason for finding in findings if finding.is_fault)
    fault = f"it is false: {false}" if false else _breach(filled, findings, figures)
    confirmed = any(finding.verdict == "supported" for finding in findings)
    return Sentence(draft, filled.text, tuple(filled.citations), fault, bool(false), confirmed)


def _breach(filled: Filled, findings: list[Finding], figures: Figures) -> str:
    """Which of the rules in the prompt it breaks. A word for what the study itself asks about is no diagnosis."""
    if filled.unknown:
        return f"{filled.unknown[0]} refers to no known figure"
    if unnamed := next((each for each in filled.citations if not _is_named(each, filled.text, figures)), None):
        return f"it does not say in words what {{{unnamed.reference}}} is a figure of"
    asked = " ".join(figures.case.scales).casefold()
    if any(match[0][:7].casefold() not in asked for match in _DIAGNOSIS.finditer(filled.text)):
        return "it gives a diagnosis"
    if _ADVICE.search(filled.text):
        return "it gives advice"
    if numeral := _unchecked(filled, findings, figures.case.scale):
        return f"the figure {numeral} could not be checked, so cite it by a reference"
    return ""


def _is_named(citation: Citation, text: str, figures: Figures) -> bool:
    """Whether the sentence names the cited channel, by any of the words that the checker knows for it."""
    series = figures.channel(citation.reference.rpartition("@")[0])
    assert series
    tokens, mentions = tokenize(text), Mentions.of(figures.window)
    named = (mentions.read(tokens, start) for start in range(len(tokens)))
    return any(each and series.name in each[1].names for each in named)


def _unchecked(filled: Filled, findings: list[Finding], scale: Scale) -> str:
    """The first figure that neither code wrote nor the checker confirmed, and that is not the predicted score."""
    vouched = [(each.start, each.end) for each in filled.citations]
    vouched += [(each.start, each.end) for each in findings if each.verdict == "supported"]
    vouched += [match.span() for match in _NO_FIGURE.finditer(filled.text)]
    for match in _NUMERAL.finditer(filled.text):
        numeral, at = match[0].rstrip(".,"), match.start()
        is_a_claim = any(each.start <= at < each.end for each in findings)
        is_a_score = not is_a_claim and numeral.isdigit() and scale.holds(float(numeral))
        if not (is_a_score or any(start <= at < end for start, end in vouched)):
            return numeral
    return ""
