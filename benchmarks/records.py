"""Made-up records in NLM's XML, with about as many elements and bytes as recent real ones have."""

import random
import re
from collections.abc import Callable
from string import ascii_uppercase
from xml.sax.saxutils import escape

from lxml import etree
from lxml.builder import E

_FRAMES = 2000
_WORDS_PER_NEW_WORD = 60


class Prose:
    """Recombines real sentences, and coins a few words so that the vocabulary grows as MEDLINE's does."""

    def __init__(self, titles: list[str], abstracts: list[str]) -> None:
        self.titles = [" ".join(title.split()) for title in titles if title.count(" ") > 1]
        self.sentences = [escape(one) for text in abstracts for one in re.split(r"(?<=\.) (?=[A-Z])", text)]

    def abstract(self, rng: random.Random) -> str:
        sentences = rng.choices(self.sentences, k=rng.randint(5, 12))
        for _ in range(sum(one.count(" ") for one in sentences) // _WORDS_PER_NEW_WORD):
            at, coined = rng.randrange(len(sentences)), "".join(rng.choices("abcdeilmnoprstu12345", k=7))
            sentences[at] = sentences[at].replace(" ", f" {coined} ", 1)
        if rng.random() < 0.75:
            return f"<Abstract><AbstractText>{' '.join(sentences)}</AbstractText></Abstract>"
        sentences[1] = sentences[1].replace(" the ", " <i>the</i> ", 1)
        parts = {"BACKGROUND": sentences[:1], "METHODS": sentences[1:3], "RESULTS": sentences[3:]}
        labelled = (
            f'<AbstractText Label="{name}">{" ".join(own)}</AbstractText>' for name, own in parts.items()
        )
        return f"<Abstract>{''.join(labelled)}</Abstract>"


def frames(words: list[str], rng: random.Random) -> list[str]:
    """All of a record but its `pmid`, `version`, `title` and `abstract`, which are fields to format."""
    made = (_Frame(words, rng).record() for _ in range(_FRAMES))
    return [etree.tostring(_indented(one), encoding=str).replace("<Abstract/>", "{abstract}") for one in made]


def _indented(record: etree._Element) -> etree._Element:
    etree.indent(record, "    ")
    return record


class _Frame:
    def __init__(self, words: list[str], rng: random.Random) -> None:
        self.words, self.rng, self.year = words, rng, rng.randint(1990, 2025)

    def record(self) -> etree._Element:
        journal = self._name(4)
        issue = E.JournalIssue(E.Volume(self._number(2)), E.Issue(self._number(1)), self._date("PubDate"))
        article = E.Article(
            E.Journal(E.ISSN(self._number(8)), issue, E.Title(journal), E.ISOAbbreviation(journal[:15])),
            E.ArticleTitle("{title}"),
            E.Pagination(E.MedlinePgn(f"{self._number(3)}-{self._number(2)}")),
            E.ELocationID("10.5555/{pmid}", EIdType="doi", ValidYN="Y"),
            E.Abstract(),
            *self._list("AuthorList", self._author, 1, 9),
            E.Language("eng"),
            *self._list("GrantList", self._grant, 0.25, 3.5),
            E.PublicationTypeList(E.PublicationType("Journal Article", UI="D016428")),
            self._date("ArticleDate"),
            PubModel="Print-Electronic",
        )
        citation = E.MedlineCitation(
            E.PMID("{pmid}", Version="{version}"),
            *map(self._date, ("DateCompleted", "DateRevised")),
            article,
            E.MedlineJournalInfo(
                E.Country(self._name(1)), E.MedlineTA(journal[:15]), E.NlmUniqueID(self._number(9))
            ),
            *self._list("ChemicalList", self._chemical, 0.4, 4),
            *self._list("CommentsCorrectionsList", self._comment, 0.1, 20),
            *self._list("MeshHeadingList", self._heading, 0.75, 13),
            *self._list("KeywordList", lambda: E.Keyword(self._name(2), MajorTopicYN="N"), 0.4, 6),
            Status="MEDLINE",
            Owner="NLM",
        )
        steps = "received", "accepted", "entrez", "pubmed", "medline"
        data = E.PubmedData(
            E.History(*(self._date("PubMedPubDate", PubStatus=step) for step in steps)),
            E.PublicationStatus("ppublish"),
            E.ArticleIdList(
                E.ArticleId("{pmid}", IdType="pubmed"), E.ArticleId("10.5555/{pmid}", IdType="doi")
            ),
            *self._list("ReferenceList", self._reference, 0.35, 44),
        )
        return E.PubmedArticle(citation, data)

    def _list(
        self, tag: str, item: Callable[[], etree._Element], chance: float, mean: float
    ) -> list[etree._Element]:
        length = 1 + round(self.rng.expovariate(1 / (mean - 1)))
        return [E(tag, *(item() for _ in range(length)))] if self.rng.random() < chance else []

    def _author(self) -> etree._Element:
        places = [E.AffiliationInfo(E.Affiliation(self._name(14)))] if self.rng.random() < 0.6 else []
        initials = "".join(self.rng.choices(ascii_uppercase, k=2))
        names = E.LastName(self._name(1)), E.ForeName(self._name(1)), E.Initials(initials)
        return E.Author(*names, *places, ValidYN="Y")

    def _grant(self) -> etree._Element:
        return E.Grant(E.GrantID(self._number(8)), E.Agency(self._name(3)), E.Country(self._name(1)))

    def _chemical(self) -> etree._Element:
        return E.Chemical(E.RegistryNumber("0"), E.NameOfSubstance(self._name(2), UI=f"D{self._number(6)}"))

    def _comment(self) -> etree._Element:
        return E.CommentsCorrections(
            E.RefSource(self._name(5)), E.PMID(self._number(8), Version="1"), RefType="Cites"
        )

    def _heading(self) -> etree._Element:
        tags = ["DescriptorName", "QualifierName"][: 1 + (self.rng.random() < 0.6)]
        return E.MeshHeading(
            *(E(tag, self._name(2), UI=f"D{self._number(6)}", MajorTopicYN="N") for tag in tags)
        )

    def _reference(self) -> etree._Element:
        kinds = ["pubmed", "doi"][: self.rng.randint(1, 2)]
        ids = E.ArticleIdList(*(E.ArticleId(self._number(8), IdType=kind) for kind in kinds))
        return E.Reference(E.Citation(f"{self._name(self.rng.randint(3, 22))}. {self.year}"), ids)

    def _date(self, tag: str, **attributes: str) -> etree._Element:
        month, day = (str(self.rng.randint(1, most)) for most in (12, 28))
        return E(tag, E.Year(str(self.year)), E.Month(month), E.Day(day), **attributes)

    def _name(self, words: int) -> str:
        return " ".join(self.rng.choices(self.words, k=words)).title()

    def _number(self, digits: int) -> str:
        return str(self.rng.randrange(10 ** (digits - 1), 10**digits))
