"""The tests that filters are made of. Each says of every row whether it passes."""

import datetime
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.documents import document_text
from ppi_spark.formats.tables.columns import Column


def flags(column: Column) -> Flags:
    """A null does not pass."""
    return np.asarray(column.fill_null(False))


def has_either(articles: pa.Table, *names: str) -> Flags:
    return np.any([articles[name].is_valid() for name in names], axis=0)


def in_dates(articles: pa.Table, since: datetime.date, until: datetime.date) -> Flags:
    """A record that has only a year passes if any day of that year would."""
    published, year = articles["published"], articles["year"]
    by_day = pc.and_(pc.greater_equal(published, since), pc.less_equal(published, until))
    by_year = pc.and_(pc.greater_equal(year, since.year), pc.less_equal(year, until.year))
    return flags(pc.coalesce(by_day, by_year))


def names_species(articles: pa.Table, species: Sequence[int]) -> tuple[Flags, Flags]:
    """Which rows name one of the species, and which name none at all."""
    from ppi_spark.genes.species import named_taxa

    taxa = pa.chunked_array(map(named_taxa, text_batches(articles)), pa.list_(pa.int32()))
    is_wanted = pc.is_in(pc.list_flatten(taxa), pa.array(species, pa.int32()))
    return any_item(taxa, is_wanted), ~is_filled(taxa)


def is_filled(lists: Column) -> Flags:
    return flags(pc.greater(pc.list_value_length(lists), 0))


def any_item(lists: Column, items: Column | Flags) -> Flags:
    """Whether each list has an item that passes. `items` says that of every item of the flattened lists."""
    found = np.zeros(len(lists), bool)
    found[pc.list_parent_indices(lists).filter(items).to_numpy()] = True
    return found


def has_any(lists: Column, wanted: Sequence[str], ignored: str = "^$") -> Flags:
    return any_item(lists, is_among(pc.list_flatten(lists), wanted, ignored))


def is_among(names: Column, wanted: Sequence[str], ignored: str = "^$") -> Flags:
    """Compares whole names, without their case, their punctuation, and what the pattern `ignored` matches."""

    def keys(texts: Column) -> Column:
        return pc.replace_substring_regex(pc.utf8_lower(texts), rf"{ignored}|[^\pL\pN]", "")

    distinct = pc.unique(names).drop_null()
    return flags(pc.is_in(names, distinct.filter(pc.is_in(keys(distinct), keys(pa.array(wanted))))))


def has_words(documents: pa.Table, words: Sequence[str]) -> Flags:
    """Whole words or phrases, compared as the models read them, so NF-kappaB finds NF-κB."""
    from ppi_spark.text.normalise import normalise

    patterns = []
    for word, plain in zip(words, normalise(pa.array(words)).to_arrow().to_pylist(), strict=True):
        if not plain:
            raise InputError(f"the word {word!r} has no Latin or Greek letter or digit to look for")
        patterns.append(rf"\b{plain}" + ("" if word.endswith("*") else r"\b"))
    texts = (normalise(document_text(batch)).to_arrow() for batch in text_batches(documents))
    return flags(
        pa.chunked_array([pc.match_substring_regex(one, "|".join(patterns)) for one in texts], pa.bool_())
    )


def uses_methods(rows: pa.Table, methods: Sequence[str]) -> Flags:
    """Goes by a column `methods`, as pairs have it, or else by the text of articles."""
    from ppi_spark.methods.detection import method_lists

    is_listed = "methods" in rows.column_names and rows["methods"].type == pa.list_(pa.string())
    lists = rows["methods"] if is_listed else method_lists(rows)
    return any_item(lists, is_method(pc.list_flatten(lists), methods))


def is_method(ids: Column, methods: Sequence[str]) -> Column:
    """Whether each PSI-MI id is one of `methods`, or below one."""
    from ppi_spark.methods.ontology import with_descendants

    return pc.is_in(ids, pa.array(with_descendants(methods)))
