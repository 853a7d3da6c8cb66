"""Takes HTML and JATS markup out of titles and abstracts, which leaves the text that PubMed's XML gives.

An HTML parser would also eat "p <0.05 and n> 3" or the allele Apc<Min>, so only known elements go.
"""

import html
import html.entities
import re

import pyarrow as pa
import pyarrow.compute as pc

_INLINE = (
    "a|b|i|u|em|strong|sub|sup|inf|sc|scp|span|small|big|font|tt|code|italic|bold|underline|monospace|roman"
    "|xref|ext-link|uri|email|named-content|styled-content|inline-formula|inline-graphic|img|alternatives"
    "|math|m(?:i|o|n|row|sub|sup|subsup|text|frac|over|under|style|space|sqrt|fenced)|semantics|it|super"
)
_HEADINGS = "h[1-6]|title|st"
_BLOCKS = (
    "p|br|hr|div|sec|section|abstract|abstracttext|abstractsection|para|simple-para|list|list-item|label"
    f"|ul|ol|li|table|tbody|tr|td|th|blockquote|disp-formula|fig|graphic|caption|html|body|{_HEADINGS}"
)
_PREFIX = r"(?:[a-z]\w{0,9}:)?"
_ATTRIBUTES = r"""(?:\s+[\w:.-]++\s*=\s*(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))*+\s*/?"""
# PubMed holds a section's heading in an attribute, apart from the text. TeX repeats the MathML beside it.
_NOT_TEXT = re.compile(
    rf"<({_PREFIX}(?:{_HEADINGS})){_ATTRIBUTES}>[^<]{{0,80}}</\1>"
    rf"|<({_PREFIX}(?:tex-math|annotation)){_ATTRIBUTES}>[^<]*+</\2>",
    re.IGNORECASE,
)
_BLOCK = re.compile(rf"</?{_PREFIX}(?:{_BLOCKS}){_ATTRIBUTES}>", re.IGNORECASE)
_TAG = re.compile(
    rf"</?(?:{_PREFIX}(?:{_INLINE})"
    rf"|(?:jats|mml|ns\d):(?!(?:{_BLOCKS}|tex-math|annotation)\b)[\w-]+){_ATTRIBUTES}>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)*+(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,12};)?")
_COMMENT_OR_CDATA = re.compile(r"<!--[^<>]*-->|<!\[CDATA\[|\]\]>")
# Apart, each starts with one known character, which is found several times as fast.
_MAY_HAVE_MARKUP = r"<[/!A-Za-z]", r"&#?\w+;"


def without_markup(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """A text that has none stays exactly as it is."""
    found = (pc.match_substring_regex(texts, pattern) for pattern in _MAY_HAVE_MARKUP)
    marked = pc.or_(*found).fill_null(False).combine_chunks()
    if not marked.true_count:
        return texts
    plain = pa.array(map(_plain_text, texts.filter(marked).to_pylist()), texts.type)
    return pa.chunked_array([pc.replace_with_mask(texts.combine_chunks(), marked, plain)])


def _plain_text(text: str) -> str:
    # Entities come first, as Crossref's abstracts often have their tags escaped.
    resolved = _ENTITY.sub(_character, text)
    inline_gone = _TAG.sub("", _COMMENT_OR_CDATA.sub("", resolved) if "<!" in resolved else resolved)
    plain = _BLOCK.sub(" ", _NOT_TEXT.sub(" ", inline_gone)).strip() or _BLOCK.sub(" ", inline_gone)
    return text if plain == text.strip() else re.sub(r"[ \t\r\n]+", " ", plain).strip()


def _character(entity: re.Match[str]) -> str:
    name = entity[1] or ""
    return html.unescape(f"&{name}") if name[:1] == "#" else html.entities.html5.get(name, f"&{name}")
