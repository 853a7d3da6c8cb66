// Firefox gives every file a storage of its own, but one set of cookies to all. So there, a copy of the
// entries in cookies lets any page show and download what the desk's other pages decided.

const COOKIES = 40;
const COOKIE_LENGTH = 4000;
const COOKIE_TERMS = "path=/; samesite=strict";
const YEAR_SECONDS = 365 * 24 * 3600;

/** JSON that a cookie can hold. @param {Entry} entry */
function packed({ id, pmid, pair, curator, decision, note, correction, time, open, sent, everSent }) {
  const fields = [id, pmid, pair ?? "", curator, decision, note, correction ?? "", Date.parse(time), +open, +sent, +everSent];
  const escaped = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(fields).replace(/[^!-~]|;/g, escaped);
}

/** @param {any[]} fields @returns {Entry} */
function unpacked([id, pmid, pair, curator, decision, note, correction, time, open, sent, everSent]) {
  const flags = { open: Boolean(open), sent: Boolean(sent), everSent: Boolean(everSent) };
  const subject = { id, pmid, title: "", pair: pair || undefined };
  return { ...subject, curator, decision, note, correction, time: new Date(time).toISOString(), ...flags };
}

class Jar {
  /** Some entry that is yet to be downloaded found no room. */
  isFull = false;

  /** Other browsers give a file no cookies, and share its storage instead. @param {string} desk */
  static of(desk) {
    if (location.protocol !== "file:") return;
    try {
      document.cookie = `ppi-spark=2; ${COOKIE_TERMS}`;
      if (document.cookie) return new Jar(desk);
    } catch {
      // A mail program's sandbox forbids storage too, and the page warns of that.
    }
  }

  /** @param {string} desk */
  constructor(desk) {
    this.prefix = `ppi-spark-${desk}-`;
  }

  read() {
    return this.cookies().flatMap((cookie) => JSON.parse(cookie.slice(cookie.indexOf("=") + 1)).map(unpacked));
  }

  /** If there are too many, the oldest of those that were downloaded give way. @param {Entry[]} entries */
  write(entries) {
    const waits = (/** @type {Entry} */ entry) => Number(!entry.sent && (!entry.open || entry.everSent));
    const [values, before] = [[""], new Set(this.cookies())];
    this.isFull = false;
    for (const entry of entries.toSorted((a, b) => waits(b) - waits(a) || Date.parse(b.time) - Date.parse(a.time))) {
      const text = packed(entry);
      const fits = () => values[values.length - 1].length + text.length < COOKIE_LENGTH;
      if (!fits() && text.length < COOKIE_LENGTH && values.length < COOKIES) values.push("");
      if (fits()) values[values.length - 1] += `,${text}`;
      else this.isFull ||= Boolean(waits(entry));
    }
    for (let place = 0; place < Math.max(values.length, before.size); place++) {
      const cookie = `${this.prefix}${place}=[${values[place]?.slice(1) ?? ""}]`;
      if (!before.has(cookie)) document.cookie = `${cookie}; ${COOKIE_TERMS}; max-age=${values[place] ? YEAR_SECONDS : 0}`;
    }
  }

  cookies() {
    return document.cookie.split("; ").filter((cookie) => cookie.startsWith(this.prefix));
  }
}
