"""Bytes to text. All the articles here are made up."""

from collections import Counter

import pytest

from ppi_spark.cli.app import main
from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import assume_encoding, decode
from ppi_spark.formats.reading import read_documents
from ppi_spark.storage import Location

TITLE = "NF-κB binds IκBα"
FILES = {
    "ris": f"TY  - JOUR\r\nTI  - {TITLE}\r\nER  - \r\n",
    "csv": f"title\r\n{TITLE}\r\n",
    "jsonl": f'{{"title": "{TITLE}"}}\r\n',
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("saved_in", ["windows-1253", "utf-8", "utf-16"])
def test_the_given_encoding_applies_to_what_is_not_unicode(tmp_path, kind, saved_in):
    (tmp_path / "a").write_bytes(FILES[kind].encode(saved_in))
    with assume_encoding("windows-1253", guesses := Counter()):
        documents = read_documents([Location.parse(tmp_path / "a")], Counter())
    assert documents["title"].to_pylist() == [TITLE]
    assert not guesses


def test_the_command_names_a_guess(tmp_path, capsys):
    (tmp_path / "a.ris").write_bytes(FILES["ris"].encode("windows-1253"))
    for options, is_guessed in ([], True), (["--encoding", "cp1253"], False):
        with pytest.raises(SystemExit, match="0"):
            main(["score", str(tmp_path / "a.ris"), *options])
        out, err = capsys.readouterr()
        assert ("read as windows-1252, a guess" in err) == is_guessed == (TITLE not in out)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("utf-8", "a: is not text in utf-8"), ("greekish", "not an encoding"), ("zlib", "not an encoding")],
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(InputError, match=message), assume_encoding(encoding, Counter()):
        decode(b"Caf\xe9", "a")


def test_a_file_that_is_marked_as_utf8_is_never_taken_for_a_code_page():
    with pytest.raises(InputError, match="is not text in utf-8;"):
        decode(TITLE.encode("utf-8-sig") + b"Caf\xe9", "a")


def test_an_empty_file_is_no_fault():
    with assume_encoding("utf-16-le", Counter()):
        assert not decode(b"", "a").strip()


@pytest.mark.parametrize("stray", ["é", "ü", "’", "µ"])
@pytest.mark.parametrize("text", [TITLE, "β-catenin", "5 µM", "Müller’s"])
def test_utf8_with_a_stray_byte_is_refused_with_its_place(text, stray):
    with pytest.raises(InputError, match="Caf' is not UTF-8"):
        decode(f"{text}\nCaf".encode() + f"{stray} au lait".encode("cp1252"), "a")
