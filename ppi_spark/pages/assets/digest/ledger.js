// The decisions made in this browser, each with its curator, and each curator's steps to undo.

const UNDO_STEPS = 200;
const KEEP_SENT_MS = 30 * 24 * 3600 * 1000;

/** @type {(one: string, other: string) => boolean} */
const sameName = (one, other) => one.toLowerCase() === other.toLowerCase();
/** @type {(curator: string, id: string) => string} */
const entryKey = (curator, id) => `${id}/${curator.toLowerCase()}`;
/** Later than `time`, even if the clock has been put back. @type {(time?: string) => string} */
const timeAfter = (time) => new Date(Math.max(Date.now(), time ? Date.parse(time) + 1 : 0)).toISOString();

class Ledger {
  curator = "";

  /** @param {PageData} page */
  constructor(page) {
    this.page = page;
    this.entries = new Shelf(`ppi-spark-2/${page.desk}/decisions/`);
    this.steps = new Shelf(`ppi-spark-2/${page.desk}/undo/`);
    for (const entry of this.all()) {
      const isOld = Date.now() - Date.parse(entry.time) > KEEP_SENT_MS;
      if (entry.sent && isOld) this.entries.remove(entryKey(entry.curator, entry.id));
    }
  }

  reload() {
    this.entries.reload();
    this.steps.reload();
  }

  /** @returns {Entry[]} */
  all() {
    return [...this.entries.values.values()];
  }

  /** Of every curator and every page of the desk. An undone decision that was never sent is not among them. */
  outgoing() {
    const entries = this.all().filter((entry) => !entry.open || entry.everSent);
    return entries.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  }

  /** @param {Entry[]} entries */
  markSent(entries) {
    for (const { curator, id, time } of entries) {
      const entry = this.entries.get(entryKey(curator, id));
      if (entry && !entry.sent) this.put({ ...entry, sent: entry.time === time, everSent: true });
    }
  }

  /** The later of what this browser and the store hold for the curator. @param {Article} article @returns {State} */
  state(article) {
    const [local, recorded] = [this.local(article), this.recorded(article)];
    const { secondLook, madeAt } = this.page;
    if (recorded && !(local && local.time > recorded.time)) return { ...recorded, open: secondLook };
    if (!local) return { decision: "withdrawn", note: "", open: true };
    return { ...local, open: local.open || (secondLook && local.decision === "unsure" && local.time < madeAt) };
  }

  /** The curator's decision, or "" if the article waits, and their note. @param {Article} article */
  shown(article) {
    const { decision, note, open } = this.state(article);
    return { decision: open ? "" : decision, note };
  }

  /** @param {Article} article @param {string} choice */
  decide(article, choice) {
    const { decision, open } = this.state(article);
    if (choice === decision && !open) return;
    this.setSteps([...this.ownSteps(), { id: article.id, before: { decision, open } }].slice(-UNDO_STEPS));
    this.change(article, { decision: choice, open: false });
  }

  /** @param {Article} article @param {Partial<State>} fields */
  change(article, fields) {
    const { decision, note, open } = { ...this.state(article), ...fields };
    const [{ id, pmid, title }, local] = [article, this.local(article)];
    const everSent = Boolean(local?.everSent || this.recorded(article));
    const time = timeAfter(local?.time);
    this.put({ id, pmid, title, curator: this.curator, decision, note, open, time, sent: false, everSent });
  }

  /** The curator's last step on an article of this page. */
  lastStep() {
    const ids = new Set(this.page.articles.map(({ id }) => id));
    return this.ownSteps().findLast(({ id }) => ids.has(id));
  }

  /** Returns the article whose decision was taken back. */
  undo() {
    const step = this.lastStep();
    const article = this.page.articles.find(({ id }) => id === step?.id);
    if (!step || !article) return;
    this.setSteps(this.ownSteps().filter((other) => other !== step));
    this.change(article, step.before);
    return article;
  }

  /** Move the curator's work to another spelling, and withdraw what has left under the old. @param {string} name */
  rename(name) {
    const steps = this.ownSteps();
    this.setSteps([]);
    for (const entry of this.all().filter(({ curator }) => sameName(curator, this.curator))) {
      if (sameName(name, entry.curator)) {
        this.put({ ...entry, curator: name });
        continue;
      }
      const other = this.entries.get(entryKey(name, entry.id));
      if (!other || other.open || other.time < entry.time) {
        const time = other ? timeAfter(other.time) : entry.time;
        this.put({ ...entry, curator: name, time, sent: false, everSent: other?.everSent ?? false });
      }
      this.put({ ...entry, decision: "withdrawn", note: "", open: true, time: timeAfter(entry.time), sent: false });
    }
    this.curator = name;
    this.setSteps([...this.ownSteps(), ...steps]);
  }

  /** Take over the decisions that a page of release 0.1.0 kept and nobody downloaded. */
  adoptOld() {
    const old = new Shelf(`ppi-spark/${this.page.oldDesk}/`);
    for (const [id, { decision, curator, time, note = "", downloaded }] of [...old.values]) {
      const owner = curator || old.get("curator")?.name || this.curator;
      if (!decision || downloaded || !owner || this.entries.get(entryKey(owner, id))) continue;
      const article = { id, pmid: Number(id) > 0 ? Number(id) : null, title: "" };
      this.put({ ...article, curator: owner, decision, note, time, open: false, sent: false, everSent: false });
      if (!this.entries.unkept.size) old.remove(id);
    }
  }

  /** @param {Article} article @returns {Entry | undefined} */
  local(article) {
    return this.entries.get(entryKey(this.curator, article.id));
  }

  /** @param {Article} article */
  recorded(article) {
    return article.recorded.find(({ curator, decision }) => decision !== "curated" && sameName(curator, this.curator));
  }

  /** @param {Entry} entry */
  put(entry) {
    this.entries.set(entryKey(entry.curator, entry.id), entry);
  }

  /** @returns {Step[]} */
  ownSteps() {
    return this.steps.get(this.curator.toLowerCase()) ?? [];
  }

  /** @param {Step[]} steps */
  setSteps(steps) {
    this.steps.set(this.curator.toLowerCase(), steps);
  }
}
