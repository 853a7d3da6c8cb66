"""A week of a team of three, from the mirror through the browser to a retrained model. All is made up."""

import json
from collections import defaultdict

from made_up import IRRELEVANT, RELEVANT, Mirror, deletion, record

TEAM = ("Example A", "Example B", "Example C")
TOPICS = (
    "The complex forms at the synapse during neurotransmission.",
    "The complex forms in the lysosome during autophagy.",
)


def is_interaction_paper(pmid):
    return pmid % 2 == 0


def is_wanted(pmid):
    """The team studies the synapse."""
    return pmid % 4 == 0


def article(pmid, **more):
    if not is_interaction_paper(pmid):
        return record(pmid, **more)
    # The aside lowers the shipped model's score whatever the topic, so its order cannot be right by luck.
    aside = IRRELEVANT[1] if pmid % 8 < 4 else ""
    return record(pmid, RELEVANT[0], f"{RELEVANT[1]} {TOPICS[not is_wanted(pmid)]} {aside}", **more)


def work_through(page, leave):
    """Decide by key all but the last few articles. Returns all that the page offers, and those decided."""
    offered = page.eval_on_selector_all("#list li", "rows => rows.map(row => Number(row.dataset.id))")
    read = offered[: max(0, len(offered) - leave)]
    page.keyboard.type("".join("a" if is_wanted(pmid) else "r" for pmid in read))
    return offered, read


def test_every_relevant_article_is_offered_to_exactly_one_curator(cli, browse, tmp_path):
    mirror, store, model = Mirror(tmp_path / "mirror"), tmp_path / "store", []
    mirror.baseline(1, *map(article, range(1, 100)))
    cli("nightly", mirror, "--store", store, "--no-spark")
    relevant = set(filter(is_interaction_paper, range(1, 100)))
    offered_to, decided = defaultdict(set), {}

    for day in range(1, 6):
        new = range(100 * day, 100 * day + 24)
        relevant |= set(filter(is_interaction_paper, new))
        revised = [article(pmid, version=day + 1) for pmid in list(decided)[:5]]
        review = article(100 * day + 40, types=["Review"])
        mirror.update(day + 1, *map(article, new), *revised, review, deletion(100 * day - 99))
        cli("nightly", mirror, "--store", store, "--no-spark", *model)
        downloads = tmp_path / f"downloads-{day}"
        for name in TEAM:
            if (day, name) == (2, "Example B"):
                continue  # A day off.
            digest = tmp_path / f"{day} {name}.html"
            backlog = ["--backlog"] if day in (1, 2, 3) else []
            cli(
                "queue",
                "--store",
                store,
                "--curators",
                ",".join(TEAM),
                "--curator",
                name,
                "--out",
                digest,
                *backlog,
            )
            page = browse(digest)
            offered, read = work_through(page, leave=0 if day in (3, 5) else 3)
            assert not set(offered) & set(decided)
            for pmid in offered:
                offered_to[pmid].add(name)
            decided |= dict.fromkeys(read, name)
            if read:
                with page.expect_download() as download:
                    page.keyboard.press("d")
                download.value.save_as(downloads / download.value.suggested_filename)
            page.close()
        assert cli("decide", downloads, "--store", store).out == ""
        if day == 3:
            report = cli("train", "decisions", "--store", store, "--out", tmp_path / "model").out
            assert "The new model ranks better" in report
            model = ["--model", tmp_path / "model"]
            # From here on, what is relevant is what the team has taught the model to want.
            known_before = set(relevant)

    assert known_before | set(filter(is_wanted, relevant)) <= set(decided)
    assert {len(names) for names in offered_to.values()} == {1}
    assert not any(pmid > 100 and pmid % 100 == 40 for pmid in offered_to)
    recorded = map(json.loads, cli("export", "decisions", "--store", store, "--history").out.splitlines())
    assert sorted((row["pmid"], row["curator"], row["decision"]) for row in recorded) == sorted(
        (pmid, name, "accept" if is_wanted(pmid) else "reject") for pmid, name in decided.items()
    )
    assert cli("queue", "--store", store, "--backlog", "--spot-checks", 0).out == ""
    assert "Recall by threshold" in cli("recall", "--store", store).out
