"""Joins a full text to the other records of its article, by PMCID or DOI."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

FROM_FULL_TEXT = "\0from a full text"
"""Marks the rows of JATS and BioC files while files are joined. No table of a user's has such a column."""


def shared_ids(documents: pa.Table, column: str) -> pa.Array:
    """For each row the `record_id` of its article, going by the column `pmc` or `doi`.

    The abstracts of a conference share their supplement's DOI, so a value that fits several joins nothing.
    """
    keys = pc.utf8_lower(documents[column])
    is_full_text = documents[FROM_FULL_TEXT].is_valid().to_numpy()
    rows = pc.indices_nonzero(pc.is_in(keys, pc.unique(keys.filter(is_full_text)).drop_null())).to_numpy()
    groups = defaultdict(list)
    for row, key in zip(rows, keys.take(rows).to_pylist(), strict=True):
        groups[key].append(row)
    ids = documents["record_id"].to_numpy().copy()
    for members in (members for members in groups.values() if len(members) > 1):
        pmids = {ids[row] for row in members if ids[row] > 0}
        unnumbered = {ids[row] for row in members if ids[row] < 0 and is_full_text[row]}
        if len(pmids) < 2 and (len(unnumbered) < 2 or column == "pmc"):
            ids[members] = max(pmids or unnumbered)
    return pa.array(ids)
