"""Writes made-up articles in JATS. No text here is from a real one."""

DOCTYPE = (
    '<?xml version="1.0"?>\n<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS-archivearticle1.dtd">\n'
)
NAMESPACES = 'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:mml="http://www.w3.org/1998/Math/MathML"'


def cite(text):
    return f'<xref ref-type="bibr" rid="r1">{text}</xref>'


def section(title, *paragraphs):
    return f"<sec><title>{title}</title>{''.join(f'<p>{text}</p>' for text in paragraphs)}</sec>"


def figure(label, title, legend):
    return f"<fig><label>{label}</label><caption><title>{title}</title><p>{legend}</p></caption></fig>"


def article(body="", title="A made-up study", abstract="Cells grew.", meta="", back="", **ids):
    """The texts are XML. Each of `ids` is a type of id, such as `pmid`, with its value."""
    ids = "".join(f'<article-id pub-id-type="{kind}">{value}</article-id>' for kind, value in ids.items())
    return (
        f'<article {NAMESPACES} article-type="research-article"><front><article-meta>{ids}'
        f"<title-group><article-title>{title}</article-title></title-group>{meta}"
        f"<abstract><p>{abstract}</p></abstract></article-meta></front>"
        f"{f'<body>{body}</body>' if body else ''}{back}</article>"
    )


BODY = (
    section("Introduction", f"SMAD2 is known to bind SMAD4{cite(12)}.")
    + section(
        "Results",
        "We ran a yeast two-hybrid screen. We found that BRCA1 interacts with BARD1.",
        "MDM2 binds directly to TP53 (Fig. 2B)."
        + figure("Fig. 2.", "Partners", "(A) A pull-down assay. (B) Co-immunoprecipitation from lysates."),
        "CDK1 phosphorylates CRY1 in an in vitro kinase assay.",
    )
    + section(
        "Materials and methods",
        "The plasmid for the COP1-CRY1 complex, in which COP1 binds CRY1, was a gift.",
    )
)
STUDY = DOCTYPE + article(BODY, abstract="FAS binds FASLG.", pmid=71, doi="10.1000/made-up.71")
