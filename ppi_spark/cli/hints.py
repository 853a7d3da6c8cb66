"""What a command suggests once it is done."""

from typing import TYPE_CHECKING

from ppi_spark.cli.console import note

if TYPE_CHECKING:
    from ppi_spark.pipeline.models import Models


def note_bare_names(models: "Models") -> None:
    from ppi_spark.genes.files import IDS_HINT

    if not models.has_genes:
        note(IDS_HINT)
