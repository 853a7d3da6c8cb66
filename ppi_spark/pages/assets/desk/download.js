// Hands the decisions over as a CSV file, for `ppi-spark decide`.

/** @param {Entry[]} entries */
function decisionsFile(entries) {
  const rows = entries.map(({ id, pmid, decision, curator, time, note, title, pair = "", correction = "" }) =>
    [id, pmid ?? "", decision, textCell(curator), time, ...[note, title, pair, correction].map(textCell)].join(","),
  );
  return csvFile(["record_id,pmid,decision,curator,decided_at,note,title,pair_key,correction", ...rows]);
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
    saveFile(decisionsFile(entries), `${name.join("-")}.csv`);
    this.ledger.markSent(entries);
  }
}
