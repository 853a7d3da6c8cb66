"""The one place where a user's bytes become text. Beautiful Soup's UnicodeDammit does the work."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from ppi_spark.errors import InputError

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

USUAL_CODE_PAGE = "windows-1252"

# As NLM's files start. A night then need not wait for the library to load.
_PLAIN_DECLARATION = re.compile(rb'<\?xml version="1\.0"(?: encoding="utf-8")? ?\?>', re.IGNORECASE)
# The library takes these for a failure, and logs it.
_EMPTY = b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_given: ContextVar[str | None] = ContextVar("encoding", default=None)
_guesses: ContextVar[Counter[str] | None] = ContextVar("guesses", default=None)


class UnrecognisedFileError(InputError):
    """The file is in none of the formats that we read. In a folder, such a file is passed over."""


@contextmanager
def assume_encoding(encoding: str | None, guesses: Counter[str]) -> Iterator[None]:
    """Inside the block, text that is not Unicode is read in `encoding`.

    Without one it is taken for Windows-1252, and `guesses` names each such file.
    """
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"{encoding!r} is not an encoding; give one such as windows-1253") from None
    given, noted = _given.set(encoding and codecs.lookup(encoding).name), _guesses.set(guesses)
    try:
        yield
    finally:
        _given.reset(given)
        _guesses.reset(noted)


def given_encoding() -> str | None:
    """What `assume_encoding` was given, for a task that runs in another process."""
    return _given.get()


def decode(content: bytes, source: object) -> str:
    """A whole file or some whole lines of it, with every line ending in a line feed. `source` names it."""
    if content in _EMPTY:
        return ""
    decoded = _read(content, _candidates())
    marked = decoded.detector.sniffed_encoding
    tried = [marked] if marked else _candidates()
    used = decoded.original_encoding
    if decoded.contains_replacement_characters or used not in tried:
        raise UnrecognisedFileError(
            f"{source}: is not text in {' or '.join(tried)}; "
            "name its encoding with --encoding, or save it as UTF-8"
        )
    text = _text(decoded)
    if used == USUAL_CODE_PAGE:
        _refuse_garbled(text, content, source)
        if (guesses := _guesses.get()) is not None:
            guesses[f"file read as {used}, a guess; if its letters are wrong, give --encoding: {source}"] = 1
    return text


def _refuse_garbled(text: str, content: bytes, source: object) -> None:
    """One stray byte makes Windows-1252 of a file in UTF-8. ftfy sees that, but cannot always undo it."""
    from ftfy.badness import is_bad

    # It is slow, and only the words that are not ASCII can be garbled.
    if any(map(is_bad, {f" {word} " for word in text.split(" ") if not word.isascii()})):
        before = content.decode(errors="replace").partition("\ufffd")[0][-40:]
        raise UnrecognisedFileError(
            f"{source}: the character after {before!r} is not UTF-8, and {USUAL_CODE_PAGE} garbles others; "
            "retype it, or name the file's encoding with --encoding"
        )


def preview(head: bytes) -> str:
    """The start of any file, well enough to tell its format. It may be cut in the middle of a character."""
    return "" if head in _EMPTY else _text(_read(head, [*_candidates(), "latin-1"]))


def xml_encoding(head: bytes) -> str:
    """That of the byte-order mark, or else of the declaration, or else UTF-8."""
    if _PLAIN_DECLARATION.match(head):
        return "utf-8"
    from bs4.dammit import EncodingDetector

    declared = EncodingDetector.find_declared_encoding(head[:1024]) or "utf-8"
    # A declaration that can be read as ASCII is not in UTF-16, whatever an editor left in it.
    tried = [name for name in (declared, "utf-8") if name != "utf-16"]
    return _read(head[:16] or b"<", tried).original_encoding or "utf-8"


def _candidates() -> list[str]:
    """UTF-8 comes before a code page, so that one option suits a command's gene files and exports alike."""
    given = _given.get() or USUAL_CODE_PAGE
    return [given] if given.startswith("utf") else ["utf-8", given]


def _read(content: bytes, encodings: list[str]) -> "UnicodeDammit":
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=encodings)


def _text(decoded: "UnicodeDammit") -> str:
    text = decoded.unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
