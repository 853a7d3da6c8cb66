// Writes the files that a page hands to its reader.

/** A quoted cell. The apostrophe stops a spreadsheet from running the text as a formula. @param {string} text */
function textCell(text) {
  const guarded = /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return `"${guarded.replaceAll('"', '""')}"`;
}

/** Without the byte-order mark, Excel reads UTF-8 as the system's code page. @param {string[]} lines */
function csvFile(lines) {
  return new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv;charset=utf-8" });
}

/** @param {Blob} content @param {string} name */
function saveFile(content, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name }).click();
}
