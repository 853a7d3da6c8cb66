// Asks what is wrong with a drafted pair.

/** Such as "MDM2 → MDM4, phosphorylation". @param {string} correction JSON @param {string[]} names */
function correctionText(correction, names) {
  const { a, b, type, enzyme, method } = JSON.parse(correction || "{}");
  const changed = [a, b].map((name, side) => name && `${names[side]} → ${name}`);
  const by = enzyme === null ? "no enzyme" : enzyme && `by ${enzyme === "a" ? (a ?? names[0]) : (b ?? names[1])}`;
  return [...changed, type, by, byId("correcting").querySelector(`option[value="${method}"]`)?.textContent].filter(Boolean).join(", ");
}

/** Calls `done` with the correction as JSON, or with "" if nothing was changed.
 * @param {string[]} names @param {string} before @param {(correction: string) => void} done */
function askCorrection(names, before, done) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("correcting"));
  const form = /** @type {HTMLFormElement} */ (dialog.firstElementChild);
  /** @type {Record<string, string>} */
  const drafted = { a: names[0], b: names[1] };
  byId("correcting-title").textContent = `Correct ${names.join(" – ")}`;
  form.reset();
  for (const [field, value] of Object.entries({ ...drafted, ...JSON.parse(before || "{}") })) form[field].value = String(value);
  form.onsubmit = (event) => {
    event.preventDefault();
    const changes = [...new FormData(form)]
      .map(([field, value]) => [field, String(value).trim().toWellFormed()])
      .filter(([field, value]) => value && value !== drafted[field])
      .map(([field, value]) => [field, field === "enzyme" && value === "null" ? null : value]);
    dialog.close();
    done(changes.length ? JSON.stringify(Object.fromEntries(changes)) : "");
  };
  byId("leave").onclick = () => dialog.close();
  dialog.showModal();
}
