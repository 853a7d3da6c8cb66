// Builds elements. Text reaches the page only as text nodes, never as markup.

/** @typedef {Node | string | false | null | undefined | 0} Child */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
const control = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @type {(count: number) => string} */
const number = (count) => count.toLocaleString("en");
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} tag @param {string} className @param {Child[]} children */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @param {string} text @param {string} href */
function link(text, href) {
  return Object.assign(element("a", "", text), { href, target: "_blank", rel: "noopener" });
}

/**
 * The characters from `from` to `to`, cut wherever one of the overlapping spans starts or ends.
 * @param {string[]} characters @param {number} from @param {number} to @param {Span[]} spans
 */
function highlighted(characters, from, to, spans) {
  const inside = spans.flatMap(({ start, end }) => [start, end]).filter((at) => from < at && at < to);
  const cuts = [...new Set([from, to, ...inside])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const text = characters.slice(start, end).join("");
    const styles = spans.filter((span) => span.start <= start && end <= span.end).map((span) => span.style);
    return styles.length ? element("mark", [...new Set(styles)].join(" "), text) : text;
  });
}
