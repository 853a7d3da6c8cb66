"""What each export calls each field of an article. To read a new column or tag, add it here.

`table` lists column titles, whose case and punctuation do not matter. The other keys list
the tags or titles of one layout. Of several that a record has, the first in the list is read.
"""

_NAMES = {
    "title": {
        "table": "title, article title, document title, primary title, title primary, paper title, "
        "item title, ti, display name, titel, titre, título, titolo",
        "ris": "TI, T1, CT, BT",
        "wos": "TI",
        "ovid": "TI",
        "refworks": "T1",
        "enw": "T",
        "endnote": "title",
        "bibtex": "title",
    },
    "abstract": {
        "table": "abstract, abstract note, abstract text, article abstract, notes abstract, ab, "
        "zusammenfassung, résumé, resumen, resumo",
        "ris": "AB, N2",
        "wos": "AB",
        "ovid": "AB",
        "refworks": "AB",
        "enw": "X",
        "endnote": "abstract",
        "bibtex": "abstract, abstractnote",
    },
    "pmid": {
        "table": "pmid, pubmed id, pmids, pubmed ids, pubmed, entrez uid, medline pmid, pubmed pmid, "
        "ids.pmid, pm",
        "ris": "PM",
        "wos": "PM",
        "ovid": "PM",
        "refworks": "PMID",
        "bibtex": "pmid, pubmed_id, pubmed-id, pubmedid, pubmed",
    },
    "journal": {
        "table": "journal, journal/book, periodical abbrev, journal abbreviation, journal iso abbreviation, "
        "abbreviated source title",
        "ris": "J2, JA, JO, J1, JI",
        "wos": "JI, J9",
        "ovid": "AS",
        "refworks": "JO",
        "endnote": "abbr-1, alt-title",
        "bibtex": "shortjournal, abbrev_source_title, journal-iso",
    },
    "journal_title": {
        "table": "journal title, source title, publication title, journal name, periodical full, "
        "primary_location.source.display_name, host_venue.display_name, pubtitle, secondary title, "
        "publication, venue, container title",
        "cochrane": "source",
        "ebsco": "source",
        "ris": "T2, JF, JO",
        "wos": "SO",
        "ovid": "NJ, JN, SO",
        "refworks": "JF, T2",
        "enw": "J, B",
        "endnote": "secondary-title, full-title",
        "bibtex": "journal, journaltitle, booktitle",
    },
    "year": {
        "table": "year, publication year, published year, pub year, year published, py, date, "
        "publication date, date published, date of publication, pub date, short details, issued, "
        "jahr, année, año",
        "ris": "PY, Y1, DA",
        "wos": "PY, EY, EA",
        "ovid": "YR, DP",
        "refworks": "YR",
        "enw": "D",
        "endnote": "year",
        "bibtex": "year, date",
    },
    "published": {"table": "published, publication date, date published, date of publication, date"},
    "authors": {
        "table": "authors, author, author(s), author names, authors primary, authorships.author.display_name",
        "ebsco": "contributors",
        "ris": "AU, A1",
        "wos": "AU, CA",
        "ovid": "AU",
        "refworks": "A1",
        "enw": "A",
        "endnote": "author",
        "bibtex": "author",
    },
    "doi": {
        "table": "doi, item doi, digital object identifier",
        "ris": "DO, DI, L3",
        "wos": "DI",
        "ovid": "DO",
        "refworks": "DO",
        "enw": "R",
        "endnote": "electronic-resource-num",
        "bibtex": "doi",
    },
    "pmc": {"table": "pmc, pmcid, pmc id", "bibtex": "pmcid, pmc"},
    "publication_types": {
        "table": "publication types, publication type, document type, doctype, content type",
        "ebsco": "doc types",
        "openalex": "type",
        "ris": "PT, M3",
        "wos": "DT",
        "ovid": "PT",
        "enw": "9",
        "endnote": "work-type",
        "bibtex": "document_type, type",
    },
    "mesh": {"table": "mesh, mesh terms, mesh headings", "ovid": "MH"},
    "retracted": {"table": "retracted, is retracted"},
    "reference_type": {"table": "reference type", "ris": "TY"},
    "volume": {
        "table": "volume, journal volume, biblio.volume",
        "ris": "VL",
        "wos": "VL",
        "ovid": "VO",
        "refworks": "VO",
        "enw": "V",
        "endnote": "volume",
        "bibtex": "volume",
    },
    "issue": {
        "table": "issue, journal issue, biblio.issue",
        "ris": "IS",
        "wos": "IS",
        "ovid": "IP",
        "refworks": "IS",
        "enw": "N",
        "endnote": "number",
        "bibtex": "number",
    },
    "pages": {
        "table": "pages, page info, first page, page start, start page, biblio.first_page",
        "ris": "SP",
        "wos": "BP",
        "ovid": "PG",
        "refworks": "SP",
        "enw": "P",
        "endnote": "pages",
        "bibtex": "pages",
    },
    "last_page": {"ris": "EP", "wos": "EP", "refworks": "OP"},
    "issn": {"table": "issn", "ris": "SN", "wos": "SN", "enw": "@", "endnote": "isbn", "bibtex": "issn"},
    "keywords": {
        "table": "keywords, tags, manual tags",
        "ris": "KW",
        "wos": "DE",
        "ovid": "KW",
        "refworks": "K1",
        "enw": "K",
        "endnote": "keyword",
        "bibtex": "keywords, author_keywords",
    },
    "urls": {
        "table": "urls, url, link, links, pubmed link, pubmed url, source urls",
        "ris": "UR",
        "refworks": "UL",
        "enw": "U",
        "endnote": "url",
        "bibtex": "url",
    },
    "notes": {
        "table": "notes, note, extra",
        "ris": "N1",
        "refworks": "NO",
        "enw": "Z",
        "endnote": "notes, research-notes",
        "bibtex": "note, annote",
    },
    # The rest only serve to find a record's PMID.
    "database": {
        "table": "database, database name, name of database, database provider, db, long db name, source",
        "ris": "DB, DP",
        "ovid": "DB",
        "refworks": "DB, DS",
        "enw": "~, W",
        "endnote": "remote-database-name, remote-database-provider",
        "bibtex": "eprinttype, source",
    },
    "accession": {
        "table": "accession number, external id, an",
        "ris": "AN",
        "ovid": "UI",
        "refworks": "AN",
        "enw": "M",
        "endnote": "accession-num",
        "bibtex": "eprint",
    },
    "pmid_in_embase": {"ris": "C5", "endnote": "custom5"},
    "pmid_in_scopus": {"ris": "C2", "enw": "2", "endnote": "custom2"},
    "pmid_in_ovid_medline": {"ris": "ID"},
    "identifiers": {
        "table": "identifiers, ids, external ids, ut (unique wos id)",
        "ris": "L1, L2, L3, LK, U1, U2, U3, C1, C2, C3, C5, ID, RN",
        "wos": "UT",
        "ovid": "Link",
        "refworks": "LK",
        "enw": "1, 2, 3",
        "endnote": "custom1, custom2, custom3, custom5",
        "bibtex": "unique-id",
    },
    # Zotero's "Extra" goes here, and so do Ovid's lists of references.
    "miscellany": {"ris": "M1, M2"},
}

FIELDS = tuple(_NAMES)
TABLE_MARKS = {"ut": "wos", "ui": "ovid", "pt": "wos", "centralid": "cochrane", "isretracted": "openalex"}
TABLE_MARKS |= {"longdbname": "ebsco"}
"""A column that shows whose table it is, so that titles which could mean anything elsewhere count too."""


def names_of(field: str, layout: str = "table") -> list[str]:
    return [name for name in _NAMES.get(field, {}).get(layout, "").split(", ") if name]


def tags_of(layout: str) -> list[str]:
    """Every tag of a layout that is read."""
    return list(dict.fromkeys(tag for field in _NAMES for tag in names_of(field, layout)))
