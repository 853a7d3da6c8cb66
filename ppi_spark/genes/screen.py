"""A quick test of whether a text could mention some genes, so that few texts need tagging."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.genes.keys import canonical
from ppi_spark.kernels import Bytes, Offsets, kernel, string_array, text_buffers
from ppi_spark.text.normalise import SPACE

_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789"
_COLUMNS = np.zeros(128, np.uint8)
_COLUMNS[list(_LETTERS.encode())] = np.arange(len(_LETTERS))
_DEPTH = 24
# Followed by a number, these are English and not the stem of a symbol.
_COMMON_WORDS = {"an", "and", "as", "at", "by", "for", "in", "is", "of", "on", "or", "the", "to", "was"}

# How a name may end in the text: as a word (give or take the "p" of Cdc28p), or anyhow.
_NOT_AN_END, _WORD_END, _ANY_END = range(3)
_YEAST_PROTEIN_MARK = ord("p")


@dataclass(frozen=True)
class NameScreen:
    """A trie of the starts of names, without their spaces. It passes more than it must."""

    next_node: NDArray[np.int32]
    ends: Bytes

    @classmethod
    def of(cls, names: pa.Array) -> "NameScreen":
        nodes = {"": 0}
        ends: dict[str, int] = {}
        for name in set(canonical(names).to_arrow().to_pylist()):
            for start, end in _starts(name):
                ends[start] = max(ends.get(start, _NOT_AN_END), end)
                for size in range(1, len(start) + 1):
                    nodes.setdefault(start[:size], len(nodes))
        next_node = np.zeros((len(nodes), len(_LETTERS)), np.int32)
        for start, node in list(nodes.items())[1:]:
            next_node[nodes[start[:-1]], _LETTERS.index(start[-1])] = node
        return cls(next_node, np.array([ends.get(start, _NOT_AN_END) for start in nodes], np.uint8))

    def passes(self, texts: pa.Array) -> Flags:
        parted = string_array(*_part_prefixes(*text_buffers(texts)))
        return _walk(*canonical(parted), self.next_node, self.ends, _COLUMNS)


def _starts(name: str) -> Iterable[tuple[str, int]]:
    """What a text must hold to mention the name, in any of the forms that `variants` and `spans` undo."""
    joined = name.replace(" ", "")
    # A plural, an isoform or a mutation may follow: "BRAFV600E". After a short word, too much else would.
    end = _ANY_END if len(joined) > 3 or joined[-1:].isdigit() else _WORD_END
    forms = (
        joined,
        f"wt{joined}",
        f"pro{joined}",
        joined.replace("tumor", "tumour").replace("homolog", "homologue"),
    )
    yield from ((form[:_DEPTH], end) for form in forms)
    # "Smad3" may be written "Smad2/3" or "Smad III", and "IKKB" as "IKKa/b".
    if (numbered := re.fullmatch(r"(.+[a-z])\d+[a-z]?", joined)) and numbered[1] not in _COMMON_WORDS:
        yield from ((f"{numbered[1]}{digit}"[:_DEPTH], _ANY_END) for digit in "123456789")
        yield from ((f"{numbered[1]}{roman}"[:_DEPTH], _WORD_END) for roman in ("i", "ii", "iii", "iv"))
    if len(joined) > 3 and joined[-1] in "bcdegz":
        yield from ((f"{joined[:-1]}{first}"[:_DEPTH], _WORD_END) for first in "abc")
    if receptor := re.fullmatch(r"(.{2,})r\d?[a-z]?", joined):
        yield f"{receptor[1]}receptor"[:_DEPTH], _ANY_END
    # Its last words may come first: "beta1 integrin".
    if moved := re.fullmatch(r"(.{4,}?) +([a-z]? ?\d*)", name):
        yield f"{moved[2]}{moved[1]}".replace(" ", "")[:_DEPTH], _ANY_END


@kernel
def _part_prefixes(data: Bytes, offsets: Offsets) -> tuple[Bytes, Offsets]:
    """Put a space wherever a capital follows a small letter, so that the name in `hMdm2` starts a word."""
    out = np.empty(2 * (offsets[-1] - offsets[0]) + 1, np.uint8)
    out_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for text in range(len(offsets) - 1):
        after_small = False
        for at in range(offsets[text], offsets[text + 1]):
            out[size] = SPACE
            size += after_small & (65 <= data[at] <= 90)
            out[size] = data[at]
            size += 1
            after_small = 97 <= data[at] <= 122
        out_offsets[text + 1] = size
    return out[:size], out_offsets


@kernel
def _walk(data: Bytes, offsets: Offsets, next_node: NDArray[np.int32], ends: Bytes, columns: Bytes) -> Flags:
    passes = np.zeros(len(offsets) - 1, np.bool_)
    for text in range(len(passes)):
        limit = offsets[text + 1]
        for start in range(offsets[text], limit):
            if start > offsets[text] and data[start - 1] != SPACE:
                continue
            node = 0
            for at in range(start, limit):
                if data[at] == SPACE:
                    continue
                node = next_node[node, columns[data[at]]]
                if not node:
                    break
                if ends[node]:
                    after = at + 1 + (at + 1 < limit and data[at + 1] == _YEAST_PROTEIN_MARK)
                    passes[text] |= ends[node] == _ANY_END or after == limit or data[after] == SPACE
            if passes[text]:
                break
    return passes
