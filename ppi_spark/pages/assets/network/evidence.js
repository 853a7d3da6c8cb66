// The panel of one edge's sentences, for and against.

const ARTICLES_AT_ONCE = 25;
const STANCES = {
  shown: "Stated",
  denied: "Denied",
  cited: "Cited from earlier work",
  hedged: "Only asked or supposed",
};

/** @type {{sentence?: (sentence: Sentence & {article: Article}, edge: Edge) => ?Node, pairAlone?: (edge: Edge) => Node}} What a server adds. */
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
  const alone = extras.pairAlone?.(edge) ?? "Ask for this pair alone to read them all.";
  panel.replaceChildren(
    element("div", "line", element("h2", "", pairName(edge)), ...edgeMarks(edge).map(markChip)),
    element("p", "facts", facts.filter(Boolean).join(" · ")),
    ...[...new Set(partners(edge))].map(geneLine),
    ...Object.entries(STANCES).flatMap(([stance, heading]) => articleList(edge, stance, heading)),
    element("p", "about", lacking > 0 && `${counted(lacking, "weaker sentence")} did not fit on this page. `, lacking > 0 && alone),
  );
}

/** @param {Gene} gene */
function geneLine({ name, about, gene_id }) {
  const shown = gene_id ? link(name, `https://www.ncbi.nlm.nih.gov/gene/${gene_id}`) : name;
  return element("p", "about", shown, `: ${about || "no gene id"}`);
}

/** @param {Edge} edge @param {string} stance @param {string} heading */
function articleList(edge, stance, heading) {
  const sentences = edge.evidence.filter((sentence) => sentence.stance === stance);
  const articles = [...Map.groupBy(sentences, ({ record }) => record).values()];
  if (!articles.length) return [];
  const [list, more] = [element("ul", ""), element("button", "")];
  const listUpTo = (/** @type {number} */ end) => {
    list.append(...articles.slice(list.children.length, end).map((own) => articleItem(own, edge)));
    const left = articles.length - list.children.length;
    Object.assign(more, { hidden: !left, textContent: `Show ${counted(left, "more article")}` });
  };
  more.onclick = () => listUpTo(articles.length);
  // A long list must not bury what is said against the pair.
  listUpTo(stance === "shown" && edge.articles_against ? 3 : ARTICLES_AT_ONCE);
  return [element("section", stance, element("h3", "", `${heading} in ${counted(articles.length, "article")}`), list, more)];
}

/** @param {Sentence[]} sentences Of one article @param {Edge} edge */
function articleItem(sentences, edge) {
  const article = data.articles[sentences[0].record];
  const href = article.pmid
    ? `https://pubmed.ncbi.nlm.nih.gov/${article.pmid}/`
    : article.doi && `https://doi.org/${encodeURIComponent(article.doi)}`;
  const title = article.title || "(no title)";
  const source = [article.source, article.year, article.pmid && `PMID ${article.pmid}`].filter(Boolean).join(", ");
  const quotes = sentences.map((sentence) => element("div", "quoted", ...quote(sentence), extras.sentence?.({ ...sentence, article }, edge)));
  return element("li", "", ...quotes, element("p", "about", href ? link(title, href) : title, ` ${source}`));
}

/** @param {Sentence} sentence */
function quote({ text, spans, score, claim, place, methods, marks }) {
  const characters = [...text];
  const names = spans.map(([start, end]) => ({ start, end, style: "partner" }));
  const facts = [claim, place, ...methods].map((fact) => fact && element("span", "mark", fact));
  return [
    element("p", "quote", ...highlighted(characters, 0, characters.length, names)),
    element("p", "line", ...marks.map(markChip), ...facts, element("span", "figure", `sentence score ${scoreText(score)}`)),
  ];
}
