"""Filters on made-up articles."""

import datetime
import json
from collections import Counter

import pyarrow as pa
import pytest
from made_up import exported

from ppi_spark.cli.filters import FilterOptions
from ppi_spark.errors import InputError
from ppi_spark.filters.articles import UNKNOWN_SPECIES, Filters
from ppi_spark.formats.documents import as_documents
from ppi_spark.formats.writing import write_tables
from ppi_spark.storage import Location

ARTICLES = as_documents(
    pa.table(
        {
            "pmid": [1, 2, 3],
            "title": ["NF-κB binds RAD51 in mice", "Kinases of yeast", "A kinase that binds BRCA2"],
            "abstract": ["Two-hybrid screens.", None, "Not much."],
            "journal": ["J. Made Up", "Other Lett", None],
            "journal_title": ["Journal of Made-up Results", None, None],
            "published": [datetime.date(2020, 3, 31), None, None],
            "year": [2020, 2021, None],
            "mesh": [
                ["Protein Binding", "Mice"],
                ["-Protein Binding (+physiology)", "*Actins/metabolism"],
                [],
            ],
            "publication_types": [["Journal Article"], ["Journal Article", "Review"], None],
            "score": pa.array([0.7, 0.2, 0.9], pa.float32()),
        }
    )
)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, [1, 2, 3]),
        ({"word": ["NF-kappaB"]}, [1]),
        ({"word": ["kinase", "two hybrid"]}, [1, 3]),
        ({"word": ["KINASE*"], "without_word": ["yeast"]}, [3]),
        ({"word": ["bind"]}, []),
        ({"mesh": ["protein binding"]}, [1, 2]),
        ({"mesh": ["Actins", "Protein"]}, [2]),
        ({"journal": ["J Made Up"]}, [1]),
        ({"journal": ["journal of made-up results", "Other"]}, [1]),
        ({"publication_type": ["review"]}, [2]),
        ({"without_publication_type": ["Review"]}, [1, 3]),
        ({"since": "2020-04"}, [2]),
        ({"until": "2020/03"}, [1]),
        ({"since": "2020", "until": "2021-01-15"}, [1, 2]),
        ({"min_score": 0.7}, [1, 3]),
        ({"species": ["Mus musculus"]}, [1, 3]),
        ({"species": ["10090", "human"], "named_species_only": True}, [1]),
        ({"gene_list": ["RAD51,TP53"]}, [1]),
    ],
)
def test_each_filter_needs_only_its_columns_and_counts_what_it_drops(options, kept):
    filters, tally = FilterOptions(**options).filters(), Counter()
    assert ARTICLES["pmid"].filter(filters.mask(ARTICLES.select(filters.columns), tally)).to_pylist() == kept
    assert sum(count for reason, count in tally.items() if reason.startswith("filtered out")) == 3 - len(kept)
    assert len(filters.apply(ARTICLES.slice(0, 0), tally)) == 0


def test_unknown_is_told_from_other():
    filters, tally = Filters(species=(10090,)), Counter()
    filters.mask(ARTICLES, tally)
    assert +tally == {"filtered out: names only other species": 1, UNKNOWN_SPECIES: 1}
    assert filters.unknown_species(ARTICLES).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "01/02/2024"}, "write the year first"),
        ({"until": "2024-13"}, "not a date"),
        ({"since": "2024", "until": "2023"}, "is after"),
        ({"species": ["unicorn"]}, "unknown species"),
        ({"species": ["123456789"]}, "no words are known"),
        ({"word": ["*"]}, "no Latin or Greek letter"),
    ],
)
def test_a_filter_that_could_match_nothing_by_mistake_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        FilterOptions(**options).filters().mask(ARTICLES)


def test_files_and_stores_obey_the_same_saved_filters(cli, tmp_path):
    file, store, settings = tmp_path / "articles.parquet", tmp_path / "store", tmp_path / "settings.toml"
    write_tables([ARTICLES], ARTICLES.schema, Location.parse(file))
    settings.write_text('[filters]\nword = ["kinase*", "mice"]\nsince = 2020-03-31\nspecies = "yeast"\n')
    cli("ingest", file, "--store", store, "--no-spark")
    from_file = [json.loads(line) for line in cli("score", file, "--settings", settings).out.splitlines()]
    from_store = exported(cli, "documents", store, "--settings", settings)
    assert [row["pmid"] for row in from_file] == [row["pmid"] for row in from_store] == [2]

    (tmp_path / "pmids.txt").write_text("3\n99\n")
    looked_up = cli("score", tmp_path / "pmids.txt", "--store", store)
    assert json.loads(looked_up.out)["abstract"] == "Not much."
    assert "not in the store: PMID 99" in looked_up.err
    assert "give it as --store" in cli("score", store, code=3).err
