"""`ppi-spark evaluate pairs`."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import Genes, Overwrite, ReportFolder, Taxon
from ppi_spark.cli.places import locations, optional_location, optional_output
from ppi_spark.cli.train_pairs import RecipeOptions
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.formats.corpora.pair_corpus import PairCorpus
    from ppi_spark.formats.documents import Tally
    from ppi_spark.pairs.comparison.methods import Methods
    from ppi_spark.pairs.comparison.trials import Trial

METHODS = ("default", "lpgboost", "naive-bayes", "words", "tf-idf", "hashed", "always-yes")


@dataclass(frozen=True)
class Splitting:
    """What is trained on, and what is tested."""

    folds: Annotated[int, Option(min=2, help="Folds by document, for a corpus without a Test folder.")] = 10
    seed: Annotated[int, Option(min=0, help="Picks the folds.")] = 0
    cross: Annotated[bool, Option("--cross", help="Train on each corpus, and test on each other one.")] = (
        False
    )
    test: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Train on all the corpora, and test on this one.")
    ] = None

    def trials(self, corpora: list["PairCorpus"], tally: "Tally") -> list["Trial"]:
        from ppi_spark.formats.corpora.pair_corpus import PairCorpus, read_pair_corpus
        from ppi_spark.pairs.comparison.trials import Trial

        tests = [read_pair_corpus(file, tally) for file in locations(self.test)]
        trials = [Trial.across(PairCorpus.joined(corpora), test) for test in tests]
        if self.cross:
            trials += [Trial.across(training, test) for training, test in permutations(corpora, 2)]
        return trials or [Trial.within(corpus, self.folds, self.seed) for corpus in corpora]


@dataclass(frozen=True)
class Learning:
    """Which methods are trained, and how."""

    methods: Annotated[
        str, Option(metavar="NAMES", help=f"`all`, or some of these, with commas: {', '.join(METHODS)}.")
    ] = "default,lpgboost,always-yes"
    pretrain: Annotated[
        str | None,
        Option(metavar="CORPUS", help="The corpus for LpGBoost's lead matrix. Default: the training pairs."),
    ] = None
    frame_width: Annotated[int, Option(min=2, max=10, help="Tags in one of LpGBoost's frames.")] = 3
    stride: Annotated[int, Option(min=1, max=10, help="How far a target's second frame is shifted.")] = 1

    def names(self) -> list[str]:
        names = list(METHODS) if self.methods == "all" else [name.strip() for name in self.methods.split(",")]
        if unknown := [name for name in names if name not in METHODS]:
            raise BadParameter(f"{unknown[0]!r} is no method; choose from {', '.join(METHODS)}")
        return names

    def load(self, recipe: RecipeOptions, tally: "Tally") -> "Methods":
        from ppi_spark.pairs.comparison.methods import Methods
        from ppi_spark.pairs.training.from_files import training_part

        pretraining = training_part(Location.parse(self.pretrain), tally) if self.pretrain else None
        return Methods(recipe.load(tally), pretraining, self.frame_width, self.stride)


def evaluate_pairs(
    corpora: Annotated[
        list[str],
        Argument(
            metavar="CORPUS...", help="Pair corpora; with --genes, BioC or PubTator files with relations."
        ),
    ],
    *,
    splitting: Splitting,
    learning: Learning,
    recipe: RecipeOptions,
    model: Annotated[
        str | None, Option(metavar="FOLDER", help="Measure this model, or `shipped`, and train nothing.")
    ] = None,
    raw_text: Annotated[
        bool, Option("--raw-text", help="Also measure from the bare sentences, with our tagger's mentions.")
    ] = False,
    genes: Genes = None,
    taxon: Taxon = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure pair extraction: by document folds, across corpora, or on whole articles."""
    names = learning.names()
    if splitting.cross and len(corpora) < 2:
        raise BadParameter("--cross needs two corpora or more")
    if (model or genes) and (splitting, learning, recipe) != (Splitting(), Learning(), RecipeOptions()):
        raise BadParameter("--model and --genes measure a trained model, and take no option for training")
    folder = optional_output(out, overwrite)

    from ppi_spark.formats.corpora.pair_corpus import read_pair_corpus
    from ppi_spark.formats.documents import Tally
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.evaluation import Evaluation
    from ppi_spark.pairs.extractor import Extractor
    from ppi_spark.pairs.training.fitting import Recipe

    tally, trained = Tally(), None if model == "shipped" else optional_location(model)
    methods = learning.load(recipe, tally)
    if model or genes:
        extractor = Extractor.load(trained, GeneIndex.load(locations(genes), taxon))
        methods = replace(methods, recipe=Recipe(extractor.tagger, extractor.parser))
    evaluation = Evaluation(methods, raw_text, tally)
    if genes:
        for file in locations(corpora):
            evaluation.run_relations(extractor, file)
    elif model:
        for file in locations(corpora):
            evaluation.run_model(extractor.model, read_pair_corpus(file, tally))
    else:
        for trial in splitting.trials([read_pair_corpus(file, tally) for file in locations(corpora)], tally):
            evaluation.run(trial, names)
    report = evaluation.report()
    report.show()
    if folder:
        report.write(folder)
    summary(f"Wrote the report to {folder}" if folder else "Evaluated", tally)
