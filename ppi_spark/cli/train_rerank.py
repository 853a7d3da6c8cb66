"""The `train rerank` command."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated

from typer import Argument, Option

from ppi_spark.cli.console import note, summary
from ppi_spark.cli.options import Model, OptionalStore, OutFolder, Overwrite
from ppi_spark.cli.places import locations, optional_location
from ppi_spark.cli.triage_options import Calibration
from ppi_spark.encoder.settings import SHIPPED, EncoderSettings
from ppi_spark.errors import InputError
from ppi_spark.storage import Location, claim_output


def train_rerank(
    out: OutFolder,
    training: EncoderSettings,
    files: Annotated[
        list[str] | None, Argument(metavar="LABELLED...", help="Files of articles with a `label`.")
    ] = None,
    calibrate_on: Calibration = None,
    unlabelled: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="More articles on the subject, to learn from without any labels they have."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="PMIDs to leave out of every file, such as a test set's."),
    ] = None,
    model: Model = None,
    reuse: Annotated[
        str | None,
        Option(
            metavar="FOLDER",
            help=f"Keep this encoder, or `{SHIPPED}`, and only fit it to --model. Needs no PyTorch.",
        ),
    ] = None,
    store: OptionalStore = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the encoder that --rerank uses, and mix it with a triage model."""
    if not files and not calibrate_on:
        raise InputError("give files of labelled articles")
    if reuse and (unlabelled or training != EncoderSettings()):
        raise InputError("--reuse trains no encoder, so it takes neither --unlabelled nor training options")
    folder = claim_output(out, overwrite)

    from ppi_spark.formats.documents import Tally
    from ppi_spark.pipeline.inputs import load_documents
    from ppi_spark.triage.model import TriageModel
    from ppi_spark.triage.rerank.from_files import EncoderFiles, reuse_encoder, train_encoder

    tally, fast = Tally(), TriageModel.load(optional_location(model))
    given = EncoderFiles(*map(locations, (files, calibrate_on, unlabelled, exclude)))
    read = partial(load_documents, store=optional_location(store))
    if reuse:
        encoder = None if reuse == SHIPPED else Location.parse(reuse)
        reranker = reuse_encoder(given, fast, encoder, read, tally)
    else:
        with _quiet_libraries():
            reranker = train_encoder(given, fast, training, read, tally)
    reranker.save(folder)
    summary(f"Wrote a second reader to {folder}", tally)
    quality, alone = reranker.folder.info["held_out"], reranker.folder.info["encoder_auc_ipr"]
    note(
        f"On {quality['articles']:,} held-out articles: AUC iP/R {quality['auc_ipr']:.3f} "
        f"({quality['fast_auc_ipr']:.3f} without the encoder), and MCC {quality['mcc']:.3f} "
        f"at the threshold of {reranker.mix.threshold:.3f}\n"
        f"Relevant articles below the cut: {quality['relevant_below_cut']:.1%}"
    )
    if not reuse:  # A kept encoder's figures are those of the labels that it was trained on.
        note(f"The encoder alone: AUC iP/R {alone['quantised']:.4f}, and {alone['pytorch']:.4f} in PyTorch")


@contextmanager
def _quiet_libraries() -> Iterator[None]:
    """Transformers and ONNX Runtime print advice that a user of this command can do nothing with."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
