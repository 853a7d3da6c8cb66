"""Counts, for `Usage`, what the names in labelled articles stand for, and which words go with a species."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.linear_model import LogisticRegression

from ppi_spark.arrays import Floats, Floats32
from ppi_spark.formats.corpora.annotated import AnnotatedDocument, documents_of
from ppi_spark.formats.databases.famplex import FAMILY
from ppi_spark.genes.context import word_keys, word_rows
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.evaluation import GENE_TYPES, labelled_genes
from ppi_spark.genes.families import Families, lookup_keys
from ppi_spark.genes.files import GeneData
from ppi_spark.genes.keys import Keys, name_keys, paired
from ppi_spark.genes.organisms import HUMAN, MOUSE, VERTEBRATES
from ppi_spark.genes.usage import Counts, Usage
from ppi_spark.text.tokens import tokenise_documents

# A name is a gene's usual one, or a family's, if so many articles use it so, and this share of all that do.
_FEWEST_USES = 2
_LEAST_SHARE = 0.7
_SHORTEST_USUAL_NAME = 3
_RAREST_TOPIC_WORD = 5
_FEWEST_TOPIC_ARTICLES = 100
_TOPIC_INVERSE_PENALTY = 0.05


def with_article_counts(usage: Usage, counts: pa.Table, dictionary: GeneDictionary) -> Usage:
    """`counts` are ARTICLE_COUNTS. Only the genes of proteins and of RNAs are kept."""
    genes = dictionary.genes.filter(pc.field("coding") | pc.field("rna")).select(["gene_id", "symbol"])
    genes = genes.join(counts, "gene_id", join_type="inner")
    articles = genes["articles"].to_numpy()
    return usage._replace(
        articles_by_id=Counts.of(genes["gene_id"].to_numpy(), articles),
        articles_by_symbol=Counts.of(name_keys(genes["symbol"]), articles),
    )


def from_famplex(usage: Usage, data: GeneData, dictionary: GeneDictionary) -> Usage:
    """Starts the counts of names afresh, from the names that FamPlex gives to families and to genes."""
    nothing = np.empty(0, np.int64)
    usage = usage._replace(family_keys=nothing, family_is_complex=np.empty(0, bool))
    families = Families.of(data.groundings, data.relations, usage)
    rows = data.groundings.filter(pc.field("database") != FAMILY)
    by_accession = dictionary.genes["symbol"].take(
        pc.index_in(rows["id"], dictionary.genes["uniprot"].combine_chunks())
    )
    symbols = pc.if_else(pc.equal(rows["database"], "HGNC"), rows["id"], by_accession)
    usual = pa.table({"name": rows["text"], "symbol": symbols}).drop_null()
    usual = usual.filter(pc.greater_equal(pc.utf8_length(usual["name"]), _SHORTEST_USUAL_NAME))
    return usage._replace(
        uses_of_name=Counts.of(nothing),
        uses_for_gene=Counts.of(nothing),
        usual_names=np.array(usual["name"].to_pylist(), str),
        usual_symbols=name_keys(usual["symbol"]),
        family_keys=families.keys.keys,
        family_is_complex=families.is_complex,
    )


def with_corpus(usage: Usage, corpus: Sequence[AnnotatedDocument], dictionary: GeneDictionary) -> Usage:
    """Adds how the corpus's articles use each name."""
    row_of = {gene_id: row for row, gene_id in enumerate(dictionary.genes["gene_id"].to_pylist())}
    mentions = [(place, one) for place, document in enumerate(corpus) for one in document.mentions]
    keys = name_keys(pa.array([one.text for _, one in mentions], pa.string())).tolist()
    spelling: dict[int, str] = {}
    used, as_family, as_gene = set(), set(), set()
    for (place, mention), key in zip(mentions, keys, strict=True):
        rows = [row_of[gene_id] for gene_id in mention.gene_ids if gene_id in row_of]
        symbols = set(dictionary.symbol_keys[rows].tolist())
        is_gene = mention.type.lower() in GENE_TYPES
        # The gene of a species that has no file says nothing for or against a symbol, nor does a list.
        if is_gene and len(symbols) != 1:
            continue
        spelling.setdefault(key, mention.text)
        used.add((place, key))
        if is_gene:
            as_gene.add((place, key, symbols.pop(), dictionary.taxon[rows[0]] in VERTEBRATES))
        elif mention.type.lower() == "familyname":
            as_family.add((place, key))
    uses = Counter(key for _, key in used)

    def is_settled(key: int, count: int) -> bool:
        return (
            count >= max(_FEWEST_USES, _LEAST_SHARE * uses[key])
            and len(spelling[key]) >= _SHORTEST_USUAL_NAME
        )

    meanings = Counter((key, symbol) for _, key, symbol, is_vertebrate in as_gene if is_vertebrate)
    usual = sorted(
        (key, symbol) for (key, symbol), count in meanings.items() if key != symbol and is_settled(key, count)
    )
    families = [
        spelling[key] for key, count in Counter(key for _, key in as_family).items() if is_settled(key, count)
    ]
    family_keys = np.setdiff1d(lookup_keys(pa.array(families, pa.string())), usage.family_keys)
    name, symbol = np.array([one[1:3] for one in as_gene], np.int64).reshape(-1, 2).T
    usage = usage._replace(
        uses_of_name=usage.uses_of_name.plus(Counts.of(np.array([key for _, key in used]))),
        uses_for_gene=usage.uses_for_gene.plus(Counts.of(paired(name, symbol))),
        usual_names=np.append(usage.usual_names, np.array([spelling[key] for key, _ in usual], np.str_)),
        usual_symbols=np.append(usage.usual_symbols, np.array([symbol for _, symbol in usual], np.int64)),
        family_keys=np.append(usage.family_keys, family_keys),
        family_is_complex=np.append(usage.family_is_complex, np.zeros(len(family_keys), bool)),
    )
    # A label of a species that has no file counts for neither.
    labels = np.zeros((len(corpus), 3))
    for place, gene_id in labelled_genes(corpus):
        taxon = dictionary.taxon[row_of[gene_id]] if gene_id in row_of else 0
        labels[place, {HUMAN: 0, MOUSE: 1}.get(taxon, 2)] += 1
    if np.count_nonzero(labels, axis=0)[:2].min() < _FEWEST_TOPIC_ARTICLES:
        return usage
    words, weights = _fit_topics(corpus, labels)
    return usage._replace(topic_words=words, topic_weights=weights)


def _fit_topics(corpus: Sequence[AnnotatedDocument], labels: Floats) -> tuple[Keys, Floats32]:
    """Predicts from an article's words the share of its labels that are human, and that are mouse."""
    tokens = tokenise_documents(documents_of(corpus))
    words = np.unique(word_keys(tokens.words))
    rows = word_rows(tokens, words).to_scipy().log1p()
    common = np.flatnonzero(rows.getnnz(axis=0) >= _RAREST_TOPIC_WORD)
    twice, is_on = rows[np.tile(np.arange(len(corpus)), 2)][:, common], np.repeat([True, False], len(corpus))
    total, weights = labels.sum(axis=1), []
    for own in labels.T[:2]:
        shares = np.append(own, total - own) / np.sqrt(np.tile(total, 2).clip(1))
        fit = LogisticRegression(C=_TOPIC_INVERSE_PENALTY, max_iter=500).fit(twice, is_on, shares)
        weights.append(np.append(fit.coef_, fit.intercept_))
    return words[common], np.array(weights, np.float32).T.round(3)
