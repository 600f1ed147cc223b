import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from statsmodels.stats.multitest import multipletests

from balmslab import Scale
from balmslab.stats import metrics
from balmslab.stats.intervals import jackknife, ratio_gap
from balmslab.stats.scores import auroc_score
from balmslab.stats.significance import holm


def test_with_equal_groups_it_is_the_t_interval_of_their_means():
    values = np.random.default_rng(0).normal(size=(8, 5))
    estimate = jackknife(values.ravel(), np.repeat(range(8), 5))
    assert (estimate.low, estimate.high) == pytest.approx(stats.ttest_1samp(values.mean(1), 0).confidence_interval())


def test_it_covers_the_truth_when_a_persons_cases_are_alike():
    rng, people = np.random.default_rng(0), np.repeat(range(14), np.arange(14) + 5)
    estimates = [jackknife(rng.normal(size=14)[people] + rng.normal(size=len(people)), people) for _ in range(300)]
    assert 0.91 < np.mean([each.low < 0 < each.high for each in estimates]) < 0.98


@pytest.mark.parametrize(("values", "why"), [([1, 2, 3, 4], "needs 5 participants"), ([1] * 6, "the same figure")])
def test_an_interval_that_would_mislead_is_withheld(values, why):
    estimate = jackknife(values, range(len(values)))
    assert why in estimate.withheld
    assert estimate.value == np.mean(values)
    assert np.isnan(estimate.low)


def test_a_ratio_pools_its_totals():
    assert jackknife([1, 0, 3], ["a", "a", "b"], per=[2, 2, 12]).value == 0.25


def test_the_p_value_is_the_t_test_of_the_groups_means():
    values = np.random.default_rng(0).normal(0.3, size=(8, 5))
    assert jackknife(values.ravel(), np.repeat(range(8), 5)).p == pytest.approx(
        stats.ttest_1samp(values.mean(1), 0).pvalue
    )


def test_a_gap_between_ratios_covers_the_truth_and_gains_from_pairing():
    rng, people, covered = np.random.default_rng(0), np.repeat(range(14), 6), []
    for _ in range(300):
        claims, own_rate = rng.poisson([[3], [8]], (2, len(people))), rng.uniform(0.1, 0.7, 14)[people]
        faults = rng.binomial(claims, [own_rate, own_rate + 0.1])
        gap = ratio_gap(tuple(faults), people, per=tuple(claims))
        covered.append(gap.low < 0.1 < gap.high)
    alone = jackknife(faults[0], people, per=claims[0])
    assert 0.91 < np.mean(covered) < 0.98
    assert gap.high - gap.low < alone.high - alone.low


@pytest.mark.parametrize(("shared", "least", "most"), [(0, 0.93, 0.99), (1, 0.88, 0.98)])
def test_a_gap_allows_for_luck_that_a_whole_replicate_shares(shared, least, most):
    rng, (people, replicates, _) = np.random.default_rng(0), np.indices((12, 3, 2)).reshape(3, -1)
    covered = []
    for _ in range(200):
        after = rng.normal(0, 0.5, 12)[people] + rng.normal(0, shared, 3)[replicates] + rng.normal(size=len(people))
        gap = ratio_gap((np.zeros(len(people)), after), people, replicates=replicates)
        covered.append(gap.low < 0 < gap.high)
    assert least < np.mean(covered) < most


def test_a_gap_that_rests_on_one_participant_has_no_interval():
    gap = ratio_gap(([1, 0, 0, 0, 0], [1, 2, 0, 1, 1]), range(5), per=([2, 0, 0, 0, 0], [2] * 5))
    assert (gap.value, "one participant" in gap.withheld) == (0, True)


def test_holm_steps_down_and_passes_over_what_was_not_tested():
    assert holm([np.nan, 0.04, 0.01, 0.03, 0.6]) == pytest.approx([np.nan, 0.09, 0.04, 0.09, 0.6], nan_ok=True)
    assert np.isnan(holm([np.nan])).all()
    tied = np.random.default_rng(0).beta(0.3, 3, 30).round(3)
    assert holm(tied) == pytest.approx(multipletests(tied, method="holm")[1])


def test_metrics_show_what_a_constant_answer_hides():
    scale, labels, always = Scale(min=1, max=5, better="high"), np.array([3.0] * 8 + [1, 2]), np.full(10, 3.0)
    assert metrics.macro_mae(labels, always, scale) == 1
    assert metrics.bad_day_sensitivity(labels, always, scale) == 0
    assert metrics.bad_day_sensitivity(labels, np.array([3.0] * 9 + [1]), scale) == 0.5
    assert metrics.mode_rate(always, scale) == 1
    assert np.isnan(metrics.within_person_r(labels, always, np.zeros(10)))


def test_knowing_only_who_someone_is_gives_no_within_person_correlation():
    labels, predictions = np.array([1.0, 2, 4, 5]), np.array([2.0, 1, 5, 4])
    assert metrics.within_person_r(labels, predictions, np.array(list("aabb"))) == pytest.approx(-1)


def test_binary_metrics_agree_with_scikit_learn():
    rng, scale = np.random.default_rng(0), Scale(min=0, max=1)
    labels, estimates = (rng.random(60) < 0.3).astype(float), rng.random(60).round(1)
    people = rng.integers(6, size=60)
    score = auroc_score(labels == 1, estimates, people)
    assert score.value == pytest.approx(roc_auc_score(labels, estimates)) == score.parts.mean()
    assert score.without_each == pytest.approx(
        [roc_auc_score(labels[people != p], estimates[people != p]) for p in range(6)]
    )
    expected = balanced_accuracy_score(labels, estimates >= 0.5)
    assert metrics.balanced_accuracy(labels, estimates, scale) == pytest.approx(expected)
