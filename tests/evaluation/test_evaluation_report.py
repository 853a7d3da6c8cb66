import json

import lxml.html
import numpy as np
import pytest

from ppi_spark.evaluation.glossary import FEATURES, meaning
from ppi_spark.evaluation.report import METRIC_TITLES, Report, System, Table
from ppi_spark.pairs.model import PairModel
from ppi_spark.storage import Location

MARKUP = "<script>alert(1)</script> [bold]:smile:[/x]"
LABELS = np.array([1, 0, 1, 0])


@pytest.fixture
def report():
    systems = [
        System(MARKUP, LABELS, np.array([0.9, 0.8, 0.7, 0.1], np.float32), 0.5),
        System("margins", LABELS, np.array([2.0, -1.0, 1.0, -2.0]), 0.0),
        System("no positives", np.zeros(2), np.zeros(2)),
    ]
    rows = [(MARKUP, np.int64(1200), np.float32(0.25)), ("tiny", None, 2e-7)]
    return Report(MARKUP, systems, [Table(MARKUP, [MARKUP, "n", "p"], rows, MARKUP)], [MARKUP])


def test_json_holds_the_figures_and_null_where_undefined(report, tmp_path):
    report.write(Location(str(tmp_path / "out")))
    content = json.loads((tmp_path / "out/report.json").read_text())
    assert [system["f1"] for system in content["systems"]] == [0.8, 1, 0]
    assert content["systems"][2]["roc_auc"] is None
    assert content["tables"][0]["rows"][0] == [MARKUP, 1200, 0.25]
    assert (tmp_path / "out/report.html").read_text() == report.html()


def test_the_page_is_self_contained_and_keeps_text_as_text(report):
    page = lxml.html.fromstring(report.html())
    assert not page.xpath("//script | //*[@src or @href]")
    assert page.findtext(".//h1") == page.findtext(".//td") == MARKUP


@pytest.mark.parametrize("name", ["r.html", "R.HTML", "r.json"])
def test_a_file_name_gives_that_file_and_no_folder(report, tmp_path, name):
    report.write(Location(str(tmp_path / name)))
    assert (tmp_path / name).read_text() == (report.json() if name == "r.json" else report.html())


def test_each_system_has_its_own_plot_and_only_probabilities_a_calibration(report):
    page = lxml.html.fromstring(report.html())
    assert page.xpath("//*[@id='ranking']//figcaption/text()") == ["margins", MARKUP]
    assert page.xpath("//*[@id='calibration']//figcaption/text()") == [MARKUP]
    perfect = page.find(".//polyline").get("points").split()
    assert (perfect[0], perfect[-1]) == ("0.0,0.0", "200.0,0.0")


def test_the_page_says_what_was_tested_and_found_and_explains_its_terms():
    scores = {"AIMed: default": [0.9, 0.8, 0.7, 0.1], "AIMed: lpgboost": [0.9, 0.1, 0.7, 0.1]}
    systems = [System(name, LABELS, np.array(own)) for name, own in scores.items()]
    tables = [Table("s-tests", ["Feature", "p"], [["f1", 0.5], ["path_rise", 0.5]])]
    page = lxml.html.fromstring(Report("Pairs", systems, tables, tested_on=["made-up.xml"]).html())
    assert page.xpath("//p[@class='result']/text()") == [
        "Tested on made-up.xml.",
        "Of 4 labelled rows, 2 are positive. “AIMed: default” finds 100% of those, and 67% of what it "
        "flags is right (F1 0.800). “AIMed: lpgboost” has the best F1, 1.000.",
    ]
    terms = {*METRIC_TITLES.values(), "default", "lpgboost", "s-tests", "p", "f1", "path_rise"}
    assert terms <= set(page.xpath("//dt/text()"))


def test_every_feature_of_the_shipped_pair_model_is_explained():
    assert [name for name in PairModel.load().learners.names if not meaning(name, FEATURES)] == []


def test_printed_tables_keep_text_as_text(report, capsys):
    report.show()
    printed = capsys.readouterr().out
    assert printed.count(MARKUP) == 7
    assert all(text in printed for text in ("0.800", "1,200", "2.0e-07"))


def test_a_report_may_be_tables_alone():
    page = Report("Tags", tables=[Table("Accuracy", ["Corpus"], [["made up"]])]).html()
    assert "made up" in page
    assert "<svg" not in page
