// Knows who is deciding, and asks when it does not.

class NameDialog {
  dialog = /** @type {HTMLDialogElement} */ (byId("who"));
  /** @type {(() => void) | undefined} What waits for the name. */
  waiting;

  /** @param {Desk} page @param {Ledger} ledger @param {() => void} onChange */
  constructor(page, ledger, onChange) {
    this.ledger = ledger;
    this.onChange = onChange;
    // A tab keeps its own name, so that someone who types theirs in another does not take it over.
    this.browser = new Shelf(`ppi-spark-2/${page.desk}/name/`);
    this.tab = new Shelf(this.browser.prefix, "sessionStorage");
    this.key = page.curator.toLowerCase();
    this.isServed = Boolean(page.served);
    this.isFixed = control("curator").disabled = Boolean(page.served?.signedIn);
    this.take((!this.isFixed && this.tab.get(this.key)) || page.curator || this.browser.get(this.key)?.name || "");
    byId("curator").addEventListener("click", () => this.ask());
    byId("cancel").addEventListener("click", () => this.dialog.close());
    this.dialog.addEventListener("submit", (event) => this.answer(event));
  }

  /** @param {() => void} act */
  whenNamed(act) {
    if (this.ledger.curator) act();
    else this.ask(act);
  }

  /** Follow another page that has given the first name, or corrected this one. */
  reload() {
    this.browser.reload();
    const { name, corrects } = this.browser.get(this.key) ?? {};
    if (name && !this.isFixed && (!this.ledger.curator || corrects === this.ledger.curator)) this.take(name);
  }

  /** @param {() => void} [waiting] */
  ask(waiting) {
    const { curator } = this.ledger;
    this.waiting = waiting;
    control("name").value = "";
    byId("switch").textContent = curator ? "I am someone else" : "Continue";
    byId("rename").textContent = `Correct “${curator}” on my decisions`;
    byId("rename").hidden = !curator;
    this.dialog.showModal();
  }

  /** @param {SubmitEvent} event */
  answer(event) {
    event.preventDefault();
    const name = control("name").value.normalize().trim().replace(/\s+/g, " ");
    const corrects = event.submitter === byId("rename") ? this.ledger.curator : undefined;
    if (corrects) this.ledger.rename(name);
    this.browser.set(this.key, { name, corrects });
    this.take(name);
    this.dialog.close();
    byId("article")?.focus();
    this.onChange();
    this.waiting?.();
  }

  /** @param {string} name */
  take(name) {
    this.ledger.curator = name;
    this.ledger.adoptOld();
    // The server's other pages are for nobody in particular, and go on under the same name.
    if (name) for (const key of this.isServed ? [this.key, ""] : [this.key]) this.tab.set(key, name);
    byId("curator").textContent = name || "Give your name";
  }
}

/** Keep up with what the desk's other pages do. @param {Ledger} ledger @param {NameDialog} names @param {() => void} onChange */
function followOtherPages(ledger, names, onChange) {
  const reload = () => {
    ledger.reload();
    names.reload();
    onChange();
  };
  // Another page's download changes many keys at once, and each raises an event.
  let reloading = 0;
  window.addEventListener("storage", () => {
    clearTimeout(reloading);
    reloading = setTimeout(reload);
  });
  window.addEventListener("focus", reload);
  window.addEventListener("beforeunload", (event) => {
    if (ledger.isAtRisk() && ledger.unsent().length) event.preventDefault();
  });
}
