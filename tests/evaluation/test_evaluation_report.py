import json

import lxml.html
import numpy as np
import pytest

from ppi_spark.evaluation.report import Report, System, Table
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


def test_only_probabilities_get_a_calibration_line(report):
    plots = lxml.html.fromstring(report.html()).xpath("//svg")
    assert [plot.xpath(".//title/text()") for plot in plots] == [["margins", MARKUP], [MARKUP]]
    perfect = plots[0].find(".//polyline").get("points").split()
    assert (perfect[0], perfect[-1]) == ("0.0,0.0", "400.0,0.0")


def test_printed_tables_keep_text_as_text(report, capsys):
    report.show()
    printed = capsys.readouterr().out
    assert printed.count(MARKUP) == 7
    assert all(text in printed for text in ("0.800", "1,200", "2.0e-07"))


def test_a_report_may_be_tables_alone():
    page = Report("Tags", tables=[Table("Accuracy", ["Corpus"], [["made up"]])]).html()
    assert "made up" in page
    assert "<svg" not in page
