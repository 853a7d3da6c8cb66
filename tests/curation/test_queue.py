"""`queue` and `recall` on made-up mirrors."""

import json

import pytest
from made_up import RELEVANT, Mirror, deletion, record, relevant

PREPRINT = ("Preprint",)


class Team:
    def __init__(self, cli, folder):
        self.cli, self.folder, self.mirror, self.store = (
            cli,
            folder,
            Mirror(folder / "mirror"),
            folder / "store",
        )

    def load(self, *records):
        self.mirror.baseline(1, *records)
        self.cli("ingest", self.mirror, "--store", self.store, "--no-spark")
        self.cli("score", "--store", self.store, "--no-spark")

    def night(self, number, *records):
        (self.mirror.baseline if number == 1 else self.mirror.update)(number, *records)
        self.cli("nightly", self.mirror, "--store", self.store, "--no-spark")

    def rows(self, *options):
        return [
            json.loads(line) for line in self.cli("queue", "--store", self.store, *options).out.splitlines()
        ]

    def queue(self, *options):
        return sorted(row["pmid"] for row in self.rows("--spot-checks", 0, *options))

    def checks(self, *options):
        return {row["pmid"] for row in self.rows(*options) if row["spot_check"]}

    def decide(self, decision, *pmids, curator="A"):
        file = self.folder / "decisions.csv"
        file.write_text("pmid,decision\n" + "".join(f"{pmid},{decision}\n" for pmid in pmids))
        self.cli("decide", file, "--store", self.store, "--curator", curator)


@pytest.fixture
def team(cli, tmp_path):
    return Team(cli, tmp_path)


def test_unread_articles_stay_and_decided_ones_never_return(team):
    team.night(1, relevant(1), record(2))
    assert (team.queue(), team.queue("--backlog")) == ([], [1])
    team.night(2, *map(relevant, (3, 4, 5, 6, 7)), record(8))
    team.decide("accept", 3)
    team.decide("unsure", 4)
    # 3 is revised, 5 is revised until it scores low, and 6 is deleted.
    team.night(3, relevant(3, version=2), record(5), relevant(9), deletion(6))
    assert (team.queue(), team.queue("--backlog")) == ([5, 7, 9], [1, 7, 9])
    team.decide("reject", 3, curator="B")
    assert team.queue("--unsure") == [3, 4]


def test_reviews_and_other_species_are_left_out_and_unknown_species_marked(team, tmp_path):
    title, abstract = RELEVANT[0], RELEVANT[1].replace("yeast two-hybrid", "pull-down")
    texts = (abstract + " We used human cells.", abstract + " We used Arabidopsis thaliana.", abstract)
    team.load(
        *(record(pmid, title, text) for pmid, text in enumerate(texts, 1)),
        record(4, title, texts[0], types=["Review"]),
    )
    (tmp_path / "team.toml").write_text('[filters]\nspecies = "human"\n[queue]\nspot-checks = 0\n')
    rows = team.rows("--settings", tmp_path / "team.toml")
    assert {row["pmid"]: row["unknown_species"] for row in rows} == {1: False, 3: True}
    assert (team.queue(), team.queue("--reviews")) == ([1, 2, 3], [1, 2, 3, 4])
    assert team.queue("--publication-type", "Review") == [4]


def test_a_preprint_and_its_paper_are_read_once_and_by_one_curator(team):
    def preprint(pmid, paper=None):
        return relevant(pmid, types=PREPRINT, links=[("UpdateIn", "Made-up Lett", paper)] if paper else [])

    def paper(pmid, of):
        return relevant(pmid, links=[("UpdateOf", "bioRxiv", of)])

    # The link is on the paper for 1 to 6, and on the preprint for 7 and 8.
    team.night(1, *map(preprint, range(1, 7)))
    shares = [team.queue("--backlog", "--curators", "A,B", "--curator", name) for name in "AB"]
    team.night(2, *(paper(pmid + 10, pmid) for pmid in range(1, 7)), preprint(7, 17), preprint(8, 18))
    team.night(3, relevant(17), relevant(18))
    assert team.queue("--backlog") == [11, 12, 13, 14, 15, 16, 17, 18]
    assert team.queue("--backlog", "--publication-type", "Preprint") == [1, 2, 3, 4, 5, 6, 7, 8]
    for name, share in zip("AB", shares, strict=True):
        now = team.queue("--backlog", "--curators", "A,B", "--curator", name)
        assert [pmid - 10 for pmid in now if pmid < 17] == share
    team.decide("accept", 1, 12, 7, 18)
    assert team.queue("--backlog") == [13, 14, 15, 16]


def test_a_part_of_the_queue_says_that_it_is_one(team, cli):
    team.load(*map(relevant, range(1, 6)), record(6))
    outcome = cli("queue", "--store", team.store, "--top", 2)
    assert [json.loads(line)["pmid"] for line in outcome.out.splitlines()] == [1, 2, 6]
    assert "the best 3 of 6 articles" in outcome.err
    assert team.queue("--min-score", 0) == [1, 2, 3, 4, 5, 6]


def test_known_interactions_mark_pairs_and_leave_out_their_articles(team, browse, tmp_path):
    team.load(relevant(1), relevant(2), record(3))
    partners = ["entrez gene/locuslink:5888", "entrez gene/locuslink:675"]
    names = ["entrez gene/locuslink:RAD51", "entrez gene/locuslink:BRCA2", "-", "-"]
    evidence = ['psi-mi:"MI:0018"(two hybrid)', "-", "pubmed:1", "taxid:9606", "taxid:9606"]
    kind = ['psi-mi:"MI:0407"(direct interaction)', 'psi-mi:"MI:0463"(biogrid)', "-", "-"]
    (tmp_path / "known.mitab").write_text("\t".join([*partners, *names, *evidence, *kind]) + "\n")
    team.rows("--known", tmp_path / "known.mitab", "--out", tmp_path / "queue.html")
    page = browse(tmp_path / "queue.html")
    assert page.locator("#list .mark").all_text_contents() == ["known pair", "spot check"]
    assert page.text_content(".citation a") == "PMID 2"
    assert set(page.locator(".abstract mark.partner").all_text_contents()) == {"RAD51", "BRCA2"}
    assert page.locator(".abstract mark.for").count() > 0


def test_spot_checks_are_recorded_shared_out_and_topped_up_on_a_new_night(team):
    team.night(1, relevant(1), *(record(pmid, types=["Review"] * (pmid % 2)) for pmid in range(2, 200)))
    first = team.checks()
    assert len(first) == 10
    assert all(pmid % 2 == 0 for pmid in first)
    shares = [team.checks("--curators", "A,B", "--curator", name) for name in "AB"]
    assert sorted([*shares[0], *shares[1]]) == sorted(first)
    team.decide("reject", *shares[0])
    assert team.checks() == shares[1]
    team.night(2, record(200))
    second = team.checks()
    assert len(second) == 10
    assert second & first == shares[1]


def test_recall_is_estimated_from_spot_checks_and_promised_only_with_enough(team, cli):
    team.load(*map(relevant, range(1, 41)), *map(record, range(41, 241)))
    missed = set(range(41, 51))
    assert "no spot checks were drawn" in cli("recall", "--store", team.store, code=3).err
    team.decide("accept", *range(1, 41))
    few = team.checks()
    assert "No estimate yet" in cli("recall", "--store", team.store).out
    team.decide("reject", *few - missed)
    assert "support no threshold" in cli("recall", "--store", team.store, "--miss-at-most", 0.25, code=1).err
    assert "recall could be anything from" in cli("recall", "--store", team.store).out
    team.decide("reject", *team.checks("--spot-checks", 200) - missed)
    team.decide("accept", *missed)
    report = cli("recall", "--store", team.store, "--miss-at-most", 0.25).out
    assert "recall is about 80% (95% interval 80% to 80%)" in report
    assert "--min-score" in report
