// Joins the filters, the drawing, the table and the evidence.

const isNarrow = matchMedia("(max-width: 900px)").matches;
const drawing = new Drawing(openEdge, openBox);
const table = new PairTable(choose);
/** @type {Edge[]} */
let drawn = [];

function refresh() {
  const edges = filteredEdges();
  table.show(edges);
  byId("least-text").textContent = Number(control("least").value).toFixed(2);
  drawn = [];
  choose(table.chosen && edges.includes(table.chosen) ? table.chosen : (table.edges[0] ?? null));
}

/** An edge that is chosen in the table is drawn too, whatever its rank. @param {?Edge} edge */
function choose(edge) {
  if (!edge || !drawn.includes(edge)) draw(edge);
  drawing.select(edge);
  if (edge !== table.chosen || !edge) showEvidence(edge);
  table.select(edge);
}

/** @param {?Edge} chosen */
function draw(chosen) {
  const edges = table.bestFirst;
  const best = new Set([...edgesToDraw(edges, Number(control("most").value)), ...(chosen ? [chosen] : [])]);
  const hidden = edges.filter((edge) => !best.has(edge));
  drawn = [...best];
  drawing.show(drawn, hidden);
  const filteredOut = data.edges.length - edges.length;
  byId("count").textContent = [
    `${counted(drawn.length, "pair")} drawn.`,
    hidden.length ? `${counted(hidden.length, "weaker pair")} only in the table.` : "",
    filteredOut ? `The filters hide ${number(filteredOut)}.` : "",
  ].join(" ").trim();
  byId("blank").hidden = drawn.length > 0;
}

/** On a phone, the sentences are far below the drawing. @param {Edge} edge */
function openEdge(edge) {
  choose(edge);
  if (isNarrow) byId("evidence").scrollIntoView();
}

/** A partner opens its one pair. A gene with several narrows the page to them. @param {Box} box */
function openBox({ gene, more }) {
  const own = table.edges.filter(({ a, b }) => a === gene || b === gene);
  if (own.length === 1) return openEdge(own[0]);
  const most = /** @type {HTMLSelectElement} */ (byId("most"));
  const isAlone = own.length === table.edges.length;
  if (more && isAlone) most.selectedIndex = Math.min(most.selectedIndex + 1, most.length - 1);
  else control("search").value = isAlone ? "" : data.genes[gene].label;
  refresh();
}

/** @param {string} extension */
async function download(extension) {
  const content = extension === "csv" ? edgesCsv(table.edges) : picture(drawing);
  drawing.select(table.chosen);
  saveFile(extension === "png" ? await asPng(content) : content, fileName(extension));
}

const present = new Set(data.edges.flatMap((edge) => [...edge.types.map(typeClass), ...edgeMarks(edge).map(markClass)]));
if (data.edges.some((edge) => Object.keys(edge.enzymes).length)) present.add("enzyme");
for (const { asked, kind } of data.genes) present.add(asked ? "asked" : "").add(kind && kind !== "protein" ? "group" : "");
for (const key of document.querySelectorAll("[data-key]")) present.has(key.getAttribute("data-key") ?? "") || key.remove();

for (const extension of ["svg", "png", "csv"]) byId(extension).onclick = () => download(extension);
byId("closer").onclick = () => drawing.magnify(1.3);
byId("further").onclick = () => drawing.magnify(1 / 1.3);
byId("fit").onclick = () => drawing.fit();
byId("controls").oninput = refresh;
byId("controls").onsubmit = (event) => event.preventDefault();
if (isNarrow) control("most").value = "25";
refresh();
