"""The sparse features of a pair: its words, its sentence's skeleton, its path and its surroundings.

A view's name salts its hashes, and a slot's place is part of them: to change either needs a new model.
No view reads the two names together, so a pair scores on what the sentence says, not on its fame.
"""

from collections.abc import Iterator

import numpy as np

from ppi_spark.arrays import Integers, offsets_of, ranges
from ppi_spark.pairs.features.grams import View, combined
from ppi_spark.pairs.syntax.analysis import KEYWORD_REACH, Analysis
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.text.flags import running_count

WINDOW = 3
_MODIFIERS = "NN NNS NNP NNPS FW JJ JJR JJS RB RBR RBS CD LS DT PDT SYM ( ) `` '' ."
_FIRST_RELATION = 1024


def surface_views(outline: Outline) -> Iterator[View]:
    """Those that need no parse."""
    yield from _word_views(outline)
    yield from _skeleton_views(outline)
    yield from _cue_views(outline)


def parsed_views(analysis: Analysis) -> Iterator[View]:
    yield from _path_views(analysis)
    yield _dependents(analysis)
    yield from _structure_views(analysis)
    yield from _neighbour_views(analysis)


def _word_views(outline: Outline) -> Iterator[View]:
    a, b = outline.a, outline.b
    starts, stops = np.maximum(a - WINDOW, outline.start), np.minimum(b + 1 + WINDOW, outline.stop)
    yield View("words between", outline.roots, a, b + 1, a, b, 3)
    yield View("words before", outline.roots, starts, a + 1, a, b, 3)
    yield View("words after", outline.roots, b, stops, a, b, 3)


def _skeleton_views(outline: Outline) -> Iterator[View]:
    """The sentence without asides and modifiers, and with each list of names as one name."""
    first = outline.lists.first
    matters = (outline.cue > 0) & (outline.cue != Cue.DOMAIN) | ~outline.tagged_as(_MODIFIERS)
    kept = (first == np.arange(len(outline))) & (outline.is_name | matters & ~outline.brackets.is_aside)
    place = running_count(kept)
    a, b = place[first[outline.a]], place[first[outline.b]]
    starts = np.maximum(a - WINDOW, place[outline.start])
    stops = np.minimum(b + 1 + WINDOW, place[outline.stop])
    words, kinds = outline.roots[kept], outline.kinds[kept]
    yield View("skeleton words between", words, a, b + 1, a, b, 4, whole=True)
    yield View("skeleton kinds between", kinds, a, b + 1, a, b, 4, whole=True)
    yield View("skeleton kinds around", kinds, starts, stops, a, b, 5)


def _cue_views(outline: Outline) -> Iterator[View]:
    """Every cue of the sentence, by where it stands."""
    first, last = outline.lists
    rank = running_count(outline.cue > 0)
    places, pair = ranges(rank[outline.start], rank[outline.stop])
    cue, a, b = np.flatnonzero(outline.cue)[places], outline.a[pair], outline.b[pair]
    offsets = offsets_of(rank[outline.stop] - rank[outline.start])
    region = (cue > a).astype(int) + (cue > b)
    close = np.minimum(np.abs(cue - first[a]), np.abs(cue - last[b])) <= KEYWORD_REACH
    yield View.of_bags("cue words", combined(outline.roots[cue], region, outline.listed[pair]), offsets)
    kinds = combined(outline.kinds[cue], region, close, _lists_apart(outline)[pair])
    yield View.of_bags("cue kinds", kinds, offsets)


def _path_views(analysis: Analysis) -> Iterator[View]:
    """Units alternate with the relations that join them."""
    outline, paths = analysis.outline, analysis.paths
    upward = paths.side < 0
    lower = np.minimum(np.arange(len(upward)) + ~upward, len(upward) - 1)
    edges = (_FIRST_RELATION + 2 * paths.relation[paths.units[lower]].astype(int) + upward).astype(np.uint64)
    everything, steps = np.ones((2, len(edges)), bool)
    steps[paths.last] = False
    for name, symbols, kept_units, kept_edges, longest in (
        ("path kinds", outline.kinds, everything, steps, 5),
        ("core words", outline.roots, paths.in_core, ~everything, 3),
        ("core shapes", outline.shapes, paths.in_core, steps & ~paths.is_conjunct[lower], 5),
    ):
        kept = np.column_stack([kept_units, kept_edges]).ravel()
        bounds = running_count(kept)[2 * paths.offsets]
        run = np.column_stack([symbols[paths.units], edges]).ravel()[kept]
        yield View(name, run, bounds[:-1], bounds[1:], bounds[:-1], bounds[1:] - 1, longest, whole=True)


def _dependents(analysis: Analysis) -> View:
    """The words that hang from the path, such as a `not`."""
    outline, paths = analysis.outline, analysis.paths
    children = np.argsort(paths.head, kind="stable")
    first_child = offsets_of(np.bincount(paths.head + 1, minlength=len(outline) + 1))[1:]
    ranks, place = ranges(first_child[paths.units], first_child[paths.units + 1])
    child = children[ranks]
    is_first, is_last = np.zeros((2, len(paths.units)), bool)
    is_first[paths.first] = is_last[paths.last] = True
    on_path = (child == paths.units[place - 1]) & ~is_first[place]
    on_path |= (child == paths.units.take(place + 1, mode="clip")) & ~is_last[place]
    role = combined(is_first, is_last, paths.side == 0)
    child, place = child[~on_path], place[~on_path]
    hung = combined(role[place], paths.relation[child], outline.roots[child])
    return View.of_bags("dependents", hung, np.searchsorted(place, paths.offsets))


def _structure_views(analysis: Analysis) -> Iterator[View]:
    outline, keyword = analysis.outline, analysis.keyword
    a, b, listed = outline.a, outline.b, outline.listed
    first, last = outline.lists
    gap = np.digitize(b - a, [1, 2, 3, 4, 6, 9, 13, 20])
    length, apart = np.minimum(analysis.paths.core_length, 9), _lists_apart(outline)
    region = (keyword >= 0).astype(int) + (keyword > a) + (keyword > b)
    (a_place, a_next), (b_place, b_next) = _nesting(outline)
    sizes = (np.minimum(last[unit] - first[unit], 6) for unit in (a, b))
    alone = [
        gap,
        length,
        apart,
        analysis.same_entity,
        analysis.under_negation,
        analysis.aliases,
        a_place,
        b_place,
    ]
    together = [combined(a_place, b_place, a == b), combined(listed, *sizes), combined(region, listed)]
    depths = combined(outline.brackets.depth[a], outline.brackets.depth[b])
    yield View.of_slots("structure", [*alone, *together, depths])
    yield View.of_slots("nesting", [combined(a_place, a_next), combined(b_place, b_next)])

    top, above = analysis.paths.governors(1)
    kind = combined(outline.near(outline.kinds, keyword), region)
    keyword_slots = [
        *(kind, combined(kind, apart), combined(kind, length)),
        combined(kind, outline.near(outline.roots, keyword + (keyword >= 0)), listed),
        combined(outline.near(outline.roots, keyword), region),
        *(analysis.keyword_cue, combined(analysis.keyword_cue, gap)),
        *(symbols[top] for symbols in (outline.roots, outline.kinds)),
        *(combined(outline.near(symbols, above), listed) for symbols in (outline.roots, outline.kinds)),
    ]
    yield View.of_slots("keyword", keyword_slots)


def _neighbour_views(analysis: Analysis) -> Iterator[View]:
    outline, paths = analysis.outline, analysis.paths
    (first, last), listed = outline.lists, outline.listed
    a_sides, b_sides = ((first[unit] - 1, last[unit] + 1) for unit in (outline.a, outline.b))

    def kinds(*units: Integers) -> Integers:
        return combined(*(outline.near(outline.kinds, unit) for unit in units), listed)

    def words(*units: Integers) -> Integers:
        return combined(*(outline.near(outline.roots, unit) for unit in units), listed)

    beside = [kinds(of_a, of_b) for of_a in a_sides for of_b in b_sides]
    relations = combined(*(paths.relation[paths.units[end]] for end in (paths.first, paths.last)))
    yield View.of_slots("beside", [*beside, words(a_sides[0] - 1, a_sides[0]), words(b_sides[1]), relations])
    top, one, two, three = paths.governors(3)
    above = [words(one, two), words(two), kinds(three), kinds(one, two, three)]
    yield View.of_slots("above", [*above, combined(paths.relation[top], kinds(one, two))])


def _lists_apart(outline: Outline) -> Integers:
    return np.minimum(outline.lists_before[outline.b + 1] - outline.lists_before[outline.a + 1], 4)


def _nesting(outline: Outline) -> Iterator[tuple[Integers, Integers]]:
    """For `a` and for `b`: where it lies in a longer name, and the word of that name that follows it."""
    candidates = outline.candidates
    first, stop = candidates.mentions[:2]
    for mention, unit in ((candidates.a, outline.a), (candidates.b, outline.b)):
        starts_late = first[mention] > outline.first_token[unit]
        stops_early = stop[mention] <= outline.token[unit]
        following = candidates.tagged.tokens.word.take(stop[mention], mode="clip")
        yield starts_late + 2 * stops_early, outline.word_roots[following] * stops_early
