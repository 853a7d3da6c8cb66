// Draws articles. Their text reaches the page only as text nodes, never as markup.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function link(text, href) {
  return Object.assign(element("a", "", text), { href, target: "_blank", rel: "noopener" });
}

const pubmedAddress = (article) => `https://pubmed.ncbi.nlm.nih.gov/${article.pmid}/`;

function markChips(names, marks) {
  return names.map((name) =>
    Object.assign(element("span", `mark ${name}`, marks[name].label), { title: marks[name].meaning }),
  );
}

function listRow(article, marks) {
  const score = element("span", "score", article.score.toFixed(2));
  score.style.setProperty("--score", article.score);
  const chips = markChips(article.marks.filter((name) => name !== "pairs"), marks);
  const details = element("span", "details", element("span", "source", article.source), ...chips);
  const row = element("li", "", score, element("span", "title", article.title || "(no title)"), details);
  row.dataset.id = article.id;
  return row;
}

function highlights(article) {
  const partners = article.pairs.flatMap((pair, index) =>
    pair.spans.map(([start, end]) => ({ start, end, style: `partner pair-${index}` })),
  );
  return [
    ...article.reasons.map(({ start, end, weight }) => ({ start, end, style: weight > 0 ? "for" : "against" })),
    ...article.proteins.map(([start, end]) => ({ start, end, style: "protein" })),
    ...partners,
  ];
}

/** The characters from `from` to `to`, cut wherever one of the overlapping spans starts or ends. */
function highlighted(characters, from, to, spans) {
  const inside = spans.flatMap(({ start, end }) => [start, end]).filter((at) => from < at && at < to);
  const cuts = [...new Set([from, to, ...inside])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const text = characters.slice(start, end).join("");
    const styles = spans.filter((span) => span.start <= start && end <= span.end).map((span) => span.style);
    return styles.length ? element("mark", [...new Set(styles)].join(" "), text) : text;
  });
}

function pairItem(pair, index) {
  const item = element(
    "li",
    "",
    element("span", "partners", pair.names.join(" – ")),
    ...pair.flags.map((flag) => element("span", `mark ${flag}`, flag)),
    element("span", "figure", pair.score.toFixed(2)),
  );
  const point = (on) =>
    document.querySelectorAll(`.pair-${index}`).forEach((node) => node.classList.toggle("pointed", on));
  item.addEventListener("mouseenter", () => point(true));
  item.addEventListener("mouseleave", () => point(false));
  return item;
}

function reasonItem({ text, weight }) {
  const figure = `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`;
  return element("li", "", element("mark", weight > 0 ? "for" : "against", text), element("span", "figure", figure));
}

function earlierItem({ curator, decision, day, note }) {
  return element("li", "", element("span", "", `${curator}, ${day}: ${decision}`, note && ` – ${note}`));
}

function panel(className, heading, items) {
  return items.length && element("section", className, element("h3", "", heading), element("ul", "", ...items));
}

function articleParts(article, marks) {
  // Offsets count Unicode characters, and JavaScript's string indices do not.
  const characters = Array.from(`${article.title} ${article.abstract}`);
  const titleEnd = Array.from(article.title).length;
  const spans = highlights(article);
  const abstract = article.abstract
    ? element("p", "abstract", ...highlighted(characters, titleEnd + 1, characters.length, spans))
    : element("p", "abstract missing", "No abstract: the score rests on the title alone.");
  const chips = markChips(article.marks.filter((name) => name !== "pairs"), marks);
  return [
    element("p", "standing", element("strong", "", `Score ${article.score.toFixed(2)}`), ...chips),
    element("h2", "", ...highlighted(characters, 0, titleEnd, spans)),
    element(
      "p",
      "citation",
      article.authors && element("span", "", article.authors),
      article.source && element("span", "", article.source),
      article.pmid && link(`PMID ${article.pmid}`, pubmedAddress(article)),
      article.doi && link("Full text", `https://doi.org/${encodeURIComponent(article.doi)}`),
    ),
    abstract,
    element(
      "div",
      "panels",
      panel("reasons", "What moved the score", article.reasons.map(reasonItem)),
      panel("pairs", "Protein pairs", article.pairs.map(pairItem)),
      panel("earlier", "Recorded decisions", article.earlier.map(earlierItem)),
    ),
  ];
}
