"""The options that say where full texts come from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from ppi_spark.pipeline.full_text.bucket import Source

FULL_TEXT = "Full text"


@dataclass(frozen=True)
class PmcOptions:
    """PMC's bucket, or a mirror of it."""

    full_text_from: Annotated[
        str | None,
        Option(
            metavar="MIRROR",
            help="A folder or URL laid out like PMC's bucket, or `pmc` for the bucket. Implies --full-text.",
            rich_help_panel=FULL_TEXT,
        ),
    ] = None
    full_text_rate: Annotated[
        float,
        Option(
            min=0.1,
            metavar="N",
            help="Requests a second, from all tasks together.",
            rich_help_panel=FULL_TEXT,
        ),
    ] = 50

    def source(self, remembered: str | None = None, retries: int = 5, timeout: float = 60) -> "Source":
        from ppi_spark.pipeline.full_text import bucket

        return bucket.Source.at(self.full_text_from or remembered, self.full_text_rate, retries, timeout)
