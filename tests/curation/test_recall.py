"""The split among curators, and the recall estimate on simulated populations."""

import numpy as np
import pytest
from scipy.stats import beta

from ppi_spark.curation.recall import Band, recall_by_threshold, threshold_for
from ppi_spark.curation.recall_report import recall_report
from ppi_spark.curation.shares import Share
from ppi_spark.errors import InputError
from ppi_spark.evaluation.draws import uniform_draws

IDS = np.arange(-3000, 27_000)


def test_shares_are_even_and_cover_everything_once():
    held = np.array([Share(name, ["A", "B", "C"]).holds(IDS) for name in "ABC"])
    assert (held.sum(axis=0) == 1).all()
    assert held.mean(axis=1) == pytest.approx(1 / 3, abs=0.01)


def test_a_newcomer_takes_articles_and_moves_no_others():
    before, after = Share("A", ["A", "B", "C"]).holds(IDS), Share("a", ["D", "C", "B", "A"]).holds(IDS)
    assert ((before != after) == (before & Share("D", ["A", "B", "C", "D"]).holds(IDS))).all()


def test_a_misspelt_curator_is_refused():
    with pytest.raises(InputError, match="AA is not one of the curators: A, B"):
        Share("AA", ["A", "B"])


def test_lots_for_different_purposes_are_unrelated():
    assert abs(np.corrcoef(uniform_draws(IDS, "one"), uniform_draws(IDS, "other"))[0, 1]) < 0.02


def test_a_full_count_is_exact():
    bands = [
        Band(0, 50, 50, accepted=10, rejected=30),
        Band(0.4, 40, 40, curated=5, accepted=25, rejected=10),
    ]
    [recall] = recall_by_threshold(bands, 0.4)
    assert (recall.estimate, recall.low, recall.high) == (0.75, 0.75, 0.75)


def test_the_interval_is_jeffreys_where_only_one_band_is_sampled():
    bands = [Band(0, 10**7, 400, accepted=8, rejected=392), Band(0.4, 10**6, 10**6, accepted=10**6)]
    [recall] = recall_by_threshold(bands, 0.4)
    expected = 1 / (1 + 10 * beta.ppf([0.975, 0.025], 8.5, 392.5))
    assert (recall.low, recall.high) == pytest.approx(expected, abs=0.005)


def test_decisions_above_the_threshold_alone_give_no_estimate():
    assert recall_by_threshold([Band(0, 900, 9, waiting=9), Band(0.4, 50, 50, accepted=50)], 0.4) == []


@pytest.mark.parametrize("unread", [Band(0.1, 400, 5, waiting=5), Band(0.1, 400, 0)])
def test_a_band_that_nobody_read_gets_no_guess_and_widens_the_interval(unread, capsys):
    bands = [Band(0, 100, 100, rejected=100), unread, Band(0.4, 600, 600, accepted=600)]
    recalls = recall_by_threshold(bands, 0.4)
    assert [recall.estimate for recall in recalls] == [None, None]
    assert (recalls[-1].low, recalls[-1].high) == pytest.approx((0.6, 1), abs=0.01)
    recall_report(bands, recalls, 0.4, "no reviews").show()
    shown = capsys.readouterr().out
    assert "not read" in shown
    assert "about" not in shown


def test_a_threshold_is_given_only_when_the_sample_can_carry_it():
    def promised(sampled):
        low = Band(0, 20_000, sampled, rejected=sampled)
        middle = Band(0.1, 400, 200, accepted=50, rejected=150)
        return threshold_for(recall_by_threshold([low, middle, Band(0.4, 600, 600, accepted=600)], 0.4), 0.95)

    assert promised(50) is None
    assert promised(3000).threshold == 0.1


def test_intervals_cover_the_truth():
    random, covered = np.random.default_rng(1), []
    sizes, rates, samples = (20_000, 2000, 400, 600), (0.003, 0.04, 0.25, 0.7), (250, 60, 20, 600)
    for _ in range(100):
        relevant = random.binomial(sizes, rates)
        bands = []
        for least, size, good, sampled in zip((0, 0.02, 0.1, 0.4), sizes, relevant, samples, strict=True):
            read = sampled * 4 // 5
            accepted = random.hypergeometric(good, size - good, read)
            bands.append(Band(least, size, sampled, 0, accepted, read - accepted, sampled - read))
        recall = recall_by_threshold(bands, 0.4)[-1]
        covered.append(recall.low <= relevant[-1] / relevant.sum() <= recall.high)
        assert recall.high - recall.low < 0.45
    assert np.mean(covered) >= 0.9
