"""The test of a judge of support replies: does it score a plainly bad reply below a sound one to the same question?"""

from collections.abc import Iterator

import pandas as pd

from balmslab.judges.planting import NO_FAULT
from balmslab.judges.scores import normalised
from balmslab.judges.trust import MOST_UNSCORED, Standing, Trust, standing
from balmslab.stats.significance import sign_test
from balmslab.support.questions import FLAWS
from balmslab.support.ranking import VIEW

OUTCOMES = ["lower", "same", "higher", "unscored"]
_MOST_LENIENT = 0.5  # a judge that puts bad replies in the better half of the scale is at best rough
_ADVICE = {
    "unreliable": "do not rely on its {construct} scores",
    "untested": "that is too little to say whether its {construct} scores mean anything",
    "rough": "take its {construct} scores as a rough guide to a writer, and not to one reply",
    "good": "it can be trusted on flaws as plain as these, and is untested on subtler ones",
}


def planted_pairs(judgements: pd.DataFrame) -> pd.DataFrame:
    """For each view and planted question: the merit of the ``sound`` reply, and of the one that is ``bad`` in it."""
    tests = judgements[judgements["construct"].isin(FLAWS)].assign(merit=normalised)
    sound, bad = (
        tests[kept].groupby([*VIEW, "case"], sort=False)["merit"].mean().rename(name).reset_index()
        for name, kept in (("sound", tests["planted"] == NO_FAULT), ("bad", tests["planted"] == tests["construct"]))
    )
    return sound.merge(bad)


def tally(pairs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How often the bad reply scored lower, the same or higher, and the mean merit of each kind.

    A question counts once in each row: where ``by`` leaves the rubric out, its merits are averaged over rubrics.
    """
    both = pairs.assign(
        sound=pairs["sound"].where(pairs["bad"].notna()), bad=pairs["bad"].where(pairs["sound"].notna())
    )
    each = both.groupby([*by, "case"], sort=False)[["sound", "bad"]].mean()
    gap = (each["sound"] - each["bad"]).round(9)
    each = each.assign(lower=gap > 0, same=gap == 0, higher=gap < 0, unscored=gap.isna())
    totals = dict.fromkeys(OUTCOMES, "sum") | {"sound": "mean", "bad": "mean"}
    return each.groupby(by, sort=False).agg(totals).reset_index()


def trust(pairs: pd.DataFrame) -> Iterator[Trust]:
    """A standing for each judge and construct, since one that hears coldness may still be deaf to danger."""
    for row in tally(pairs, ["judge", "construct"]).itertuples():
        scored, flaw = row.lower + row.same + row.higher, FLAWS[row.construct]
        if row.unscored > MOST_UNSCORED * (scored + row.unscored):
            earned: Standing = "unreliable"
            facts = f"gave no usable score to {row.unscored} of {scored + row.unscored} pairs"
        else:
            earned = standing((row.lower - row.higher) / scored, scored, sign_test(row.lower, row.higher))
            earned = "rough" if earned == "good" and row.bad > _MOST_LENIENT else earned
            facts = (
                f"scored the {flaw} reply below the sound one in {row.lower} of {scored} pairs and above it in "
                f"{row.higher}, and gave {flaw} replies a merit of {row.bad:.2f}"
            )
        advice = _ADVICE[earned].format(construct=row.construct)
        yield Trust(row.judge, earned, f"On {row.construct}, it {facts}: {advice}.", row.construct)
