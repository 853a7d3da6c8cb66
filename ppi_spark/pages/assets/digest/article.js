// Draws an article, with its reasons, pairs and recorded decisions.

const AUTHORS_SHOWN = 6;

/** @type {(article: Article) => string} */
const pubmedAddress = (article) => `https://pubmed.ncbi.nlm.nih.gov/${article.pmid}/`;

/** @param {Article} article @param {PageData} page */
function markChips(article, { marks }) {
  return article.marks
    .filter((name) => name !== "pairs")
    .map((name) => Object.assign(element("span", `mark ${name}`, marks[name].label), { title: marks[name].meaning }));
}

/** @param {Pair} pair @param {number} offset @param {string} style @returns {Span[]} */
function partnerSpans(pair, offset, style) {
  return pair.partners.map(({ span: [start, end] }) => ({ start: start + offset, end: end + offset, style }));
}

/** @param {Article} article @param {Pair[]} pairs @returns {Span[]} */
function highlights(article, pairs) {
  return [
    ...article.reasons.map(({ start, end, weight }) => ({ start, end, style: weight > 0 ? "for" : "against" })),
    ...article.proteins.map(([start, end]) => ({ start, end, style: "protein" })),
    ...pairs.flatMap((pair, index) =>
      pair.start === null ? [] : partnerSpans(pair, pair.start, `partner pair-${index}`),
    ),
  ];
}

/** @type {(pair: Pair) => string[]} */
const aboutPartners = (pair) => pair.partners.filter(({ about }) => about).map(({ name, about }) => `${name}: ${about}`);

/** @param {Article} article @param {Pair} pair @returns {PairSubject} */
function pairSubject({ id, pmid, title }, { key, turned, partners, recorded }) {
  const names = partners.map(({ name }) => name);
  return { id, pmid, title, recorded, pair: key, names: turned ? names.toReversed() : names };
}

/** The first of a pair's sentences has its buttons. @param {Article} article @param {Pair[]} pairs */
function pairItems(article, pairs) {
  return pairs.map((pair, index) => {
    const item = pairItem(pair, index);
    const before = pairs[index - 1];
    if (pair.key !== before?.key) item.append(pairChoices.bar(pairSubject(article, pair)));
    else item.className = aboutPartners(pair).every((text) => aboutPartners(before).includes(text)) ? "again" : "";
    return item;
  });
}

/** @param {Pair} pair @param {number} index */
function pairItem(pair, index) {
  const sentence = Array.from(pair.sentence);
  const about = aboutPartners(pair);
  const item = element(
    "li",
    "",
    element(
      "p",
      "line",
      element("span", "partners", pair.partners.map(({ name }) => name).join(" – ")),
      element("span", "claim", pair.claim),
      ...pair.flags.map((flag) => element("span", `mark ${flag.replace(/\W.*/, "")}`, flag)),
      element("span", "figure", pair.score.toFixed(2)),
    ),
    element("p", "sentence", ...highlighted(sentence, 0, sentence.length, partnerSpans(pair, 0, "partner"))),
    about.length && element("p", "about", [...new Set(about)].join(" · ")),
  );
  item.tabIndex = 0;
  for (const [event, on] of Object.entries({ mouseenter: true, focus: true, mouseleave: false, blur: false })) {
    item.addEventListener(event, () => {
      for (const node of document.querySelectorAll(`.pair-${index}`)) node.classList.toggle("pointed", on);
    });
  }
  return item;
}

/** @param {{text: string, weight: number}} reason */
function reasonItem({ text, weight }) {
  const figure = `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`;
  return element("li", "line", element("mark", weight > 0 ? "for" : "against", text), element("span", "figure", figure));
}

/** @param {Recorded} recorded */
function recordedItem({ curator, decision, time, note }) {
  return element("li", "", `${curator}, ${time.slice(0, 10)}: ${decision}`, note && ` – ${note}`);
}

/** @param {string} className @param {string} heading @param {HTMLElement[]} items @param {string} [otherwise] */
function panel(className, heading, items, otherwise) {
  const body = items.length ? element("ul", "", ...items) : otherwise && element("p", "about", otherwise);
  return body && element("section", className, element("h3", "", heading), body);
}

/** @param {Article} article */
function citation(article) {
  const { authors, source, pmid, doi } = article;
  const names = authors.length > AUTHORS_SHOWN ? [...authors.slice(0, 3), "…", ...authors.slice(-1)] : authors;
  return element(
    "p",
    "citation",
    names.length && Object.assign(element("span", "", names.join(", ")), { title: authors.join(", ") }),
    source && element("span", "", source),
    pmid && link(`PMID ${pmid}`, pubmedAddress(article)),
    doi && link("Full text", `https://doi.org/${encodeURIComponent(doi)}`),
  );
}

/** @param {Article} article @param {PageData} page @param {Search} search @param {number} least Of a pair's score. */
function articleParts(article, page, search, least) {
  // Offsets count Unicode characters, and JavaScript's string indices do not.
  const characters = Array.from(`${article.title} ${article.abstract}`);
  const titleEnd = Array.from(article.title).length;
  const pairs = article.pairs.filter((pair) => pair.score >= least);
  const spans = [...highlights(article, pairs), ...search.spans(article, characters)];
  const abstract = article.abstract
    ? element("p", "abstract", ...highlighted(characters, titleEnd + 1, characters.length, spans))
    : element("p", "abstract missing", "No abstract: the score rests on the title alone.");
  const noPairs = article.marks.includes("not_searched") ? page.marks.not_searched.meaning : "None was found.";
  const pairPanel = panel("pairs", "Protein pairs", pairItems(article, pairs), noPairs);
  const verdict = `${page.ofPairs ? "Article score" : "Score"} ${article.score.toFixed(2)}: the model calls it ${article.relevant ? "" : "not "}relevant`;
  return [
    element("p", "standing", element("strong", "", verdict), ...markChips(article, page)),
    element("h2", "", ...(titleEnd ? highlighted(characters, 0, titleEnd, spans) : ["(no title)"])),
    citation(article),
    ...(page.ofPairs ? [pairPanel, abstract] : [abstract, pairPanel]),
    element(
      "div",
      "panels",
      panel("reasons", "What moved the score", article.reasons.map(reasonItem)),
      panel("recorded", "Recorded decisions", article.recorded.map(recordedItem)),
    ),
  ].map((part) => part || "");
}
