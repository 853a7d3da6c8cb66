"""`ppi-spark evaluate pairs`."""

from dataclasses import dataclass
from itertools import permutations
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import Genes, Overwrite, ReportFolder, Taxon
from ppi_spark.cli.places import locations, optional_location, optional_output
from ppi_spark.cli.train_pairs import RecipeOptions

if TYPE_CHECKING:
    from ppi_spark.pairs.comparison.methods import PairMethod
    from ppi_spark.pairs.evaluation import Evaluation
    from ppi_spark.pairs.training.from_files import CorpusReader
    from ppi_spark.pairs.training.recipe import AnyPairCorpus
    from ppi_spark.tagging.tagger import Tagger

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

    def run(
        self,
        evaluation: "Evaluation",
        corpora: list["AnyPairCorpus"],
        tests: list["AnyPairCorpus"],
        names: list[str],
    ) -> None:
        from ppi_spark.formats.corpora.pair_corpus import PairCorpus
        from ppi_spark.pairs.comparison.methods import trained_for
        from ppi_spark.pairs.comparison.trials import Trial

        plan = [(corpora, test) for test in tests]
        if self.cross:
            plan += [([training], test) for training, test in permutations(corpora, 2)]
        for training, test in plan or [([], corpus) for corpus in corpora]:
            sentences = [corpus for corpus in training if isinstance(corpus, PairCorpus)]
            if not isinstance(test, PairCorpus):
                evaluation.run_documents(training, test, self.folds, self.seed)
            elif not training:
                evaluation.run(Trial.within(test, self.folds, self.seed), names)
            elif sentences == training:
                evaluation.run(Trial.across(PairCorpus.joined(sentences), test), names)
            else:
                evaluation.run_model(trained_for(evaluation.recipe, training, test), test)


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

    def load(self, tagger: "Tagger", reader: "CorpusReader") -> dict[str, "PairMethod"]:
        from ppi_spark.formats.corpora.pair_corpus import read_pair_corpus
        from ppi_spark.papers.pair_methods import PaperMethods

        given = optional_location(self.pretrain)
        pretraining = read_pair_corpus(given, reader.tally).part(held_out=False) if given else None
        return PaperMethods(tagger, pretraining, self.frame_width, self.stride).by_name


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
    defaults = Splitting(), Learning(), RecipeOptions(texts=recipe.texts)
    if (model or genes) and (splitting, learning, recipe) != defaults:
        raise BadParameter("--model and --genes measure a trained model, and take no option for training")
    folder = optional_output(out, overwrite)

    from ppi_spark.formats.documents import Tally
    from ppi_spark.genes.files import find_gene_files
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.evaluation import Evaluation
    from ppi_spark.pairs.extractor import Extractor
    from ppi_spark.pairs.training.recipe import Recipe

    tally, trained = Tally(), None if model == "shipped" else optional_location(model)
    reader = recipe.reader(tally)
    if model or genes:
        extractor = Extractor.load(trained, GeneIndex.load(find_gene_files(genes or []), taxon))
        evaluation = Evaluation(Recipe(extractor.tagger, extractor.parser), {}, raw_text, tally)
        for file in locations(corpora):
            if genes:
                evaluation.run_relations(extractor, file)
            else:
                evaluation.run_model(extractor.model, reader.read(file))
    else:
        loaded = recipe.load(reader)
        evaluation = Evaluation(loaded, learning.load(loaded.tagger, reader), raw_text, tally)
        given = [reader.read(file).without(reader.excluded) for file in locations(corpora)]
        splitting.run(evaluation, given, [reader.read(file) for file in locations(splitting.test)], names)
    report = evaluation.report()
    report.show()
    if folder:
        report.write(folder)
    summary(f"Wrote the report to {folder}" if folder else "Evaluated", tally)
