// Saves the drawing as SVG or PNG, and the table as CSV.

const SVG = "http://www.w3.org/2000/svg";
const PAINT = "fill stroke stroke-width stroke-dasharray stroke-opacity stroke-linecap font-family font-size font-weight text-anchor";

/** @type {(extension: string) => string} */
const fileName = (extension) => `${data.title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.${extension}`;

/** A copy that needs no style sheet, which drawing programs do not read. @param {Element} original */
function painted(original) {
  const copy = /** @type {Element} */ (original.cloneNode(true));
  const parts = [...original.querySelectorAll("*")];
  copy.querySelectorAll("*").forEach((part, place) => {
    const style = getComputedStyle(parts[place]);
    for (const name of PAINT.split(" ")) part.setAttribute(name, style.getPropertyValue(name));
    part.removeAttribute("style");
  });
  return copy;
}

/** The whole drawing with its legend and caption, in the light colours, as for print. @param {Drawing} drawing */
function picture(drawing) {
  document.documentElement.style.colorScheme = "light";
  drawing.select(null);
  const bounds = drawing.scene.node().getBBox();
  const width = Math.ceil(Math.max(bounds.width + 40, 760));
  const svg = d3.select(document.createElementNS(SVG, "svg")).attr({ "font-family": "sans-serif", "font-size": 12 });
  svg.append("rect").attr({ width: "100%", height: "100%", fill: "white" });
  const scene = svg.append(() => painted(drawing.scene.node()));
  scene.attr("transform", `translate(${(width - bounds.width) / 2 - bounds.x},${20 - bounds.y})`);
  let [x, y] = [20, bounds.height + 44];
  for (const key of byId("legend").children) {
    if (x + key.clientWidth > width - 20) [x, y] = [20, y + 22];
    svg.append(() => painted(key.children[0])).attr({ x, y });
    svg.append("text").attr({ x: x + 31, y: y + 11 }).text(key.textContent?.trim());
    x += key.clientWidth + 16;
  }
  svg.append("text").attr({ x: 20, y: y + 36 }).text(byId("count").textContent);
  const height = Math.ceil(y + 52);
  svg.attr({ width, height, viewBox: `0 0 ${width} ${height}` });
  document.documentElement.style.colorScheme = "";
  return new Blob([new XMLSerializer().serializeToString(svg.node())], { type: "image/svg+xml" });
}

/** At three times the size, which is enough for print. @param {Blob} svg @returns {Promise<Blob>} */
async function asPng(svg) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(await svg.text())}` });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * 3, image.height * 3);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** The columns have the names of `export network`'s. @param {Edge[]} edges */
function edgesCsv(edges) {
  const [partner, own] = [
    /** @type {const} */ (["name", "gene_id", "taxon", "kind", "uniprot"]),
    /** @type {const} */ (["score", "articles", "articles_hedged", "articles_against", "first_year", "last_year", "cited", "new", "news"]),
  ];
  const header = [..."ab"].flatMap((side) => partner.map((name) => `${side}_${name}`));
  const rows = edges.map((edge) => {
    const supporting = edge.evidence.filter(({ stance }) => stance !== "denied");
    const pmids = new Set(supporting.flatMap(({ record }) => data.articles[record].pmid ?? []));
    const cells = [
      ...[edge.a, edge.b].flatMap((gene) => partner.map((name) => data.genes[gene][name])),
      ...own.map((name) => edge[name]),
      ...[edge.types.join("; "), supporting[0]?.text, [...pmids].join("; ")],
    ];
    return cells.map((cell) => (typeof cell === "string" ? textCell(cell) : (cell ?? ""))).join(",");
  });
  return csvFile([[...header, ...own, "types", "sentence", "pmids"].join(","), ...rows]);
}
