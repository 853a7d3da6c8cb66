// Joins the parts, and keeps the page in step with the decisions.

/** @type {PageData} */
const page = JSON.parse(byId("data").textContent ?? "");
const ledger = new Ledger(page);
/** @type {Outlet} */
const outlet = page.served ? new Upload(ledger, showDecisions) : new Download(ledger);
const list = new ArticleList(page, ledger);
const nameDialog = new NameDialog(page, ledger, showDecisions);
const pairChoices = new PairChoices(ledger, nameDialog, showDecisions);
const articleById = new Map(page.articles.map((article) => [article.id, article]));

/** The article or pair of this page that a step was on. @param {Step} step @returns {Subject | undefined} */
function subjectOf({ id, pair: key }) {
  const article = articleById.get(id);
  const pair = article?.pairs.find((pair) => pair.key === key);
  return key ? article && pair && pairSubject(article, pair) : article;
}

const undecided = () => page.articles.filter((article) => !ledger.shown(article).decision);
const nextPage = Object.assign(element("a", "", "Get the next articles"), { href: location.href });

function endOfList() {
  if (!list.matches.length) return "No articles to show.";
  const left = undecided().length;
  return `End of the list. ${left ? `Still to decide on this page: ${number(left)}.` : "Every article is decided."}`;
}

/** @param {number} position */
function show(position) {
  const hadFocus = byId("article").contains(document.activeElement);
  list.select(position);
  const least = page.ofPairs ? Number(control("least").value) : 0;
  const end = () => Object.assign(element("p", "", endOfList(), ...(page.served?.isQueue ? [" ", nextPage] : [])), { id: "empty" });
  byId("article").replaceChildren(...(list.current ? articleParts(list.current, page, list.search, least) : [end()]));
  byId("article").scrollTop = 0;
  if (hadFocus) byId("article").focus();
  showDecisions();
}

function showDecisions() {
  const { decision, note } = list.current ? ledger.shown(list.current) : { decision: "", note: "" };
  for (const choice of ["accept", "reject", "unsure"]) {
    Object.assign(control(choice), { ariaPressed: String(choice === decision), disabled: !list.current });
  }
  control("note").disabled = !list.current;
  if (control("note").value !== note) control("note").value = note;
  control("undo").disabled = !ledger.lastStep(subjectOf);
  list.showDecisions();
  pairChoices.refresh();

  const [total, waiting] = [page.articles.length, ledger.unsent().length];
  const done = total - undecided().length;
  Object.assign(byId("progress"), { max: total || 1, value: done });
  const progress = [`${number(done)} of ${number(total)} decided`, outlet.status(waiting)];
  byId("progress-text").textContent = progress.filter(Boolean).join(", ");
  queueMicrotask(() => (byId("unsaved").hidden = Boolean(page.served) || !ledger.isAtRisk()));
  outlet.update(waiting);
}

/** @param {string} decision */
function decide(decision) {
  const article = list.current;
  if (!article) return;
  nameDialog.whenNamed(() => {
    ledger.decide(article, decision);
    show(list.position + 1);
  });
}

function undo() {
  const article = articleById.get(ledger.undo(subjectOf)?.id ?? "");
  if (!article) return;
  if (!list.matches.includes(article)) {
    /** @type {HTMLFormElement} */ (byId("filters")).reset();
    list.filter();
  }
  show(list.matches.indexOf(article));
}

/** A narrow screen shows either the list or the article. @param {boolean} listing */
function showList(listing) {
  document.body.classList.toggle("listing", listing);
  byId("toggle").ariaExpanded = String(listing);
  byId(listing ? "toggle" : "article").focus();
}

listen({
  accept: () => decide("accept"),
  reject: () => decide("reject"),
  unsure: () => decide("unsure"),
  undo,
  next: () => show(Math.min(list.position + 1, Math.max(list.position, list.matches.length - 1))),
  previous: () => show(list.position - 1),
  note: () => byId("note").focus(),
  open: () => list.current?.pmid && window.open(pubmedAddress(list.current), "_blank", "noopener"),
  read: () => showList(false),
  toggle: () => showList(!document.body.classList.contains("listing")),
  search() {
    showList(true);
    byId("search").focus();
  },
  download() {
    outlet.send();
    showDecisions();
  },
});

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", () => {
  list.filter();
  show(0);
});
byId("list").addEventListener("click", ({ target }) => {
  const row = /** @type {HTMLElement} */ (target).closest("li");
  if (!row) return;
  show([...list.rows].indexOf(row));
  showList(false);
});
byId("note").addEventListener("focus", () => {
  if (ledger.curator) return;
  byId("article").focus();
  nameDialog.ask(() => byId("note").focus());
});
byId("note").addEventListener("input", () => {
  if (list.current) ledger.change(list.current, { note: control("note").value });
  showDecisions();
});

followOtherPages(ledger, nameDialog, showDecisions);

show(Math.max(0, page.articles.indexOf(undecided()[0])));
byId("article").focus();
