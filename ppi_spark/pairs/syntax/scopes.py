"""What a sentence says of a pair besides its score: denial, doubt, or that both names are one thing."""

import numpy as np

from ppi_spark.arrays import Flags, Integers
from ppi_spark.kernels import lean_kernel
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.outline import FINITE_VERBS, PRONOUNS, Outline
from ppi_spark.text.flags import count_between

ALIAS_GAP = 16
_NEGATION_REACH = 3
_NOT_THE_INTERACTION = """understand understood know known clear elucidate characterize characterise define
    investigate study explore address resolve disturb perturb affect effect alter change influence impair
    disrupt abolish prevent block inhibit interfere compromise reduce increase enhance modulate require
    necessary essential need dispensable depend dependent involve contribute compete competition
    difference due dissociate displace sufficient responsible"""
_ALTERED_FORMS = "unphosphorylated nonphosphorylated dephosphorylated unmodified inactive denatured"
_ALIAS_FILLERS = """also as to be which now previously originally here herein commonly otherwise or and
    protein gene / " '"""


def negation_scope(outline: Outline, ignored: Flags | bool = False) -> Flags:
    """The units that a word of negation covers, unless it is `ignored`."""
    before, after = outline.before, outline.after
    cues = (outline.cue == Cue.NEGATE) & ~before(outline.reads("only just merely"))
    lack_of = outline.reads("lack absence") & before(outline.reads("of"))
    cues |= lack_of & before(before(outline.cue == Cue.BIND))
    ability = outline.reads("ability capacity")
    cues |= outline.reads("lack lose lost") & (before(ability) | before(before(ability)))
    cues &= ~np.asarray(ignored)
    # "... was not detected" denies what came before it; "was not found to ..." does not.
    be, seen = outline.reads("be"), (outline.cue == Cue.OBSERVE) & ~before(outline.reads("to"))
    backward = after(be) & before(seen) | before(be) & before(before(seen)) | before(outline.reads("occur"))
    return _scope(outline, cues & ~backward, cues & backward | after(be) & outline.reads("undetectable"))


def denial_scope(outline: Outline) -> Flags:
    """As `negation_scope`, without "is not understood how A binds B" and "does not disturb their binding"."""
    other_matter = _other_matter(outline)
    return negation_scope(outline, outline.before(other_matter) | _subjects_of(outline, other_matter))


def has_bystander(outline: Outline) -> Flags:
    """Whether a name of each pair is only a condition: "in the absence of C", "nor C was required"."""
    before, after = outline.before, outline.after
    first, last = outline.bare_lists
    setting = after(after(outline.reads("absence presence")) & outline.reads("of"))
    # "In the absence of C binding to A" and "in the presence of C, which binds A" go on to speak of C.
    ends = outline.reads(", . ; )") & ~before(outline.tagged_as(f"{PRONOUNS} DT"))
    is_condition = setting[first[outline.b]] & before(ends)[last[outline.b]]
    needless = after(_subjects_of(outline, _other_matter(outline)))
    needless &= before(outline.reads("nor") | outline.tagged_as(FINITE_VERBS))
    return is_condition & (first[outline.a] != first[outline.b]) | needless[outline.a]


def _other_matter(outline: Outline) -> Flags:
    """The words that a negation may deny without denying an interaction, and those that lead up to them."""
    other_matter = outline.reads(f"{_NOT_THE_INTERACTION} longer")
    passable = outline.tagged_as("RB RBR DT") | outline.reads(
        "be been well yet to appear seem significant major"
    )
    for _ in range(_NEGATION_REACH):
        other_matter |= passable & outline.before(other_matter)
    return other_matter


def _subjects_of(outline: Outline, marked: Flags) -> Flags:
    """The words such as `neither` that open the subject of a marked verb: "neither A nor B was required"."""
    subjects = outline.reads("neither nor none") & ~outline.after(outline.is_keyword)
    verbs = outline.tagged_as(FINITE_VERBS)
    ends = np.append(np.flatnonzero(verbs | outline.reads(", ; that which") | outline.opens_sentence), 0)
    end = ends[np.searchsorted(ends[:-1], np.flatnonzero(subjects), "right")]
    subjects[subjects] = (verbs & marked & ~outline.opens_sentence)[end]
    return subjects


def is_contrasted(outline: Outline) -> Flags:
    """Whether each pair's first name stands as in "unlike A, C does not bind B"."""
    leads = outline.reads("unlike") | outline.reads("to with") & outline.after(outline.reads("contrast"))
    return outline.near(leads, outline.bare_lists.first[outline.a] - 1) & (
        count_between(outline.tagged_as(","), outline.a, outline.b) > 0
    )


def is_conditional(outline: Outline) -> Flags:
    """Whether each pair's sentence names a condition, so that a denial implies binding at other times."""
    absent = outline.reads("absence") & outline.after(outline.after(outline.reads("in")))
    changed = outline.reads(_ALTERED_FORMS) & outline.before(outline.is_name)
    conditions = absent | changed | outline.reads("unless until without lose lost")
    return count_between(conditions, outline.start - 1, outline.stop) > 0


def speculation_scope(outline: Outline) -> Flags:
    """The units that a hedge or an open question covers."""
    before, after = outline.before, outline.after
    able = before(outline.cue == Cue.NEGATE) | before(outline.cue == Cue.OBSERVE)
    able |= before(before(outline.cue == Cue.OBSERVE))
    hedges = (outline.cue == Cue.HEDGE) & ~(outline.reads("could") & able) & ~outline.tagged_as("NN NNS")
    hedges |= outline.reads("possibility hypothesis")
    asks = outline.reads("investigate examine test study assess evaluate explore")
    backward = (asks | (outline.cue == Cue.UNKNOWN)) & after(outline.reads("be remain"))
    return _scope(outline, hedges | asks & after(outline.reads("we")), backward)


def are_aliases(outline: Outline) -> Flags:
    """Whether each pair reads like "A (also called B)", "A, hereafter B" or "A (B)"."""
    a, b = outline.a, outline.b
    naming = (outline.cue == Cue.ALIAS) | outline.reads("hereafter")
    # A closing bracket is no filler: in "A (also called B) and C", the alias ends there.
    fillers = naming | outline.is_name | outline.reads(_ALIAS_FILLERS) | outline.tagged_as(", ( : `` '' DT")
    called = (count_between(naming, a, b) > 0) & (count_between(~fillers, a, b) == 0) & (b - a <= ALIAS_GAP)
    bracketed = outline.after(outline.tagged_as("(")) & outline.before(outline.tagged_as(")"))
    return called | (b - a == 2) & bracketed[b]


def _scope(outline: Outline, forward: Flags, backward: Flags) -> Flags:
    """A forward cue covers the rest of its clause, and a backward cue what came before it there."""
    before, after = outline.before, outline.after
    first, last = outline.lists
    verbs = outline.tagged_as(FINITE_VERBS)
    breaks = (outline.cue == Cue.CONTRAST) | outline.reads("; because since which whereby thereby thus")
    breaks |= outline.tagged_as(",") & (first == last) | outline.reads("and") & before(verbs)
    breaks = breaks & ~outline.brackets.is_aside | outline.opens_sentence
    # A keyword uses a cue up: "X does not affect the binding of A to B" denies no binding.
    spends = outline.is_keyword & ~before(outline.reads("or nor") | outline.is_keyword)
    spends &= ~after(outline.tagged_as("HYPH")) | (outline.cue == Cue.BIND)
    # In "A but not B binds C", the cue stops short of the verb.
    stops_at_verb = outline.reads("not") & after(outline.reads("but and though , (")) & ~before(verbs)
    ends = breaks | after(spends)
    covered = np.zeros(len(outline), bool)
    _cover(forward, backward, breaks, ends, stops_at_verb, verbs, outline.brackets.depth, covered)
    return covered


@lean_kernel
def _cover(
    forward: Flags,
    backward: Flags,
    breaks: Flags,
    ends: Flags,
    stops_at_verb: Flags,
    verbs: Flags,
    depth: Integers,
    covered: Flags,
) -> None:
    cue, clause_start = -1, 0
    for unit in range(len(forward)):
        if breaks[unit]:
            clause_start = unit
        if forward[unit]:
            cue = unit
        elif cue >= 0 and (ends[unit] or depth[unit] < depth[cue] or (verbs[unit] and stops_at_verb[cue])):
            cue = -1
        covered[unit] = cue >= 0
        if backward[unit]:
            for earlier in range(clause_start, unit):
                covered[earlier] = True
