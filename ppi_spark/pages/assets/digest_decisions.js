// A curator's decisions: kept in the browser, and handed over as CSV.

/** One storage entry for each article, so that two open pages never overwrite each other's work. */
class Decisions {
  constructor(desk, onUnsaved) {
    this.prefix = `ppi-spark/${desk}/`;
    this.onUnsaved = onUnsaved;
    this.entries = new Map();
    this.reload();
  }

  reload() {
    this.withStorage((storage) => {
      for (const key of Object.keys(storage).filter((key) => key.startsWith(this.prefix))) {
        this.entries.set(key.slice(this.prefix.length), JSON.parse(storage.getItem(key)));
      }
    });
  }

  /** An article's {decision, curator, time, note, downloaded}; any of them may be missing. */
  get(id) {
    return this.entries.get(id) ?? {};
  }

  set(id, entry) {
    this.entries.set(id, entry);
    this.withStorage((storage) => storage.setItem(this.prefix + id, JSON.stringify(entry)));
  }

  change(id, fields) {
    this.set(id, { ...this.get(id), ...fields, time: new Date().toISOString(), downloaded: false });
  }

  /** Storage can be full, or forbidden, as it is in a mail program's viewer. */
  withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.onUnsaved();
    }
  }
}

/** A quoted cell. The apostrophe stops a spreadsheet from running the text as a formula. */
function textCell(text) {
  const guarded = /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return `"${guarded.replaceAll('"', '""')}"`;
}

/** `reader` gets the decisions that were made before anyone had typed a name. */
function decisionsCsv(articles, decisions, reader) {
  const rows = articles.map((article) => {
    const { decision, curator, time, note } = decisions.get(article.id);
    const cells = [article.id, article.pmid ?? "", decision, textCell(curator || reader), time];
    return [...cells, textCell(note ?? ""), textCell(article.title)].join(",");
  });
  const header = "record_id,pmid,decision,curator,decided_at,note,title";
  // Without the byte-order mark, Excel reads UTF-8 as the system's code page.
  return `\ufeff${[header, ...rows].join("\r\n")}\r\n`;
}

function saveFile(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
  link.download = name;
  link.click();
}
