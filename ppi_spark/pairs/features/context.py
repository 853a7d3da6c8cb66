"""Features of what surrounds a pair: the kinds of its partners, the parts of its sentence, and its article.

Models of format 1 have none of these.
"""

from collections.abc import Iterator

import numpy as np

from ppi_spark.arrays import Flags, Integers
from ppi_spark.pairs.candidates import Candidates
from ppi_spark.pairs.features.article import CONTACT_WORDS, triage_margins
from ppi_spark.pairs.features.grams import View, combined
from ppi_spark.pairs.features.measures import Measures
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.pairs.syntax.outline import FINITE_VERBS, Outline
from ppi_spark.pairs.syntax.reaction_words import BINDING
from ppi_spark.text.flags import count_between, running_count
from ppi_spark.text.lexicon import Lexicon

_AFTER_NAME = {
    "nucleic": "promoter enhancer mrna gene locus transcript utr element dna rna pre intron exon 3 5",
    "amount": "level expression concentration genotype polymorphism allele mutation status positivity",
    "process": "pathway signaling signalling axis cascade activity activation inhibitor antagonist antibody",
    "complex": "complex heterodimer dimer interaction association binding interface holoenzyme subcomplex",
    "agent": "induce mediate dependent stimulate treat deficient independent regulate activate responsive",
}
_IN_SENTENCE = {
    "clinical": """patient serum plasma risk cohort woman women men subject survival prognosis regression
        significantly correlate correlation polymorphism genotype allele snp clinical blood p ci""",
    "genetic": "genetic genetically epistasis epistatic synthetic lethal allele suppressor",
    "assay": """hybrid bait prey pull pulldown immunoprecipitation coimmunoprecipitation vitro recombinant
        purify crystal structure directly direct physically physical""",
    "nucleic": "promoter enhancer mrna dna rna chromatin element transcription",
}


def context_measures(analysis: Analysis) -> Measures:
    yield from _of_partners(analysis.outline)
    yield from _of_clauses(analysis)
    yield from _of_article(analysis)


def context_views(analysis: Analysis) -> Iterator[View]:
    outline, paths = analysis.outline, analysis.paths
    candidates, last = outline.candidates, outline.lists.last
    mentions = candidates.mentions
    word, kind = outline.near(outline.roots, analysis.keyword), outline.near(outline.kinds, analysis.keyword)
    slots = [combined(mentions.kind[candidates.a], mentions.kind[candidates.b], outline.listed)]
    for mention, unit in ((candidates.a, outline.a), (candidates.b, outline.b)):
        after, then = (outline.near(outline.roots, last[unit] + step) for step in (1, 2))
        slots += [combined(after, kind), combined(after, then), combined(mentions.kind[mention], word)]
        head = paths.head[last[unit]]
        slots.append(combined(paths.relation[last[unit]], outline.near(outline.roots, head)))
    yield View.of_slots("partners", slots)
    yield _names(candidates)
    aligned, between = (
        _respectively(outline),
        np.minimum(count_between(_clause_starts(outline), outline.a, outline.b), 2),
    )
    yield View.of_slots(
        "clauses", [aligned, between, combined(between, kind), combined(analysis.denied, kind)]
    )

    content = outline.form > 0
    rank = running_count(content & ~outline.is_name)
    words = outline.roots[content & ~outline.is_name]
    nowhere = np.full(len(outline.a), -1)
    yield View("sentence words", words, rank[outline.start], rank[outline.stop], nowhere, nowhere, 1)


def _names(candidates: Candidates) -> View:
    """Each name by itself, never the two together: `ubiquitin` and `ChIP` are seldom partners."""
    tokens, mentions = candidates.tagged.tokens, candidates.mentions
    both = np.column_stack([candidates.a, candidates.b])
    first, last = tokens.word[mentions.first[both]], tokens.word[mentions.stop[both] - 1]
    endings, ending = np.unique(last, return_inverse=True)
    word_class = candidates.tagged.tagger.classes.of(
        Lexicon.of(tokens.words.cased.take(endings).to_pylist())
    )[1]
    parts = tokens.words.stem_start_hash(3)[first], tokens.words.lower_hash[last], word_class[ending]
    symbols = np.hstack([combined(part, np.array(number)) for number, part in enumerate(parts)])
    return View.of_bags("names", symbols.ravel(), np.arange(len(both) + 1) * symbols.shape[1])


def _of_partners(outline: Outline) -> Measures:
    candidates, last = outline.candidates, outline.lists.last
    tokens, mentions = candidates.tagged.tokens, candidates.mentions
    hyphen = outline.reads("-")
    following = np.zeros(len(outline), int)
    for number, words in enumerate(_AFTER_NAME.values(), 1):
        found = outline.reads(words)
        following[outline.before(found | hyphen & outline.before(found))] = number
    for side, mention, unit in (("a", candidates.a, outline.a), ("b", candidates.b, outline.b)):
        yield f"{side}_kind", mentions.kind[mention]
        yield f"{side}_is_pronoun", mentions.is_pronoun[mention]
        yield (
            f"{side}_characters",
            tokens.end[mentions.stop[mention] - 1] - tokens.start[mentions.first[mention]],
        )
        yield f"{side}_has_capital", tokens.words.has_capital[tokens.word[mentions.stop[mention] - 1]]
        yield f"{side}_followed_by", following[unit]
        for number, name in enumerate(_AFTER_NAME, 1):
            yield f"{side}_list_before_{name}", following[last[unit]] == number
    nucleic = _names_nucleic_acid(outline)
    yield "nucleic_partner", nucleic[outline.a] | nucleic[outline.b]
    yield "same_mention", candidates.a == candidates.b
    yield "written_as_one", outline.written_as_one


def _of_clauses(analysis: Analysis) -> Measures:
    outline, keyword = analysis.outline, analysis.keyword
    a, b = outline.a, outline.b
    yield "respective_places", _respectively(outline)
    yield "clauses_between", count_between(_clause_starts(outline), a, b)
    yield "denied", analysis.denied
    yield "has_mutation", analysis.mutation >= 0
    yield "b_acts", analysis.b_acts
    qualified = outline.reads("genetic genetically epistatic epistatically statistical statistically")
    beside = outline.near(qualified, keyword - 1) | outline.near(qualified, keyword + 1)
    physical = count_between(
        outline.reads("physical physically biochemical"), outline.start - 1, outline.stop
    )
    yield "genetic_keyword", beside & (physical == 0)
    yield "asks", count_between(outline.reads("whether if"), outline.start - 1, b)
    for name, words in _IN_SENTENCE.items():
        yield (
            f"{name}_words_in_sentence",
            count_between(outline.reads(words), outline.start - 1, outline.stop),
        )
    # Names that stand nearer to the keyword than the pair's own.
    for side, unit in (("a", a), ("b", b)):
        start, stop = np.minimum(unit, keyword), np.maximum(unit, keyword)
        yield (
            f"lists_from_{side}_to_keyword",
            (keyword >= 0) * (outline.lists_before[stop] - outline.lists_before[start + 1] + 1),
        )
    naming = outline.reaction != BINDING
    yield "reaction_words_between", count_between(naming, a - 1, b + 1)
    yield "reaction_words_in_sentence", count_between(naming, outline.start - 1, outline.stop)
    yield (
        "contact_words_in_sentence",
        count_between(outline.reads(CONTACT_WORDS), outline.start - 1, outline.stop),
    )


def _of_article(analysis: Analysis) -> Measures:
    outline = analysis.outline
    candidates = outline.candidates
    tokens, mentions = candidates.tagged.tokens, candidates.mentions
    a, b = mentions.entity[candidates.a], mentions.entity[candidates.b]
    times = np.bincount(mentions.entity)
    yield "mentions_of_rarer", np.minimum(times[a], times[b])
    yield "mentions_of_commoner", np.maximum(times[a], times[b])
    sentence = tokens.sentence_of[mentions.first[candidates.a]]
    text = tokens.text_of[mentions.first[candidates.a]]
    yield "sentences_before", sentence - tokens.text_offsets[text]
    yield "sentences_after", tokens.text_offsets[text + 1] - sentence
    yield "triage", triage_margins(tokens, text)


def _names_nucleic_acid(outline: Outline) -> Flags:
    """For each unit, whether its list stands as in "the A and B promoters" or "the 3' UTR of A"."""
    part = outline.reads("promoter enhancer mrna transcript utr locus intron lncrna")
    gene_part = part | outline.reads("gene") & outline.before(part)
    of = outline.after(part | outline.reads("region") & outline.after(part)) & outline.reads("of")
    leads = of | outline.after(of) & outline.reads("the") | outline.reads("lncrna rna")
    first, last = outline.bare_lists
    return outline.before(gene_part)[last] | outline.after(leads)[first]


def _clause_starts(outline: Outline) -> Flags:
    """Such as `and` in "A binds B and C binds D": a name and its verb follow, and a verb came before."""
    verbs = outline.tagged_as(FINITE_VERBS)
    adverbs = outline.tagged_as("RB")
    subject = outline.is_name & outline.before(verbs | adverbs & outline.before(verbs))
    seen = running_count(verbs)
    after_verb = seen[:-1] > seen[outline.sentence_offsets[outline.sentence]]
    return outline.tagged_as("CC") & outline.before(subject) & after_verb | outline.reads("; whereas while")


def _respectively(outline: Outline) -> Integers:
    """1 if "respectively" matches the two names, 2 if it matches each with another, and else 0."""
    first, last = outline.lists
    # What stands in brackets is mostly a second name of the item before it.
    names = running_count(outline.is_name & (outline.brackets.depth <= outline.brackets.depth[first]))
    a, b = outline.a, outline.b
    a_size, b_size = (names[last[unit] + 1] - names[first[unit]] for unit in (a, b))
    said = count_between(outline.reads("respectively"), a, outline.stop) > 0
    same_place = names[a + 1] - names[first[a]] == names[b + 1] - names[first[b]]
    return (said & ~outline.listed & (a_size == b_size) & (a_size > 1)) * (2 - same_place)
