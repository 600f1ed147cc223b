"""The person whom the name of a folder, a file or a sheet stands for."""

import re
from collections import defaultdict
from collections.abc import Collection

from balmslab.data.formats.form import Feed
from balmslab.data.raw.cells import key
from balmslab.data.tables.layout import Table
from balmslab.errors import UserError

Place = tuple[str, ...]  # the folders, the file's stem and the sheet
_WHEN = [
    r"(19|20)\d\d([-_. ]?[01]\d([-_. ]?[0-3]\d(T[\d-]+Z?)?)?)?",
    r"\d\d?[-_.]\d\d?[-_.]\d{2,4}",
    r"(week|wave|part|month|day|batch|export|sheet|takeout|v)[-_ ]?\d+",
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?",
    "aug(ust)?|sept?(ember)?|oct(ober)?|nov(ember)?|dec(ember)?",
]
_NOBODY = re.compile(rf"(?<![^\W_])({'|'.join(_WHEN)})(?![^\W_])|\(\d+\)", re.IGNORECASE)
_CODE = re.compile(r"[^\W\d_]*[-_ ]?\d+")
_PREFIXED = re.compile(r"(?:p|pp|s|id|sub|subj|subject|participant|user)[-_ ]?(\d+)", re.IGNORECASE)


def place_of(each: Table | Feed) -> Place:
    if isinstance(each, Feed):  # whose path may be a folder's
        return *each.path.parts, "", ""
    return *each.path.parent.parts, each.path.stem, each.sheet.label.partition(", sheet ")[2]


def folded(name: str) -> str:
    """What two spellings of one person share."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", key(name))


class Register:
    """The people whom some file names, to be looked for in the paths of the others."""

    def __init__(self, people: Collection[str]) -> None:
        self.people, self.spellings = people, defaultdict[str, set[str]](set)
        for person in people:
            self.spellings[folded(person)].add(person)

    def owner(self, place: Place) -> str | None:
        if len(named := self._named(place)) > 1:
            path = "/".join(filter(None, place))
            raise UserError(f"{path} could be {' or '.join(sorted(named))}'s. Leave only one in its path.")
        return next(iter(named), None)

    def has_one(self, place: Place) -> bool:
        return len(self._named(place)) == 1

    def _named(self, place: Place) -> set[str]:
        """Those whom a part of the path is, or else has among its words. 007 is 7, and so is p07."""
        words = [re.findall(r"[^\W_]+", _NOBODY.sub(" ", part)) for part in place]
        runs = ["".join(own[at : at + length]) for own in words for length in (1, 2, 3) for at in range(len(own))]
        bare = [prefixed[1] for run in runs if (prefixed := _PREFIXED.fullmatch(run))]
        for candidates in (place, runs, bare):
            if found := {name for name in candidates if name and folded(name) in self.spellings}:
                return {name if name in self.people else min(self.spellings[folded(name)]) for name in found}
        return set()


def coded_folders(places: Collection[Place]) -> set[str]:
    """Those whose names look like people's codes."""
    return {part for place in places for part in place[:-2] if _CODE.fullmatch(_NOBODY.sub("", part))}


def differing_names(places: list[Place]) -> list[str]:
    """For each place, the first part in which they differ by more than a date. Empty if they never do."""
    for depth in range(min(map(len, places))):
        parts = [re.split(r"([\W_]+)", _NOBODY.sub("", place[depth])) for place in places]
        if len({key("".join(words)) for words in parts}) == 1:
            continue
        if all(depth < len(place) - 2 for place in places):
            return [place[depth] for place in places]
        shared = set.intersection(*(set(filter(str.isalpha, words)) for words in parts))
        return ["".join(word for word in words if word not in shared).strip(" _-.") for words in parts]
    return []
