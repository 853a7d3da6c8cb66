// The decisions made in this browser, each with its curator, and each curator's steps to undo.

const UNDO_STEPS = 200;
const KEEP_SENT_MS = 30 * 24 * 3600 * 1000;

/** @type {(one: string, other: string) => boolean} */
const sameName = (one, other) => one.toLowerCase() === other.toLowerCase();
/** @type {(curator: string, subject: {id: string, pair?: string}) => string} */
const entryKey = (curator, { id, pair }) => `${id}${pair ? ` ${pair}` : ""}/${curator.toLowerCase()}`;
/** @type {(entry: Entry) => boolean} */
const hasExpired = (entry) => entry.sent && Date.now() - Date.parse(entry.time) > KEEP_SENT_MS;

class Ledger {
  curator = "";
  /** In milliseconds, where a server's clock shows it. */
  clockError = 0;
  isSharing = false;

  /** @param {Desk} page */
  constructor(page) {
    this.page = page;
    this.entries = new Shelf(`ppi-spark-2/${page.desk}/decisions/`);
    this.steps = new Shelf(`ppi-spark-2/${page.desk}/undo/`);
    for (const entry of this.all().filter(hasExpired)) this.entries.remove(entryKey(entry.curator, entry));
    this.jar = Jar.of(page.desk);
    this.share();
  }

  reload() {
    this.entries.reload();
    this.steps.reload();
    this.share();
  }

  /** Take from the jar whatever is later than ours, and leave all of ours in it. */
  share() {
    if (!this.jar) return;
    for (const theirs of this.jar.read().filter((entry) => !hasExpired(entry))) {
      const key = entryKey(theirs.curator, theirs);
      const ours = this.entries.get(key);
      const isLater = !ours || theirs.time > ours.time || (theirs.time === ours.time && theirs.sent && !ours.sent);
      const everSent = theirs.everSent || Boolean(ours?.everSent);
      if (isLater) this.entries.set(key, { ...theirs, title: ours?.title ?? "", everSent });
      else if (everSent && !ours.everSent) this.entries.set(key, { ...ours, everSent });
    }
    this.jar.write(this.all());
  }

  /** Whether closing the page could lose a decision. */
  isAtRisk() {
    return Boolean(this.entries.unkept.size || this.jar?.isFull);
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

  /** Whoever is signed in can send only their own. */
  unsent() {
    const mayGo = (/** @type {Entry} */ entry) => !this.page.served?.signedIn || sameName(entry.curator, this.curator);
    return this.outgoing().filter((entry) => !entry.sent && mayGo(entry));
  }

  /** Call it before entries leave. A save that seems to fail may have arrived, and an undo must follow it.
   * @param {Entry[]} entries */
  markLeaving(entries) {
    for (const entry of entries) if (!entry.everSent) this.put({ ...entry, everSent: true });
  }

  /** @param {Entry[]} entries */
  markSent(entries) {
    for (const { curator, id, pair, time } of entries) {
      const entry = this.entries.get(entryKey(curator, { id, pair }));
      if (entry && !entry.sent) this.put({ ...entry, sent: entry.time === time, everSent: true });
    }
  }

  /** The later of what this browser and the store hold for the curator. @param {Subject} subject @returns {State} */
  state(subject) {
    const [local, recorded] = [this.local(subject), this.recorded(subject)];
    const secondLook = this.page.secondLook && !subject.pair;
    if (recorded && !(local && local.time > recorded.time)) return { ...recorded, open: Boolean(secondLook) };
    if (!local) return { decision: "withdrawn", note: "", open: true };
    const isStale = secondLook && local.decision === "unsure" && local.time < this.page.madeAt;
    return { ...local, open: local.open || Boolean(isStale) };
  }

  /** The curator's decision, or "" if the subject waits, and their note. @param {Subject} subject */
  shown(subject) {
    const { decision, note, open, correction = "" } = this.state(subject);
    return { decision: open ? "" : decision, note, correction };
  }

  /** @param {Subject} subject @param {string} choice @param {string} [corrected] */
  decide(subject, choice, corrected = "") {
    const { decision, open, correction = "" } = this.state(subject);
    if (choice === decision && corrected === correction && !open) return;
    const step = { id: subject.id, pair: subject.pair, before: { decision, open, correction } };
    this.setSteps([...this.ownSteps(), step].slice(-UNDO_STEPS));
    this.change(subject, { decision: choice, open: choice === "withdrawn", correction: corrected });
  }

  /** @param {Subject} subject @param {Partial<State>} fields */
  change(subject, fields) {
    const { decision, note, open, correction } = { ...this.state(subject), ...fields };
    const [{ id, pmid, title, pair }, local] = [subject, this.local(subject)];
    const everSent = Boolean(local?.everSent || this.recorded(subject));
    const [curator, time] = [this.curator, this.timeAfter(local?.time)];
    this.put({ id, pmid, title, pair, curator, decision, note, correction, open, time, sent: false, everSent });
  }

  /** The curator's last step on this page. @param {(step: Step) => Subject | undefined} subjectOf */
  lastStep(subjectOf) {
    return this.ownSteps().findLast(subjectOf);
  }

  /** Returns the subject whose decision was taken back. @param {(step: Step) => Subject | undefined} subjectOf */
  undo(subjectOf) {
    const step = this.lastStep(subjectOf);
    const subject = step && subjectOf(step);
    if (!subject) return;
    this.setSteps(this.ownSteps().filter((other) => other !== step));
    this.change(subject, step.before);
    return subject;
  }

  /** Now, but later than `time` even if the clock has been put back. @param {string} [time] */
  timeAfter(time) {
    return new Date(Math.max(Date.now() - this.clockError, time ? Date.parse(time) + 1 : 0)).toISOString();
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
      const other = this.entries.get(entryKey(name, entry));
      if (!other || other.open || other.time < entry.time) {
        const time = other ? this.timeAfter(other.time) : entry.time;
        this.put({ ...entry, curator: name, time, sent: false, everSent: other?.everSent ?? false });
      }
      this.put({ ...entry, decision: "withdrawn", note: "", open: true, time: this.timeAfter(entry.time), sent: false });
    }
    this.curator = name;
    this.setSteps([...this.ownSteps(), ...steps]);
  }

  /** Take over the decisions that a page of release 0.1.0 kept and nobody downloaded. */
  adoptOld() {
    const old = new Shelf(`ppi-spark/${this.page.oldDesk}/`);
    for (const [id, { decision, curator, time, note = "", downloaded }] of [...old.values]) {
      const owner = curator || old.get("curator")?.name || this.curator;
      if (!decision || downloaded || !owner || this.entries.get(entryKey(owner, { id }))) continue;
      const article = { id, pmid: Number(id) > 0 ? Number(id) : null, title: "" };
      this.put({ ...article, curator: owner, decision, note, time, open: false, sent: false, everSent: false });
      if (!this.entries.unkept.size) old.remove(id);
    }
  }

  /** @param {Subject} subject @returns {Entry | undefined} */
  local(subject) {
    return this.entries.get(entryKey(this.curator, subject));
  }

  /** @param {Subject} subject */
  recorded(subject) {
    return subject.recorded.find(({ curator, decision }) => decision !== "curated" && sameName(curator, this.curator));
  }

  /** @param {Entry} entry */
  put(entry) {
    this.entries.set(entryKey(entry.curator, entry), entry);
    if (this.isSharing) return;
    // Once, however many entries an act changes.
    this.isSharing = true;
    queueMicrotask(() => {
      this.isSharing = false;
      this.share();
    });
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
