// Hands the decisions over as a CSV file, for `ppi-spark decide`.

/** A quoted cell. The apostrophe stops a spreadsheet from running the text as a formula. @param {string} text */
function textCell(text) {
  const guarded = /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return `"${guarded.replaceAll('"', '""')}"`;
}

/** @param {Entry[]} entries */
function decisionsCsv(entries) {
  const rows = entries.map(({ id, pmid, decision, curator, time, note, title }) =>
    [id, pmid ?? "", decision, textCell(curator), time, textCell(note), textCell(title)].join(","),
  );
  const header = "record_id,pmid,decision,curator,decided_at,note,title";
  // Without the byte-order mark, Excel reads UTF-8 as the system's code page.
  return `\ufeff${[header, ...rows].join("\r\n")}\r\n`;
}

/** @implements {Outlet} */
class Download {
  /** @param {Ledger} ledger */
  constructor(ledger) {
    this.ledger = ledger;
  }

  update() {
    control("download").disabled = !this.ledger.outgoing().length;
  }

  /** @param {number} unsent */
  status(unsent) {
    return unsent ? `${number(unsent)} to download` : "";
  }

  /** A file repeats the earlier ones, since a page cannot tell whether they were saved or recorded. */
  send() {
    this.ledger.reload();
    const entries = this.ledger.outgoing();
    if (!entries.length) return;
    const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    const name = ["decisions", this.ledger.curator.replace(/[^\p{L}\p{N}]+/gu, "-"), stamp].filter(Boolean);
    const href = URL.createObjectURL(new Blob([decisionsCsv(entries)], { type: "text/csv;charset=utf-8" }));
    Object.assign(document.createElement("a"), { href, download: `${name.join("-")}.csv` }).click();
    this.ledger.markSent(entries);
  }
}
