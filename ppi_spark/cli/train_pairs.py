"""`ppi-spark train pairs`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import note, summary
from ppi_spark.cli.options import Engine, OutFolder, Overwrite, Workers
from ppi_spark.cli.places import locations, optional_location
from ppi_spark.storage import Location, claim_output

if TYPE_CHECKING:
    from ppi_spark.formats.documents import Tally
    from ppi_spark.pairs.training.from_files import CorpusReader
    from ppi_spark.pairs.training.recipe import Recipe


@dataclass(frozen=True)
class RecipeOptions:
    """What a pair model learns from, besides its corpora."""

    also: Annotated[
        list[str] | None,
        Option(
            metavar="CORPUS",
            help="A corpus with another idea of what interacts. It counts half, and not for the threshold.",
        ),
    ] = None
    teach: Annotated[
        list[str] | None,
        Option(metavar="CORPUS", help="Chosen examples. They count in full, but not for the threshold."),
    ] = None
    texts: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Articles with the text of labelled records that have only a PMID."),
    ] = None
    exclude: Annotated[
        list[str] | None, Option(metavar="FILE", help="Learn nothing from the PMIDs of this test set.")
    ] = None
    precision: Annotated[
        float, Option(min=0, max=1, help="Raise the threshold until held-out precision reaches this.")
    ] = 0
    physical: Annotated[
        bool,
        Option("--physical", help="In the --also corpora, count only pairs that bind or modify as true."),
    ] = False
    own_mentions: Annotated[
        bool, Option("--own-mentions", help="Also learn from the gene mentions that our tagger finds.")
    ] = False
    tagger: Annotated[
        str | None,
        Option(metavar="FOLDER", help="A tagger of your own. The model keeps it, and extracts with it."),
    ] = None
    parser: Annotated[
        str | None, Option(metavar="FOLDER", help="A parser of your own, kept in the same way.")
    ] = None
    spare_tagger: Annotated[
        list[str] | None,
        Option(metavar="FOLDER", help="A tagger that finds the mentions of texts that ours was trained on."),
    ] = None

    def reader(self, tally: "Tally") -> "CorpusReader":
        from ppi_spark.curation.pair_examples import decided_documents
        from ppi_spark.pairs.training.from_files import CorpusReader

        return CorpusReader.of(locations(self.texts), locations(self.exclude), tally, decided_documents)

    def load(self, reader: "CorpusReader") -> "Recipe":
        from ppi_spark.pairs.training.recipe import Recipe
        from ppi_spark.tagging.parser import Parser
        from ppi_spark.tagging.tagger import Tagger

        if self.physical and not self.also:
            raise BadParameter("--physical applies to the corpora of --also")
        return Recipe(
            Tagger.load(optional_location(self.tagger)),
            Parser.load(optional_location(self.parser)),
            also=reader.for_training(locations(self.also)),
            teach=reader.for_training(locations(self.teach)),
            own_mentions=self.own_mentions,
            physical=self.physical,
            spare_taggers=[Tagger.load(folder) for folder in locations(self.spare_tagger)],
            precision=self.precision,
        )


def train_pairs(
    corpora: Annotated[
        list[str] | None,
        Argument(
            metavar="CORPUS...",
            help="Sentences in XML, texts in JSON lines, standoff, or a store's decisions.",
        ),
    ] = None,
    *,
    out: OutFolder,
    recipe: RecipeOptions,
    features: Annotated[
        str | None,
        Option(metavar="FOLDER", help="Keep the Parquet feature table here. Without corpora, train from it."),
    ] = None,
    distributed: Annotated[bool, Option("--distributed", help="Train XGBoost on Spark's workers.")] = False,
    workers: Workers = None,
    overwrite: Overwrite = False,
    engine: Engine,
) -> None:
    """Train a model that says which pairs of a sentence interact."""
    for_fitting = RecipeOptions(tagger=recipe.tagger, parser=recipe.parser, precision=recipe.precision)
    if not corpora and (not features or recipe != for_fitting):
        raise BadParameter("give pair corpora, or --features alone")
    if workers and not distributed:
        raise BadParameter("--workers needs --distributed")
    folder = claim_output(out, overwrite)

    from ppi_spark.formats.documents import Tally
    from ppi_spark.pairs.training.fitting import fit
    from ppi_spark.pairs.training.from_files import TABLE_FILE, FeatureTable, train_on_spark

    tally = Tally()
    reader = recipe.reader(tally)
    loaded = recipe.load(reader)
    file = Location.parse(features) / TABLE_FILE if features else None
    if file and not corpora:
        table = FeatureTable.read(file)
    else:
        file = file and claim_output(file, overwrite)
        table = FeatureTable.of(reader.for_training(locations(corpora)), loaded)
        if file:
            table.write(file)
    if distributed:
        with engine.runner() as runner:
            model = train_on_spark(table, recipe.precision, file, folder, runner, workers)
    else:
        model = fit(table.examples, recipe.precision, table.origin)
    loaded.parser.attached_to(loaded.tagger.attached_to(model.folder)).save(folder)
    summary(f"Wrote a model of {len(table.examples):,} pairs to {folder}", tally)
    quality = model.info["held_out"]
    note(
        f"On held-out candidates: precision {quality['precision']:.3f}, recall {quality['recall']:.3f} "
        f"and F1 {quality['f1']:.3f} at the threshold of {model.threshold:.3f}"
    )
