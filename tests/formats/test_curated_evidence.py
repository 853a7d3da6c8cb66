"""Which curated rows count as physical. The rows are made up; the ids are checked against the ontology."""

import gzip
import re
from collections import Counter, defaultdict

import pytest
from made_up_genes import saved, tabbed

from ppi_spark.formats.databases import evidence
from ppi_spark.formats.databases.curated import physical_pmids


def terms(numbers):
    """Every term has a misleading name, since only its id counts."""
    return "|".join(f'psi-mi:"MI:{number:04}"(genetic prediction)' for number in numbers) or "-"


def left_out(tmp_path, rows):
    tally = Counter()
    pmids = physical_pmids(saved(tmp_path, "known.txt", tabbed(rows)), tally).tolist()
    reasons = [reason.removeprefix("curated rows left out: ") for reason in +tally]
    assert pmids == ([] if reasons else [7])
    return reasons[0] if reasons else None


@pytest.mark.parametrize(
    ("types", "methods", "reason"),
    [
        ([915], [2215], None),
        ([217], [424], None),
        ([218], [], None),
        ([], [18], None),
        ([403, 915], [416, 18], None),
        ([915], [64, 18], None),
        ([403], [416], "colocalisation"),
        ([2364, 403], [1314], "colocalisation"),
        ([1110], [686], "prediction"),
        ([915], [64], "prediction"),
        ([], [110], "prediction"),
        ([1290], [686], "genetic interaction"),
        ([799], [254], "genetic interaction"),
        ([2286], [45], "indirect effect"),
    ],
)
def test_a_mitab_row_is_judged_by_its_ids(tmp_path, types, methods, reason):
    row = ["uniprotkb:P00001", "uniprotkb:P00002", *"----", terms(methods), "-", "pubmed:7"]
    assert left_out(tmp_path, [[*row, "taxid:9606", "taxid:9606", terms(types), *"---"]]) == reason


@pytest.mark.parametrize(
    ("system", "kind", "reason"),
    [
        ("Two-hybrid", "physical", None),
        ("Co-crystal Structure", "physical", None),
        ("Co-localization", "physical", "colocalisation"),
        ("Co-fractionation", "physical", "colocalisation"),
        ("Dosage Rescue", "genetic", "genetic interaction"),
    ],
)
def test_biogrids_tables_agree_with_its_mitab_files(tmp_path, system, kind, reason):
    header = ["Entrez Gene Interactor A", "Entrez Gene Interactor B", "Pubmed ID"]
    header += ["Experimental System", "Experimental System Type"]
    assert left_out(tmp_path, [header, [1, 2, 7, system, kind]]) == reason


def test_each_current_term_is_judged_by_its_branch_of_the_ontology(data):
    children = defaultdict(list)
    for term in gzip.decompress((data / "curated/psi-mi.obo.gz").read_bytes()).decode().split("[Term]")[1:]:
        number, *parents = map(int, re.findall(r"^(?:id|is_a): MI:(\d+)", term, re.MULTILINE))
        for parent in parents:
            children[parent].append(number)

    def branch(root):
        return {root}.union(*map(branch, children[root]))

    roots = {2383: evidence.GENETIC, 254: evidence.GENETIC, 403: evidence.COLOCALISATION}
    roots |= {1110: evidence.PREDICTION, 63: evidence.PREDICTION, 2286: evidence.INDIRECT}
    expected = {number: reason for root, reason in roots.items() for number in branch(root)}
    for number in branch(0):
        assert evidence.mitab_objection(terms([number]), "") == expected.get(number), number
