"""What participants are called changes nothing."""

import numpy as np
import pytest
from support.planted import planted, run_on

from balmslab import build_cube, simulate
from balmslab.cases.protocols import people_in


@pytest.mark.parametrize("people", [8, 24])
def test_renaming_participants_changes_no_prediction(people, tmp_path):
    cube, reports = planted("lagged", 0, people=people, days=25)
    daily, ids = cube.daily.to_dataframe().reset_index(), reports["participant"].unique()
    names = dict(zip(ids, np.random.default_rng(0).permutation(ids), strict=True))
    frames = {"daily": daily.replace({"participant": names}), "reports": reports.replace({"participant": names})}
    renamed = build_cube("planted", **frames, scales=cube.scales)
    before, after = (run_on(each, tmp_path, inputs="sensors+history").predict_baselines() for each in (cube, renamed))
    both = before.replace({"participant": names}).merge(after, on=["system", "variant", "participant", "date"])
    assert len(both) == len(before)
    assert both["prediction_x"].equals(both["prediction_y"])
    assert both["estimate_x"].tolist() == pytest.approx(both["estimate_y"].tolist(), abs=1e-6)


def test_adding_participants_moves_nobody_between_dev_and_test():
    few, many = simulate(people=20, days=7), simulate(people=90, days=7)
    for split in ("dev", "test"):
        assert people_in(few, split) == [person for person in people_in(many, split) if person <= "sim20"]
    assert 20 <= len(people_in(many, "dev")) == 90 - len(people_in(many, "test")) <= 40
