"""Keeps one of the pairs of mentions by which a sentence makes one claim.

"Histone deacetylase 19 (HDA19) binds WRKY38" has two such pairs, and says one thing.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Floats32, Integers
from ppi_spark.pairs.candidates import Candidates, numbered, numbered_unordered
from ppi_spark.pairs.syntax.analysis import Analysis

_NAMED_BY_WEIGHT = r"^p\d+$"


def without_repeats(
    analysis: Analysis, rows: Integers, scores: Floats32, genes: pa.Table, favoured: Flags
) -> Integers:
    """Of these pairs, the best for each sentence and two genes. A denial stays beside a claim.

    The best has the `favoured` mentions, then the better of two names, then no hedge, then the top score.
    """
    outline = analysis.outline
    mentions, a, b = outline.candidates.mentions, outline.candidates.a[rows], outline.candidates.b[rows]
    worse, better = _second_names(outline.candidates, genes)
    gene, flaws = mentions.entity.copy(), np.where(favoured[mentions.row], 0, 3)
    gene[worse] = gene[better]
    flaws[worse] += 1
    partners = numbered_unordered(gene[a], gene[b])
    claims = numbered(2 * outline.sentence[outline.a[rows]] + analysis.denied[rows], partners)
    order = np.lexsort((-scores[rows], analysis.speculated[rows], flaws[a] + flaws[b]))
    return np.sort(rows[order[np.unique(claims[order], return_index=True)[1]]])


def _second_names(candidates: Candidates, genes: pa.Table) -> tuple[Integers, Integers]:
    """The mentions of each "A (B)" that is one gene: the worse name, and the better: known, or shorter."""
    tokens, first, stop = candidates.tagged.tokens, candidates.mentions.first, candidates.mentions.stop
    opens, closes = (
        tokens.words.among(marks)[tokens.word.take(stop, mode="clip")] for marks in ("( [", ") ]")
    )
    a = np.flatnonzero((first[1:] - stop[:-1] == 1) & opens[:-1] & closes[1:])
    b = a + 1
    rows = candidates.mentions.row[a], candidates.mentions.row[b]
    a_known, b_known = (genes["gene_id"].take(side).is_valid().to_numpy() for side in rows)
    a_name, b_name = (genes["name"].take(side) for side in rows)
    # With no space, the bracket holds a superscript: a subunit in SCF(Skp2), but a name in p27(Kip1).
    spaced = ~tokens.glued[stop[a]]
    one_gene = (spaced | pc.match_substring_regex(a_name, _NAMED_BY_WEIGHT).to_numpy()) & ~(a_known & b_known)
    one_gene &= candidates.mentions.entity[a] != candidates.mentions.entity[b]
    a_shorter = pc.less(pc.utf8_length(a_name), pc.utf8_length(b_name)).to_numpy()
    a_better = np.where(a_known == b_known, a_shorter, a_known)
    return np.where(a_better, b, a)[one_gene], np.where(a_better, a, b)[one_gene]
