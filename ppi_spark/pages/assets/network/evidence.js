// The panel of one edge's sentences, for and against.

const SENTENCES_AT_ONCE = 25;
const STANCES = {
  shown: "Stated",
  denied: "Against",
  cited: "Cited from earlier work",
  hedged: "Only asked or supposed",
};

/** @type {{sentence?: (sentence: Sentence & {article: Article}, edge: Edge) => ?Node}} What a server adds. */
const extras = {};

/** @param {?Edge} edge */
function showEvidence(edge) {
  const panel = byId("evidence");
  panel.scrollTop = 0;
  if (!edge) return panel.replaceChildren(element("p", "nothing", "Choose a pair to read its sentences."));
  const years = [...new Set([edge.first_year, edge.last_year])].join("–");
  const facts = [
    `Score ${scoreText(edge.score)}`,
    `${counted(edge.articles, "article")}${edge.articles_against ? ` for, ${number(edge.articles_against)} against` : ""}`,
    years,
    edge.types.join(", "),
  ];
  const lacking = edge.sentences - edge.evidence.length;
  panel.replaceChildren(
    element("div", "line", element("h2", "", pairName(edge)), ...edgeMarks(edge).map(markChip)),
    element("p", "facts", facts.filter(Boolean).join(" · ")),
    ...[...new Set(partners(edge))].map(geneLine),
    ...Object.entries(STANCES).flatMap(([stance, heading]) => sentenceList(edge, stance, heading)),
    element("p", "about", lacking > 0 && `${counted(lacking, "weaker sentence")} did not fit on this page. \`extract\` with the same question writes them all.`),
  );
}

/** @param {Gene} gene */
function geneLine({ name, about, gene_id }) {
  const shown = gene_id ? link(name, `https://www.ncbi.nlm.nih.gov/gene/${gene_id}`) : name;
  return element("p", "about", shown, `: ${about || "no gene id"}`);
}

/** @param {Edge} edge @param {string} stance @param {string} heading */
function sentenceList(edge, stance, heading) {
  const sentences = edge.evidence.filter((sentence) => sentence.stance === stance);
  if (!sentences.length) return [];
  const [list, more] = [element("ul", ""), element("button", "")];
  const listUpTo = (/** @type {number} */ end) => {
    list.append(...sentences.slice(list.children.length, end).map((sentence) => sentenceItem(sentence, edge)));
    const left = sentences.length - list.children.length;
    Object.assign(more, { hidden: !left, textContent: `Show ${number(left)} more` });
  };
  more.onclick = () => listUpTo(sentences.length);
  // A long list must not bury what is said against the pair.
  listUpTo(stance === "shown" && edge.articles_against ? 3 : SENTENCES_AT_ONCE);
  return [element("section", stance, element("h3", "", `${heading} (${number(sentences.length)})`), list, more)];
}

/** @param {Sentence} sentence @param {Edge} edge */
function sentenceItem(sentence, edge) {
  const article = data.articles[sentence.record];
  const characters = [...sentence.text];
  const spans = sentence.spans.map(([start, end]) => ({ start, end, style: "partner" }));
  const href = article.pmid
    ? `https://pubmed.ncbi.nlm.nih.gov/${article.pmid}/`
    : article.doi && `https://doi.org/${encodeURI(article.doi)}`;
  const title = article.title || "Untitled";
  const source = [article.source, article.year, article.pmid && `PMID ${article.pmid}`].filter(Boolean).join(", ");
  const facts = [sentence.claim, sentence.place, ...sentence.methods].map((fact) => fact && element("span", "mark", fact));
  const score = element("span", "figure", `sentence score ${scoreText(sentence.score)}`);
  return element(
    "li",
    "",
    element("p", "quote", ...highlighted(characters, 0, characters.length, spans)),
    element("p", "about", href ? link(title, href) : title, ` ${source}`),
    element("p", "line", ...sentence.marks.map(markChip), ...facts, score),
    extras.sentence?.({ ...sentence, article }, edge),
  );
}
