// The list, its filters and the keys.

const ROWS_AT_A_TIME = 100;
const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");

const { articles, marks, desk, curator } = JSON.parse(byId("data").textContent);
const decisions = new Decisions(desk, () => (byId("unsaved").hidden = false));
const rows = byId("list").children;
const undoable = [];
let matches = articles;
let position = 0;

const current = () => matches[position];
const decided = () => articles.filter((article) => decisions.get(article.id).decision);
const notDownloaded = () => decided().filter((article) => !decisions.get(article.id).downloaded);

function searchText(article) {
  const { title, abstract, authors, source, pmid, pairs } = article;
  const fields = [title, abstract, authors, source, pmid, ...pairs.flatMap((pair) => pair.names)];
  return (article.searchText ??= fields.join(" ").toLowerCase());
}

function applyFilters() {
  const words = byId("search").value.toLowerCase().match(/"[^"]+"|[^\s"]+/g) ?? [];
  const phrases = words.map((word) => word.replaceAll('"', ""));
  const [state, mark, least] = ["state", "mark", "least"].map((id) => byId(id).value);
  matches = articles.filter(
    (article) =>
      article.score >= Number(least) &&
      (!state || state === (decisions.get(article.id).decision ?? "undecided")) &&
      (!mark || article.marks.includes(mark.slice(1)) === mark.startsWith("+")) &&
      phrases.every((phrase) => searchText(article).includes(phrase)),
  );
  byId("list").replaceChildren();
  select(0);
}

function listUpTo(count) {
  for (const article of matches.slice(rows.length, count)) {
    const row = listRow(article, marks);
    row.dataset.decision = decisions.get(article.id).decision ?? "";
    byId("list").append(row);
  }
  const total = `${number(articles.length)} ${articles.length === 1 ? "article" : "articles"}`;
  const matching = matches.length < articles.length ? `${number(matches.length)} of ${total} match` : total;
  const partly = rows.length < matches.length;
  byId("count").textContent = partly ? `${matching}; the first ${number(rows.length)} are listed` : matching;
  byId("more").hidden = !partly;
}

function select(wanted) {
  rows[position]?.removeAttribute("aria-current");
  position = Math.max(0, Math.min(wanted, matches.length - 1));
  listUpTo(ROWS_AT_A_TIME * Math.ceil((position + 2) / ROWS_AT_A_TIME));
  rows[position]?.setAttribute("aria-current", "true");
  rows[position]?.scrollIntoView({ block: "nearest" });
  byId("article").replaceChildren(...(current() ? articleParts(current(), marks) : []));
  byId("article").scrollTop = 0;
  byId("empty").hidden = Boolean(current());
  byId("actions").hidden = !current();
  showDecision();
}

function showDecision() {
  const { decision = "", note = "" } = decisions.get(current()?.id);
  if (current()) rows[position].dataset.decision = decision;
  for (const button of document.querySelectorAll("button[data-decision]")) {
    button.setAttribute("aria-pressed", button.dataset.decision === decision);
  }
  byId("note").value = note;
  showProgress();
}

function showProgress() {
  const [done, waiting] = [decided().length, notDownloaded().length];
  Object.assign(byId("progress"), { max: articles.length || 1, value: done });
  byId("progress-text").textContent =
    `${number(done)} of ${number(articles.length)} decided` + (waiting ? `, ${number(waiting)} to download` : "");
  byId("download").disabled = !done;
}

function decide(decision) {
  if (!current()) return;
  undoable.push({ article: current(), before: decisions.get(current().id).decision });
  decisions.change(current().id, { decision, curator: byId("curator").value.trim() });
  showDecision();
  select(position + 1);
}

function undo() {
  if (!undoable.length) return;
  const { article, before } = undoable.pop();
  decisions.change(article.id, { decision: before });
  if (!matches.includes(article)) {
    byId("filters").reset();
    applyFilters();
  }
  select(matches.indexOf(article));
}

function download() {
  const done = decided();
  if (!done.length) return;
  const name = byId("curator").value.trim();
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  const file = ["decisions", name.replace(/[^\p{L}\p{N}]+/gu, "-"), stamp].filter(Boolean).join("-");
  saveFile(`${file}.csv`, decisionsCsv(done, decisions, name));
  for (const { id } of notDownloaded()) decisions.set(id, { ...decisions.get(id), downloaded: true });
  showProgress();
}

const MOVES = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
const COMMANDS = {
  a: () => decide("accept"),
  r: () => decide("reject"),
  u: () => decide("unsure"),
  z: undo,
  d: download,
  n: () => byId("note").focus(),
  o: () => current()?.pmid && window.open(pubmedAddress(current()), "_blank", "noopener"),
  "/": () => byId("search").focus(),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select")) {
    if (event.isComposing || (key !== "enter" && key !== "escape")) return;
    event.target.blur();
  } else if (key in MOVES) {
    select(position + MOVES[key]);
  } else if (key in COMMANDS) {
    // A key that is held down must not decide articles that nobody has read.
    if (!event.repeat) COMMANDS[key]();
  } else {
    return;
  }
  event.preventDefault();
}

document.addEventListener("keydown", onKey);
byId("filters").addEventListener("input", applyFilters);
// A menu that kept the focus would take the next A or R as a choice of its own.
byId("filters").addEventListener("change", ({ target }) => target.matches("select") && target.blur());
byId("list").addEventListener("click", ({ target }) => {
  if (target.closest("li")) select([...rows].indexOf(target.closest("li")));
});
byId("more").addEventListener("click", () => listUpTo(rows.length + ROWS_AT_A_TIME));
new IntersectionObserver(([more]) => more.isIntersecting && byId("more").click()).observe(byId("more"));
for (const button of document.querySelectorAll("button[data-decision]")) {
  button.addEventListener("click", () => decide(button.dataset.decision));
}
byId("note").addEventListener("input", ({ target }) => {
  decisions.change(current().id, { note: target.value });
  showProgress();
});
byId("curator").addEventListener("input", ({ target }) => decisions.set("curator", { name: target.value }));
byId("download").addEventListener("click", download);
window.addEventListener("storage", () => {
  decisions.reload();
  for (const row of rows) row.dataset.decision = decisions.get(row.dataset.id).decision ?? "";
  showDecision();
});
window.addEventListener("beforeunload", (event) => {
  if (!byId("unsaved").hidden && notDownloaded().length) event.preventDefault();
});

byId("curator").value = decisions.get("curator").name ?? curator;
select(articles.findIndex((article) => !decisions.get(article.id).decision));
