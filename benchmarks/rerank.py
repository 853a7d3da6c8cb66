"""The second reader: the quantised encoder beside PyTorch, and what --rerank adds to `score`."""

import numpy as np
import pyarrow as pa

from benchmarks.harness import Bench
from ppi_spark.encoder.reader import Encoder, encoder_texts
from ppi_spark.encoder.settings import EncoderSettings
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import read_documents
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.rerank.model import Reranker, is_read

ABSTRACTS = 60


def run(bench: Bench) -> None:
    file = bench.data / "medline" / "bulk" / "general_sample.jsonl.gz"
    documents = read_documents([Location.parse(file)], Tally())
    reranker = Reranker.load(TriageModel.load())
    candidates = documents.filter(is_read(documents, reranker.fast.score(documents), reranker.mix.cut))
    bench.report(
        "Articles of the general sample that the encoder reads", 100 * len(candidates) / len(documents), "%"
    )

    sample = candidates.take(np.random.default_rng(bench.seed).permutation(len(candidates))[:ABSTRACTS])
    encoder = Encoder.of(reranker.folder)
    encoder.margins(sample[:1])
    ours, theirs = bench.seconds(lambda: encoder.margins(sample)), _pytorch_seconds(bench, encoder, sample)
    bench.report("Encoder", len(sample) / ours, "abstracts/s", "PyTorch, float32", len(sample) / theirs)

    with_flag, without = (
        len(documents) / bench.command("score", file, "--out", bench.scratch("scores.parquet"), flag).seconds
        for flag in ("--rerank", "--no-rerank")
    )
    bench.report(
        "`score --rerank` on that file, start-up included", with_flag, "records/s", "no flag", without
    )


def _pytorch_seconds(bench: Bench, encoder: Encoder, sample: pa.Table) -> float:
    """The same architecture on the same tokens, at the better of two batch sizes."""
    import torch
    from tokenizers import Tokenizer
    from transformers import PreTrainedTokenizerFast

    from ppi_spark.encoder.network import EncoderNetwork, PaddedTokens, load_base

    torch.set_num_threads(1)
    settings = EncoderSettings()
    network = EncoderNetwork(load_base(settings.encoder)[0]).eval()
    special = {"pad_token": "[PAD]", "mask_token": "[MASK]"}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_buffer(encoder.tokenizer), **special)
    tokens, rows = PaddedTokens(encoder_texts(sample), tokenizer, settings.max_tokens), np.arange(len(sample))

    def seconds(size: int) -> float:
        batches = [[part.cpu() for part in tokens.batch(own)] for own in tokens.sorted_batches(rows, size)]
        with torch.inference_mode():
            network(*batches[0])
            return bench.seconds(lambda: [network(*batch) for batch in batches])

    return min(seconds(1), seconds(8))
