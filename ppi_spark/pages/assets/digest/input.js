// Turns keys and clicks into commands: one for each deliberate act.

const DOUBLE_TAP_MS = 400;
/** @type {Record<string, string>} */
const KEYS = {
  ...{ a: "accept", r: "reject", u: "unsure", z: "undo", d: "download", n: "note", o: "open", "/": "search" },
  ...{ j: "next", arrowdown: "next", arrowright: "next", k: "previous", arrowup: "previous", arrowleft: "previous" },
};
const MAY_REPEAT = ["next", "previous"];

/** Whether the up or down arrow has text to scroll. @param {string} key @param {HTMLElement} target */
function scrollsArticle(key, target) {
  const { scrollTop, scrollHeight, clientHeight } = byId("article");
  const room = { arrowup: scrollTop, arrowdown: scrollHeight - clientHeight - scrollTop }[key] ?? 0;
  return room > 1 && byId("article").contains(target);
}

/** @param {Record<string, () => void>} commands */
function listen(commands) {
  document.addEventListener("keydown", (event) => {
    const [key, target] = [event.key?.toLowerCase(), /** @type {HTMLElement} */ (event.target)];
    if (event.repeat && key === "enter") return event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.closest("dialog, #query")) return;
    if (target.matches("input, select")) {
      if (key !== "escape" && !(key === "enter" && target.matches("input"))) return;
      commands.read();
    } else if (key === "enter" && target.matches("#list li")) {
      commands.read();
    } else if (!Object.hasOwn(KEYS, key) || scrollsArticle(key, target)) {
      return;
    } else if (!event.repeat || MAY_REPEAT.includes(KEYS[key])) {
      commands[KEYS[key]]();
    }
    event.preventDefault();
  });

  for (const button of document.querySelectorAll("button")) {
    const { command } = button.dataset;
    if (!command) continue;
    // Not every phone counts a second tap in `detail`.
    let [isTouch, lastClick] = [false, -Infinity];
    button.addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType === "touch"));
    button.addEventListener("click", ({ detail, timeStamp }) => {
      const isSecond = detail > 1 || (isTouch && timeStamp - lastClick < DOUBLE_TAP_MS);
      lastClick = timeStamp;
      // With the focus left on the button, the Space that should scroll would press it again.
      if (button.closest("#actions") && !(detail === 0 && MAY_REPEAT.includes(command))) byId("article").focus();
      if (!isSecond || MAY_REPEAT.includes(command)) commands[command]();
    });
  }
}
