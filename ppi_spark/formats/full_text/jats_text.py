"""The passages of a JATS article's tree. Reading them changes the tree."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from ppi_spark.formats.full_text.labels import section_of, tidy_label
from ppi_spark.formats.full_text.passages import Passage

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_NOT_TEXT = (
    *("tex-math", f"{_MATHML}annotation", f"{_MATHML}annotation-xml"),
    *("ref-list", "element-citation", "mixed-citation", "sub-article", "response"),
    *("table", "array", "object-id", "alt-text", "long-desc", "attrib", "index-term", "fn-group"),
)
_BREAKS = ("disp-formula", "chem-struct-wrap", "break")
_LEGENDS = {"fig": "figure", "table-wrap": "table", "supplementary-material": "other", "media": "other"}
# Publishers put these inside the paragraph that first refers to them.
_BLOCKS = (*_LEGENDS, "fig-group", "table-wrap-group", "boxed-text", "list", "def-list", "disp-quote", "fn")
_CITATIONS = frozenset(("bibr", "bib", "ref"))
_NOTES = frozenset(("fn", "table-fn", "author-notes", "aff", "corresp"))

# XML cannot hold a null, and no article has a use for the two noncharacters.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKS = re.compile(f"({_OPEN}[^{_CLOSE}]*{_CLOSE}(?:[ ,;‐‑–—−-]*{_OPEN}[^{_CLOSE}]*{_CLOSE})*)")
_NUMBERS = re.compile(r"[\[(]?\d{1,3}[a-z]?(?:[,;‐‑–—−-]+\d{1,3}[a-z]?)*[\])]?,?")
_NOT_IN_NUMBERS = dict.fromkeys(map(ord, f"{_OPEN}{_CLOSE} []()"))
_UNMARKED = dict.fromkeys(map(ord, _OPEN + _CLOSE))


def prepare(article: Element) -> None:
    """Remove what is not text, and mark each citation, so that none is taken for the end of a name."""
    etree.strip_elements(article, *_NOT_TEXT, with_tail=False)
    for element in list(article.iter(*_BREAKS)):
        _blank(element)
    for link in list(article.iter("xref")):
        kind = link.get("ref-type")
        if kind in _CITATIONS:
            if len(link):
                _blank(link, "".join(link.itertext()))
            text = link.text
            # "Smith et al., 2010" mostly follows a bracket or a space, and then needs nothing.
            if text and not (text[0].isalpha() and " " in text and _is_spaced(link)):
                link.text = f"{_OPEN}{text}{_CLOSE}"
        elif kind in _NOTES:
            _blank(link, "")


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    text = etree.tostring(element, method="text", encoding=str, with_tail=False)
    # Any white space but the plain one is unprintable.
    text = text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())
    return _with_citations(text) if _OPEN in text else text


def paragraphs(element: Element) -> Iterator[str]:
    """Those of an abstract or a legend, without eLife's line for their DOI."""
    texts = (text_of(one) for one in element.iter("p") if one.getparent().tag != "list-item")
    return (text for text in texts if text and not text.startswith("DOI:"))


def passages_of(article: Element, other_abstracts: list[Element]) -> list[Passage]:
    """In the order of the file, with a legend or a list after the paragraph that holds it."""
    walk = _Walk({holder for block in article.iter(*_BLOCKS) for holder in block.iterancestors("p")})
    for abstract in other_abstracts:
        walk.children(abstract, "other", settled=True)
    for part in article:
        if part.tag == "body":
            walk.body(part)
        elif part.tag in ("floats-group", "floats-wrap"):
            walk.children(part, "other")
        elif part.tag == "back":
            for child in part.iterchildren("sec", "app-group", "app"):
                if child.tag == "sec" and not _kind(child):
                    # Statements of funding or ethics and lists of data, but some journals' figures too.
                    child = _only_legends(child)
                walk.element(child, "other")
    return walk.passages


class _Walk:
    def __init__(self, holders: set[Element]) -> None:
        self.holders = holders
        self.passages: list[Passage] = []

    def body(self, body: Element) -> None:
        """Some journals give the introduction no heading."""
        kinds = [_kind(section) for section in body.iterchildren("sec")]
        loose = "introduction" if "results" in kinds and "introduction" not in kinds else "other"
        for child in body:
            is_opening = child.tag == "p" or (child.tag == "sec" and not text_of(child.find("title")))
            loose = loose if is_opening or child.tag != "sec" else "other"
            self.element(child, loose if is_opening else "other")

    def children(self, parent: Element, section: str, settled: bool = False) -> None:
        for child in parent:
            self.element(child, section, settled)

    def element(self, element: Element, section: str, settled: bool = False) -> None:
        """Once a heading has `settled` the kind of section, those under it do not change it."""
        tag = element.tag
        if tag in ("p", "title"):
            blocks = self._take_blocks(element, section)
            self._add(section, None, text_of(element))
            self.passages += blocks
        elif tag in _LEGENDS:
            self._legend(element, _LEGENDS[tag])
        elif tag in ("sec", "app") and not settled and (kind := _kind(element)):
            self.children(element, kind, settled=True)
        else:
            self.children(element, section, settled)

    def _legend(self, element: Element, section: str) -> None:
        label = tidy_label(text_of(element.find("label")))
        if section == "other" and label and "data" not in label:
            section = "figure" if "Fig" in label else "table" if "Table" in label else section
        inner = _Walk(self.holders)
        inner.children(element, section, settled=True)
        own = [one.text for one in inner.passages if one.label is None]
        # A legend's title seldom has a full stop, and would run into its first sentence.
        ended = [text if text[-1] in ".:;?!" else f"{text}." for text in own[:-1]]
        self._add(section, label, " ".join([*ended, *own[-1:]]))
        self.passages += (one for one in inner.passages if one.label is not None)

    def _take_blocks(self, paragraph: Element, section: str) -> list[Passage]:
        if paragraph not in self.holders:
            return []
        inner = _Walk(self.holders)
        # Blanking a block takes the blocks inside it out of the paragraph too.
        for block in list(paragraph.iter(*_BLOCKS)):
            if paragraph in block.iterancestors("p"):
                inner.element(block, section, settled=True)
                _blank(block)
        return inner.passages

    def _add(self, section: str, label: str | None, text: str) -> None:
        if text and not text.startswith("DOI:"):
            self.passages.append(Passage(section, label, text))


def _only_legends(section: Element) -> Element:
    outermost = [one for one in section.iter(*_LEGENDS) if next(one.iterancestors(*_LEGENDS), None) is None]
    section[:] = outermost
    return section


def _kind(section: Element) -> str | None:
    """The heading comes first: PLOS gives its discussions, and even some results, the type `conclusions`."""
    return section_of(text_of(section.find("title"))) or section_of(section.get("sec-type", ""))


def _blank(element: Element, text: str = " ") -> None:
    element.clear(keep_tail=True)
    element.text = text


def _is_spaced(element: Element) -> bool:
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail
    return bool(before) and not before[-1].isalnum()


def _with_citations(text: str) -> str:
    """Numbered citations as ` [12,13]`, before the full stop. Those by author keep their words."""
    written, *rest = _MARKS.split(text)
    pieces: list[str] = []
    for marks, after in zip(rest[::2], rest[1::2], strict=True):
        numbers = marks.replace(_CLOSE + _OPEN, ",").translate(_NOT_IN_NUMBERS)
        if _NUMBERS.fullmatch(numbers):
            written, stop = written.rstrip(), ""
            if written[-1:] + after.lstrip()[:1] in ("[]", "()"):
                written, after = written[:-1].rstrip(), after.lstrip()[1:]
            if written.endswith((".", ",", ";")) and not written.endswith(
                (" al.", "ref.", "refs.", "e.g.,", "e.g.")
            ):
                written, stop = written[:-1], written[-1]
            marks = f"{'' if written.endswith(('(', '[')) else ' '}[{numbers.rstrip(',')}]{stop}"
        else:
            marks = " " * written[-1:].isalnum() + marks.translate(_UNMARKED)
        pieces += written, marks
        written = " " * after[:1].isalnum() + after
    return "".join([*pieces, written]).strip()
