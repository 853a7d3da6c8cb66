// Matches whole words whatever their case, accents, hyphens and Greek letters: NF-κB is NF-kappaB.

const GREEK_NAMES = `alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho
  sigma sigma tau upsilon phi chi psi omega`.split(/\s+/);
/** @type {Record<string, string>} Letters that Unicode does not take apart. */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ß: "ss" };
const GAP = "[^\\p{L}\\p{N}]";

/** @param {string} text */
function folded(text) {
  return text.normalize("NFKD").replace(/[^\0-\x7f]/gu, (character) => {
    const lower = character.toLowerCase();
    return /\p{M}/u.test(lower) ? "" : (GREEK_NAMES[lower.charCodeAt(0) - 0x3b1] ?? PLAIN_LETTERS[lower] ?? character);
  });
}

/** Runs of letters and of digits, between which any punctuation or none may stand. @param {string} text */
function pieces(text) {
  const parted = folded(text).replace(/kB\b/g, "kappaB").replace(/alpha|beta|gamma|delta|epsilon|kappa/gi, " $& ");
  return parted.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? [];
}

/** Equal for two spellings of a name. @param {string} name */
const nameKey = (name) => pieces(name).join(" ").replace(/ (?=\D)|(?<=\D) /g, "");

/**
 * Finds a term in folded text. One that ends in * matches the start of a word.
 * @param {string} term
 * @returns {(text: string) => RegExpExecArray[]}
 */
function finder(term) {
  // HRAS is H-Ras, but CDK12 is not CDK1/2.
  const parts = pieces(term).map((piece) => (/^\D{4,}$/.test(piece) ? [...piece].join("-?") : piece));
  const body = parts.join(" ").replace(/(?<=\d) (?=\d)/g, `${GAP}{1,3}`).replaceAll(" ", `${GAP}{0,3}`);
  const ending = term.endsWith("*") ? "[\\p{L}\\p{N}]*" : /\p{Ll}{4}$/u.test(term) ? "s?" : "";
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${body}${ending}(?![\\p{L}\\p{N}])`, "giu");
  // WAS and SET are genes, and "was" and "set" are not.
  const isSymbol = /^[A-Z]{2,4}$/.test(term);
  return (text) => [...text.matchAll(pattern)].filter(([found]) => !isSymbol || found !== found.toLowerCase());
}
