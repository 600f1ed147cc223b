"""Whether the report finds a planted signal, and stays quiet on noise. Exits with 1 if a target is missed.

python benchmarks/planted.py [--seeds 40] [--first-seed 0] [KIND ...]

The studies are simulated: 30 people by 60 days, under default settings but for the track.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd
from scipy.stats import binom

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.planted import KINDS, found

LEAST_SHARE, LEAST_POWER, MOST_FALSE = 0.2, 0.9, 0.05


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    options, missed = parser.parse_args(), False
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for kind in options.kinds:
        for track in ("sensors", "sensors+history"):
            with tempfile.TemporaryDirectory() as folder:
                runs = pd.DataFrame(found(kind, seed, Path(folder), inputs=track) for seed in seeds)
            if kind.startswith("noise"):
                claims = (runs["sensors_help"] | (runs["better"] & (track == "sensors"))).sum()
                met = claims <= binom.ppf(0.95, len(runs), MOST_FALSE)
                outcome = f"a gain claimed in {claims} of {len(runs)}"
            else:
                due = runs[runs["oracle_share"] >= LEAST_SHARE]
                met = due["sensors_help"].sum() >= LEAST_POWER * len(due)
                outcome = (
                    f"the oracle saves {runs['oracle_share'].median():.0%}; found in {runs['sensors_help'].sum()} of "
                    f"{len(runs)}, and in {due['sensors_help'].sum()} of the {len(due)} where it saves a fifth"
                )
            print(f"{kind}, {track}: {outcome}{'' if met else '  MISSED'}", flush=True)
            missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
