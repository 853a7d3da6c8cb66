// Sends each decision to the server. What has not arrived stays in the browser, and is sent again.

const ENTRIES_AT_ONCE = 100;
const RETRY_MS = 1500;
const TYPING_MS = 700;
const GIVE_UP_MS = 20_000;
// Less than this may be the time that the page took to load.
const WRONG_CLOCK_MS = 20_000;

/** @param {Entry} entry */
function asSent({ id, pair, decision, curator, time, note, correction }) {
  return {
    ...{ record_id: id, pair_key: pair, decision, decided_at: time },
    ...{ curator: curator.toWellFormed(), note: note.toWellFormed() },
    correction: correction ? JSON.parse(correction) : null,
  };
}

/** @implements {Outlet} */
class Upload {
  trouble = "";
  isBusy = false;
  hasSaved = false;
  timer = 0;

  /** @param {Ledger} ledger @param {() => void} onChange */
  constructor(ledger, onChange) {
    this.ledger = ledger;
    this.onChange = onChange;
    const ahead = Date.now() - Date.parse(ledger.page.madeAt);
    if (Math.abs(ahead) > WRONG_CLOCK_MS) ledger.clockError = ahead;
    window.addEventListener("pagehide", () => this.send());
    window.addEventListener("beforeunload", (event) => this.trouble && event.preventDefault());
  }

  /** @param {number} unsent */
  update(unsent) {
    if (!unsent) this.trouble = "";
    const kept = this.ledger.entries.unkept.size ? "Keep this page open" : "This browser keeps them";
    const warning = this.trouble && `${counted(unsent, "decision")} not saved: ${this.trouble}. ${kept}, and will go on trying.`;
    if (byId("trouble").textContent !== warning) byId("trouble").textContent = warning;
    if (!unsent || this.isBusy || this.timer) return;
    const wait = this.trouble ? RETRY_MS : document.activeElement?.id === "note" ? TYPING_MS : 0;
    this.timer = setTimeout(() => this.send(), wait);
  }

  /** @param {number} unsent */
  status(unsent) {
    if (unsent) return this.trouble ? `${number(unsent)} not saved` : "saving…";
    return this.hasSaved ? "all saved" : "";
  }

  async send() {
    clearTimeout(this.timer);
    this.timer = 0;
    const entries = this.ledger.unsent().slice(0, ENTRIES_AT_ONCE);
    if (this.isBusy || !entries.length) return;
    this.isBusy = true;
    this.ledger.markLeaving(entries);
    this.trouble = await this.post(entries);
    this.isBusy = false;
    if (!this.trouble) {
      this.ledger.markSent(entries);
      this.hasSaved = true;
    }
    this.onChange();
  }

  /** Returns what went wrong, or "" once the store has the entries. @param {Entry[]} entries */
  async post(entries) {
    const body = JSON.stringify(entries.map(asSent));
    try {
      const response = await fetch("/api/decisions", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body,
        // So that a save outlives its page. Browsers allow that for small requests only.
        keepalive: body.length < 16_000,
        signal: AbortSignal.timeout(GIVE_UP_MS),
      });
      const answer = await response.json();
      return answer.saved === entries.length ? "" : answer.error || `the server answered ${response.status}`;
    } catch {
      return "the server does not answer";
    }
  }
}
