"""Splits text whose lines start with a tag, as those of RIS, MEDLINE, Web of Science and others do."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError
from ppi_spark.formats.fields import plain_texts

DASH = "[-–—]"
"""A word processor or a web page changes the dash, which would hide the field."""

_LONGEST_START = len("PMID- ")
_RECORD_START = r"^(?:PMID- \d+|TY  - [A-Z]+|%0 [A-Z][a-z].*|PT [A-Z]|@[A-Za-z]+\{[^ ]*,.*)$"


class TaggedLines(NamedTuple):
    """Each line from the first tag on. One that has no tag of its own carries on that of the line before."""

    numbers: dict[str, int]
    """The number by which `tag` knows each tag."""
    tag: NDArray[np.int32]
    has_own_tag: Flags
    text: pa.Array

    def tagged(self, *tags: str) -> Flags:
        """The lines that start with one of these."""
        return np.isin(self.tag, [self.numbers.get(tag, -1) for tag in tags]) & self.has_own_tag


def check_one_format(unread: pa.Array, source: object) -> None:
    """Refuse a file whose lines that belong to no field hold a record of another format."""
    if len(starts := unread.filter(pc.match_substring_regex(unread, _RECORD_START))):
        raise InputError(
            f"{source}: changes to another format at {starts[0].as_py()[:40]!r}; "
            "give each export as a file of its own"
        )


def tagged_lines(text: str, start: str, width: int) -> TaggedLines:
    """`start` matches within a tagged line's first six characters, and its group is the tag.

    The line's text begins after `width` characters.
    """
    lines = plain_texts(pc.split_pattern(pa.array([text.strip()]), "\n").flatten())
    heads = pc.utf8_slice_codeunits(lines, 0, _LONGEST_START).dictionary_encode()
    matches = map(re.compile(start).match, heads.dictionary.to_pylist())
    tags = pa.array([match and match[1].rstrip() for match in matches], pa.string()).dictionary_encode()
    own = tags.indices.take(heads.indices)
    carried = pc.fill_null_forward(own)
    texts = pc.if_else(own.is_valid(), pc.utf8_slice_codeunits(lines, width), lines)
    first = carried.null_count
    return TaggedLines(
        {tag: number for number, tag in enumerate(tags.dictionary.to_pylist())},
        carried[first:].to_numpy(),
        np.asarray(own[first:].is_valid()),
        pc.utf8_trim_whitespace(texts[first:]),
    )
