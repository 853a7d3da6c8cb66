"""`ppi-spark evaluate tagger`."""

from typing import Annotated

from typer import Argument, Option

from ppi_spark.cli.options import Model, Overwrite, ReportFolder
from ppi_spark.cli.places import locations, optional_location, optional_output


def evaluate_tagger(
    corpora: Annotated[
        list[str],
        Argument(
            metavar="CORPUS...", help="IOB, word-and-tag, CoNLL-U, standoff JSONL, PubTator or BioC files."
        ),
    ],
    model: Model = None,
    parser: Annotated[
        str | None,
        Option(metavar="FOLDER", help="A parser to measure on treebanks instead of the shipped one."),
    ] = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure parts of speech, entities, gene names or parses: whichever each corpus has."""
    from ppi_spark.formats.corpora.tagged_text import read_tagged_text
    from ppi_spark.tagging.evaluation import tagger_report
    from ppi_spark.tagging.parser import Parser
    from ppi_spark.tagging.tagger import Tagger

    folder = optional_output(out, overwrite)
    models = Tagger.load(optional_location(model)), Parser.load(optional_location(parser))
    report = tagger_report([read_tagged_text(file) for file in locations(corpora)], *models)
    report.show()
    if folder:
        report.write(folder)
