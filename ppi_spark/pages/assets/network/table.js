// The sortable table of pairs. It is also the way through the network by keyboard.

const ROWS_AT_ONCE = 200;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @type {Record<string, (one: Edge, other: Edge) => number>} In ascending order. */
const ORDERS = {
  pair: (one, other) => byName(pairName(one), pairName(other)),
  type: (one, other) => byName(one.types[0] ?? "", other.types[0] ?? ""),
  score: (one, other) => one.score - other.score,
  articles: (one, other) => one.articles - other.articles,
  latest: (one, other) => (one.last_year ?? 0) - (other.last_year ?? 0),
};

/** @type {(mark: string) => string} */
const markClass = (mark) => mark.replaceAll(" ", "-");
/** @type {(mark: string) => HTMLElement} */
const markChip = (mark) => element("span", `mark ${markClass(mark)}`, mark);

class PairTable {
  /** @param {(edge: Edge) => void} onEdge */
  constructor(onEdge) {
    this.onEdge = onEdge;
    /** @type {Edge[]} In the order of the rows. */
    this.edges = [];
    /** @type {Edge[]} */
    this.bestFirst = [];
    /** @type {?Edge} */
    this.chosen = null;
    this.column = "score";
    this.sign = -1;
    this.body = byId("rows");
    for (const name in ORDERS) byId(`by-${name}`).onclick = () => this.sortBy(name);
    byId("more").onclick = () => this.listMore();
    this.body.onkeydown = (event) => this.step(event);
  }

  /** @param {Edge[]} edges */
  show(edges) {
    this.bestFirst = edges;
    this.edges = edges.toSorted((one, other) => this.sign * ORDERS[this.column](one, other));
    for (const name in ORDERS) {
      const order = this.sign > 0 ? "ascending" : "descending";
      byId(`by-${name}`).parentElement?.setAttribute("aria-sort", name === this.column ? order : "none");
    }
    this.body.replaceChildren();
    byId("scroller").scrollTop = 0;
    this.listMore();
  }

  /** Words start from A, and numbers from the highest. @param {string} column */
  sortBy(column) {
    this.sign = column === this.column ? -this.sign : ["pair", "type"].includes(column) ? 1 : -1;
    this.column = column;
    this.show(this.bestFirst);
  }

  listMore() {
    const listed = this.body.children.length;
    this.body.append(...this.edges.slice(listed, listed + ROWS_AT_ONCE).map((edge) => this.row(edge)));
    const left = this.edges.length - this.body.children.length;
    Object.assign(byId("more"), { hidden: !left, textContent: `List more (${number(left)} left)` });
    this.markChosen();
  }

  /** @param {Edge} edge */
  row(edge) {
    const score = element("span", "score", scoreText(edge.score));
    score.style.setProperty("--score", `${edge.score}`);
    const row = element(
      "tr",
      "",
      element("td", "", element("button", "", pairName(edge)), ...edgeMarks(edge).map(markChip)),
      element("td", "type", edge.types[0], edge.types.length > 1 && ` +${edge.types.length - 1}`),
      element("td", "", score),
      element("td", "", number(edge.articles)),
      element("td", "", `${edge.last_year ?? ""}`),
    );
    row.onclick = () => this.onEdge(edge);
    return row;
  }

  /** @param {?Edge} edge */
  select(edge) {
    this.chosen = edge;
    const place = edge ? this.edges.indexOf(edge) : -1;
    while (place >= this.body.children.length) this.listMore();
    this.markChosen();
    const [row, scroller] = [/** @type {?HTMLElement} */ (this.body.children[place]), byId("scroller")];
    // scrollIntoView would move the whole page too, on a phone.
    if (row) {
      const top = row.offsetTop - this.body.offsetTop;
      const isInView = top >= scroller.scrollTop && row.offsetTop + row.offsetHeight <= scroller.scrollTop + scroller.clientHeight;
      if (!isInView) scroller.scrollTop = top;
    }
  }

  /** Tab stops at one row only, and the arrow keys go on from there. */
  markChosen() {
    const place = this.chosen ? this.edges.indexOf(this.chosen) : -1;
    const stop = place < this.body.children.length ? Math.max(place, 0) : 0;
    this.body.querySelectorAll("button").forEach((button, own) => {
      button.tabIndex = own === stop ? 0 : -1;
      button.setAttribute("aria-current", `${own === place}`);
    });
  }

  /** @param {KeyboardEvent} event */
  step(event) {
    const buttons = this.body.getElementsByTagName("button");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const place = [...buttons].findIndex((button) => button === event.target) + (step ?? NaN);
    if (!this.edges[place]) return;
    event.preventDefault();
    this.onEdge(this.edges[place]);
    buttons[place].focus();
  }
}
