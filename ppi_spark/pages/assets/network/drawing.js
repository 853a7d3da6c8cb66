// Draws the network in SVG with D3, and lets the reader pan, zoom and move labels.

const LONGEST_LABEL = 24;

/** @type {(type: string | undefined) => string} The class that colours a line. */
const typeClass = (type = "binding") =>
  ["binding", "phosphorylation", "ubiquitination"].find((own) => type === own || type === `de${own}`) ?? "reaction";

/** Where the line towards `other` leaves a label. @param {Box} box @param {Box} other */
function rim(box, other) {
  const [dx, dy] = [other.x - box.x, other.y - box.y];
  const share = Math.min((box.width / 2 + 1) / Math.abs(dx), (BOX_HEIGHT / 2 + 1) / Math.abs(dy), 1);
  return { x: box.x + dx * share, y: box.y + dy * share };
}

/** A homodimer is a loop, on the side that has fewer lines. @param {Line} line @param {Line[]} lines */
function linePath({ source, target }, lines) {
  if (source !== target) return `M${source.x},${source.y}L${target.x},${target.y}`;
  const others = lines.flatMap((line) => (line.source === source ? line.target : line.target === source ? line.source : []));
  const side = d3.sum(others.map(({ x, y }) => Math.sin(Math.atan2(y - source.y, x - source.x)))) < 0 ? 1 : -1;
  return `M${source.x - 9},${source.y + (side * BOX_HEIGHT) / 2}c-16,${32 * side} 34,${32 * side} 18,0`;
}

/**
 * A place along the part of a line that shows, turned from the enzyme to its substrate.
 * @param {Line} line @param {number} share
 */
function placeOn({ source, target, edge }, share) {
  const [from, to] = shownEnzyme(edge) === "b" ? [target, source] : [source, target];
  const [start, end] = [rim(from, to), rim(to, from)];
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  return `translate(${start.x + dx * share},${start.y + dy * share}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
}

class Drawing {
  /** @param {(edge: Edge) => void} onEdge @param {(box: Box) => void} onBox */
  constructor(onEdge, onBox) {
    this.onEdge = onEdge;
    this.onBox = onBox;
    /** @type {Box[]} */
    this.boxes = [];
    /** @type {Line[]} */
    this.lines = [];
    this.svg = d3.select("#drawing");
    this.scene = this.svg.append("g");
    this.zoom = d3.behavior.zoom().scaleExtent([0.1, 4]);
    this.zoom.on("zoom", () => this.scene.attr("transform", `translate(${d3.event.translate}) scale(${d3.event.scale})`));
    this.svg.call(this.zoom);
    new ResizeObserver(() => this.fit()).observe(byId("canvas"));
  }

  /** @param {Edge[]} edges @param {Edge[]} hidden Those that pass the filters too, and are only in the table */
  show(edges, hidden) {
    const genes = new Set(edges.flatMap(({ a, b }) => [a, b]));
    const boxOf = new Map([...genes].map((gene) => [gene, newBox(gene, data.genes[gene].label, false)]));
    const at = (/** @type {number} */ gene) => /** @type {Box} */ (boxOf.get(gene));
    const rest = [...genes].flatMap((gene) => {
      const count = data.genes[gene].asked && hidden.filter(({ a, b }) => a === gene || b === gene).length;
      return count ? [{ source: at(gene), target: newBox(gene, `+${number(count)} more`, true) }] : [];
    });
    this.lines = [...edges.map((edge) => ({ source: at(edge.a), target: at(edge.b), edge })), ...rest];
    this.boxes = [...boxOf.values(), ...rest.map(({ target }) => target)];
    this.scene.selectAll("*").remove();
    this.drawLines();
    this.drawBoxes();
    arrange(this.boxes, this.lines, byId("canvas").clientWidth / byId("canvas").clientHeight || 1);
    this.place();
    this.fit();
  }

  drawLines() {
    const lines = this.scene.selectAll(".link").data(this.lines.toReversed()).enter().append("g");
    lines.attr("class", (/** @type {Line} */ { edge }) =>
      edge ? ["link", typeClass(shownType(edge)), ...edgeMarks(edge).map(markClass)].join(" ") : "link more");
    const edges = lines.filter((/** @type {Line} */ { edge }) => edge);
    edges.style("--width", (/** @type {{edge: Edge}} */ { edge }) => `${Math.min(4.5, 1.3 + 0.55 * Math.log2(edge.articles))}px`);
    edges.on("click", (/** @type {{edge: Edge}} */ { edge }) => d3.event.defaultPrevented || this.onEdge(edge));
    edges.append("title").text((/** @type {{edge: Edge}} */ { edge }) => `${pairName(edge)}: ${counted(edge.articles, "article")}`);
    edges.append("path").attr("class", "halo");
    lines.append("path").attr("class", "stroke");
    const straight = edges.filter((/** @type {Line} */ { source, target }) => source !== target);
    const directed = straight.filter((/** @type {{edge: Edge}} */ { edge }) => shownEnzyme(edge));
    directed.append("path").attr({ class: "head", d: "M8,0L-6,-6L-3,0L-6,6Z" });
    straight.filter(".disputed").append("path").attr({ class: "cross", d: "M-5,-5L5,5M-5,5L5,-5" });
  }

  drawBoxes() {
    const boxes = this.scene.selectAll(".box").data(this.boxes).enter().append("g");
    boxes.attr("class", (/** @type {Box} */ { gene, more }) => {
      const { asked, kind } = data.genes[gene];
      return more ? "box more" : `box${asked ? " asked" : ""}${kind && kind !== "protein" ? " group" : ""}`;
    });
    boxes.append("title").text((/** @type {Box} */ { gene, more }) =>
      more ? "Draw more" : [data.genes[gene].name, data.genes[gene].about].filter(Boolean).join(": "));
    const shapes = boxes.append("rect");
    boxes.append("text").attr("dy", "0.35em").text((/** @type {Box} */ box) => box.label)
      .each(/** @this {SVGTextElement} @param {Box} box */ function (box) {
        box.width = Math.ceil(this.getComputedTextLength()) + 22;
      });
    shapes.attr({ y: -BOX_HEIGHT / 2, height: BOX_HEIGHT });
    shapes.attr({ x: (/** @type {Box} */ box) => -box.width / 2, width: (/** @type {Box} */ box) => box.width });
    shapes.attr("rx", BOX_HEIGHT / 2).filter(".group > *").attr("rx", 2);

    const drag = d3.behavior.drag().origin((/** @type {Box} */ box) => box);
    drag.on("dragstart", () => d3.event.sourceEvent.stopPropagation());
    drag.on("drag", (/** @type {Box} */ box) => {
      Object.assign(box, { x: d3.event.x, y: d3.event.y });
      this.place();
    });
    boxes.call(drag).on("click", (/** @type {Box} */ box) => d3.event.defaultPrevented || this.onBox(box));
    boxes.on("mouseenter", (/** @type {Box} */ box) => this.dimAllBut(box)).on("mouseleave", () => this.dimAllBut(null));
  }

  place() {
    this.scene.selectAll(".halo, .stroke").attr("d", (/** @type {Line} */ line) => linePath(line, this.lines));
    this.scene.selectAll(".head").attr("transform", (/** @type {Line} */ line) => placeOn(line, 0.6));
    this.scene.selectAll(".cross").attr("transform", (/** @type {Line} */ line) => placeOn(line, shownEnzyme(line.edge) ? 0.25 : 0.5));
    this.scene.selectAll(".box").attr("transform", (/** @type {Box} */ { x, y }) => `translate(${x},${y})`);
  }

  /** @param {?Box} box */
  dimAllBut(box) {
    const near = this.lines.filter(({ source, target }) => !box || source === box || target === box);
    const lit = new Set(near.flatMap((line) => [line, line.source, line.target]));
    this.scene.selectAll(".link, .box").classed("dim", (/** @type {Line | Box} */ part) => !lit.has(part));
  }

  /** @param {?Edge} edge */
  select(edge) {
    const lines = this.lines.filter((line) => edge && line.edge === edge);
    const chosen = new Set(lines.flatMap((line) => [line, line.source, line.target]));
    this.scene.selectAll(".link, .box").classed("chosen", (/** @type {Line | Box} */ part) => chosen.has(part));
  }

  fit() {
    const { x, y, width, height } = this.scene.node().getBBox();
    const { clientWidth, clientHeight } = byId("canvas");
    const scale = Math.min(1.2, clientWidth / (width + 40), clientHeight / (height + 40));
    this.look(x + width / 2, y + height / 2, scale);
  }

  /** @param {number} factor */
  magnify(factor) {
    const [[left, top], scale] = [this.zoom.translate(), this.zoom.scale()];
    const { clientWidth, clientHeight } = byId("canvas");
    this.look((clientWidth / 2 - left) / scale, (clientHeight / 2 - top) / scale, scale * factor);
  }

  /** Puts a point of the scene in the middle. @param {number} x @param {number} y @param {number} scale */
  look(x, y, scale) {
    const { clientWidth, clientHeight } = byId("canvas");
    const kept = this.zoom.scale(scale).scale();
    this.zoom.translate([clientWidth / 2 - x * kept, clientHeight / 2 - y * kept]).event(this.svg);
  }
}

/** @type {(gene: number, name: string, more: boolean) => Box} */
function newBox(gene, name, more) {
  const characters = [...name];
  const label = characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…` : name;
  return { gene, label, more, width: 0, x: 0, y: 0 };
}
