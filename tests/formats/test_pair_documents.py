"""Texts with pairs of names, and standoff events. All are made up."""

import json
from collections import Counter

import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.pair_documents import Label, read_pair_documents
from ppi_spark.formats.corpora.pair_events import read_pair_events
from ppi_spark.storage import Location

TEXT = "Zorp kinase (ZK) phosphorylates Glub, binds heme and Blip."
NAMES = {"Zorp kinase": "Protein", "ZK": "Protein", "Glub": "Family", "heme": "Chemical", "Blip": "OOS"}


def span(name):
    return TEXT.index(name), TEXT.index(name) + len(name)


def read(tmp_path, *lines):
    (tmp_path / "corpus.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    return read_pair_documents(Location.parse(tmp_path / "corpus.jsonl"), Counter(), {}).documents


def test_equivalent_names_are_one_partner_and_chemicals_are_none(tmp_path):
    entities = [
        dict(zip(("id", "text", "type", "start", "end"), (name, name, kind, *span(name)), strict=True))
        for name, kind in NAMES.items()
    ]
    pairs = [
        {"a": "Zorp kinase", "b": "Glub", "types": ["Catalysis_of_phosphorylation"]},
        {"a": "Glub", "b": "zk", "types": ["Complex_formation"]},
        {"a": "ZK", "b": "heme", "types": ["Complex_formation"]},
    ]
    record = {"pmid": 5, "text": TEXT, "entities": entities, "equiv": [["Zorp kinase", "ZK"]], "ppi": pairs}
    [document] = read(tmp_path, json.dumps(record))
    assert document.labels == {frozenset(("zk", "glub")): Label(True, {"phosphorylation", "binding"}, {"zk"})}
    found = [document.partner_at(*span(name)) for name in ("kinase", "heme", "Blip", "binds")]
    assert found == ["zk", "?heme", None, "?binds"]


def test_names_without_offsets_are_sought_as_whole_words(tmp_path):
    [document] = read(
        tmp_path, json.dumps({"title": "A1 binds B2.", "abstract": "A12 and a1.", "pairs": [["A1", "B2"]]})
    )
    assert [name[:2] for name in document.names] == [(0, 2), (21, 23), (9, 11)]


def test_a_pmid_and_a_name_may_be_typed_in_other_ways(tmp_path):
    record = {"pmid": "PMID: 12", "text": "A1 binds cyclin\xa0E.", "pairs": [["A1", "cyclin E"]]}
    [document] = read(tmp_path, json.dumps(record))
    assert (document.article, len(document.labels)) == ("12", 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "no JSON object with pairs"),
        ("[1]", "no JSON object with pairs"),
        ('{"text": "A1 binds B2."}', "lacks 'pairs'"),
        ('{"text": "A1 binds B2.", "pairs": ["A1"]}', "not a list of two names"),
        ('{"text": "A1 binds B2.", "pairs": [["A1", 2]]}', "no JSON object with pairs"),
        (
            '{"text": "A1", "pairs": [], "entities": [{"text": "A1", "start": 0, "end": 9}]}',
            "outside the text",
        ),
    ],
)
def test_a_bad_record_is_named_by_its_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(tmp_path, '{"text": "Fine.", "pairs": []}', line)


def test_a_pair_whose_name_is_not_in_its_text_is_counted(tmp_path):
    (tmp_path / "corpus.jsonl").write_text('{"text": "A1 binds B2.", "pairs": [["A1", "C3"]]}')
    read_pair_documents(Location.parse(tmp_path / "corpus.jsonl"), tally := Counter(), {})
    assert +tally == {"labelled pairs left out: a name is no protein of their text": 1}


@pytest.mark.parametrize(
    ("events", "label"),
    [
        ("E1\tBinding:T9 Theme:T1 Theme2:T3", Label(True, {"binding"})),
        ("R1\tComplex_formation Arg1:T2 Arg2:T3", Label(True, {"binding"})),
        ("E1\tBinding:T9 Theme:T1 Theme2:T3 Site2:T8", Label(None)),
        ("E1\tPhosphorylation:T9 Theme:T3 Cause:T2", Label(True, {"phosphorylation"}, {"zk"})),
        ("R1\tCatalysis_of_SUMOylation Arg1:T2 Arg2:T3", Label(True, {"sumoylation"}, {"zk"})),
        (
            "E1\tMethylation:T9 Theme:T3\nE2\tCatalysis:T9 Theme:E1 Cause:T1",
            Label(True, {"methylation"}, {"zk"}),
        ),
        ("E1\tPhosphorylation:T9 Theme:T3\nE2\tPositive_regulation:T9 Theme:E1 Cause:T1", Label(None)),
        ("E1\tPositive_regulation:T9 Theme:T3 Cause:T1", Label(False)),
        ("E1\tBinding:T9 Theme:T1 Theme2:T3\nM1\tNegation E1", Label(False, denied=True)),
    ],
)
def test_standoff_events_become_labels(tmp_path, events, label):
    names = enumerate(list(NAMES)[:3], 1)
    lines = [f"T{number}\tProtein {span(name)[0]} {span(name)[1]}\t{name}" for number, name in names]
    (tmp_path / "PMID-7.txt").write_text(TEXT)
    (tmp_path / "PMID-7.ann").write_text("\n".join([*lines, "*\tEquiv T1 T2", events]))
    [document] = read_pair_events(Location.parse(tmp_path), Counter()).documents
    assert (document.article, document.label(frozenset(("zk", "glub")))) == ("7", label)
