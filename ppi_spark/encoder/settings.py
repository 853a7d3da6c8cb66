"""How an encoder is trained. The fields are the options of `train rerank`."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from ppi_spark.errors import InputError

SHIPPED = "shipped"
"""What --reuse calls the encoder that comes with the package."""


@dataclass(frozen=True)
class EncoderSettings:
    encoder: Annotated[
        str, Option(metavar="NAME", help="The Hugging Face encoder to start from, by name or folder.")
    ] = "intfloat/e5-small-v2"
    max_tokens: Annotated[int, Option(min=8, help="The encoder reads this much of an article.")] = 512
    drop_tokens: Annotated[
        int,
        Option(min=0, max=50, help="For speed, each layer of a finished BERT drops this % of the tokens."),
    ] = 12
    adapt_epochs: Annotated[
        int, Option(min=0, help="Passes of guessing masked words in all the articles, before the labels.")
    ] = 0
    vocabulary: Annotated[
        int, Option(min=0, help="Learn a vocabulary of this size from the articles. 0 keeps the encoder's.")
    ] = 0
    epochs: Annotated[int, Option(min=1, help="Passes over the labels.")] = 3
    batch_size: Annotated[int, Option(min=1, help="Articles in a step. Lower it if memory runs out.")] = 16
    learning_rate: Annotated[float, Option(min=0, help="Of the top layer. Lower ones learn slower.")] = 1e-4
    folds: Annotated[int, Option(min=2, help="Encoders trained to score held-out articles.")] = 5
    quick: Annotated[
        bool, Option(help="For a processor: keep the first fold's encoder, and train it more cheaply.")
    ] = False
    seed: Annotated[int, Option(min=0, help="Seeds the folds, the order of articles and dropout.")] = 0

    def __post_init__(self) -> None:
        if self.vocabulary and not self.adapt_epochs:
            raise InputError("a new vocabulary has to be learned: give --adapt-epochs with --vocabulary")
