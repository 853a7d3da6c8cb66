// The filtered list of articles, and the place in it.

const ROWS_AT_A_TIME = 100;

class ArticleList {
  rows = /** @type {HTMLCollectionOf<HTMLElement>} */ (byId("list").children);
  /** One past the last article is the end of the list, where there is nothing to decide. */
  position = 0;

  /** @param {PageData} page @param {Ledger} ledger */
  constructor(page, ledger) {
    this.page = page;
    this.ledger = ledger;
    this.matches = page.articles;
    this.search = new Search(page.served?.words ?? "", page.genes);
    const more = () => this.listUpTo(this.rows.length + ROWS_AT_A_TIME);
    byId("more").addEventListener("click", more);
    new IntersectionObserver(([button]) => button.isIntersecting && more()).observe(byId("more"));
  }

  /** @returns {Article | undefined} */
  get current() {
    return this.matches[this.position];
  }

  /** The score that the list is in the order of. @param {Article} article */
  score(article) {
    return this.page.ofPairs ? Math.max(...article.pairs.map((pair) => pair.score)) : article.score;
  }

  filter() {
    const [query, state, mark, least] = ["search", "state", "mark", "least"].map((id) => control(id).value);
    this.search = new Search(query, this.page.genes);
    this.matches = this.page.articles.filter(
      (article) =>
        this.score(article) >= Number(least) &&
        (!state || state === (this.ledger.shown(article).decision || "undecided")) &&
        (!mark || article.marks.includes(mark.slice(1)) === mark.startsWith("+")) &&
        this.search.matches(article),
    );
    byId("list").replaceChildren();
  }

  /** @param {number} position */
  select(position) {
    const hadFocus = byId("list").contains(document.activeElement);
    Object.assign(this.rows[this.position] ?? {}, { ariaCurrent: null, tabIndex: -1 });
    this.position = Math.max(0, Math.min(position, this.matches.length));
    this.listUpTo(ROWS_AT_A_TIME * Math.ceil((this.position + 2) / ROWS_AT_A_TIME));
    const row = this.rows[this.position];
    if (!row) return;
    Object.assign(row, { ariaCurrent: "true", tabIndex: 0 }).scrollIntoView({ block: "nearest" });
    if (hadFocus) row.focus();
  }

  showDecisions() {
    [...this.rows].forEach((row, place) => (row.dataset.decision = this.ledger.shown(this.matches[place]).decision));
  }

  /** @param {number} count */
  listUpTo(count) {
    byId("list").append(...this.matches.slice(this.rows.length, count).map((article) => this.row(article)));
    const [listed, matching, all] = [this.rows.length, this.matches.length, this.page.articles.length];
    const found = matching < all ? `${number(matching)} of ${counted(all, "article")} match` : counted(all, "article");
    byId("count").textContent = listed < matching ? `${found}; the first ${number(listed)} are listed` : found;
    byId("more").hidden = listed === matching;
  }

  /** @param {Article} article */
  row(article) {
    const score = element("span", "score", this.score(article).toFixed(2));
    score.style.setProperty("--score", String(this.score(article)));
    const named = (/** @type {Pair} */ { partners, flags }) =>
      partners.map(({ name }) => name).sort().join(" – ") + (flags.includes("negated") ? " (denied)" : "");
    const pairs = new Set(article.pairs.map(named));
    const source = element("span", "source", this.page.ofPairs ? [...pairs].join(", ") : article.source);
    const details = element("span", "details", source, ...markChips(article, this.page));
    const row = element("li", "", score, element("span", "title", article.title || "(no title)"), details);
    Object.assign(row.dataset, { id: article.id, decision: this.ledger.shown(article).decision });
    return row;
  }
}
