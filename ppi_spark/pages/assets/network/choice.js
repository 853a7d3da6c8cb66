// Chooses the edges that pass the filters, and those of them that are drawn.

/** @type {NetworkData} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @type {(edge: Edge) => Gene[]} The reader's own gene comes first. */
const partners = ({ a, b }) =>
  (data.genes[b].asked && !data.genes[a].asked ? [b, a] : [a, b]).map((gene) => data.genes[gene]);
/** @type {(edge: Edge) => string} */
const pairName = (edge) => partners(edge).map((gene) => gene.label).join(" – ");
/** @type {(edge: Edge) => string[]} */
const edgeMarks = (edge) =>
  [edge.news ?? "", edge.new ? "new" : "", edge.articles_against ? "disputed" : "", edge.cited ? "only cited" : ""].filter(Boolean);
/** @type {(edge: Edge) => string} The type that the reader filters by, or else the most often stated. */
const shownType = ({ types }) => types.find((type) => type === control("type").value) ?? types[0];
/** @type {(edge: Edge | undefined) => string | undefined} */
const shownEnzyme = (edge) => edge?.enzymes[shownType(edge)];
/** @type {(score: number) => string} Rounded down, so that it agrees with the slider. */
const scoreText = (score) => (Math.floor(score * 100 + 1e-6) / 100).toFixed(2);

/** @type {Set<string>[] | undefined} */
let geneNames;

/** Each gene's symbol, its ids, and the names that the sentences call it by. */
function readGeneNames() {
  const names = data.genes.map(({ name, label, gene_id, uniprot, asked_as }) =>
    new Set([name, label, `${gene_id ?? ""}`, uniprot ?? "", ...asked_as]));
  for (const { a, b, evidence } of data.edges) {
    for (const { text, spans } of evidence.slice(0, 10)) {
      const characters = [...text];
      [a, b].forEach((gene, side) => names[gene].add(characters.slice(...spans[side]).join("")));
    }
  }
  return names.map((own) => new Set([...own].map(nameKey)));
}

/** The genes of that name, or else those with a name that begins so. @param {string} text */
function genesNamed(text) {
  const key = nameKey(text);
  geneNames ??= readGeneNames();
  const exact = geneNames.map((names) => names.has(key));
  return exact.includes(true) ? exact : geneNames.map((names) => [...names].some((name) => name.startsWith(key)));
}

function filteredEdges() {
  const [search, type, mark, least] = ["search", "type", "mark", "least"].map((id) => control(id).value);
  const named = nameKey(search) ? genesNamed(search) : null;
  return data.edges.filter(
    (edge) =>
      Number(scoreText(edge.score)) >= Number(least) &&
      (!named || named[edge.a] || named[edge.b]) &&
      (!type || edge.types.includes(type)) &&
      (!mark || edgeMarks(edge).includes(mark)),
  );
}

/**
 * The reader's genes take turns at giving their best edge, so that a hub does not crowd out the others.
 * @param {Edge[]} edges Best first @param {number} most
 */
function edgesToDraw(edges, most) {
  const taken = data.genes.map(() => 0);
  const turns = edges.map((edge, place) => {
    const asked = [edge.a, edge.b].filter((gene) => data.genes[gene].asked);
    return { edge, place, turn: asked.length ? Math.min(...asked.map((gene) => taken[gene]++)) : place };
  });
  const chosen = turns.sort((one, other) => one.turn - other.turn).slice(0, most);
  return chosen.sort((one, other) => one.place - other.place).map(({ edge }) => edge);
}
