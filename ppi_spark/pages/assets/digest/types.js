// The shapes of a page's data, as pages/digest.py writes them. Only the type checker reads this file.

/**
 * @typedef {object} PageData
 * @property {Article[]} articles
 * @property {Record<string, {label: string, meaning: string}>} marks
 * @property {Gene[]} genes
 * @property {string} desk Pages of one desk share the decisions that the browser keeps.
 * @property {string} oldDesk Where the pages of release 0.1.0 kept them.
 * @property {string} curator Whom the page was made for, or "".
 * @property {string} madeAt
 * @property {boolean} secondLook Recorded decisions wait to be made again.
 * @property {boolean} ofPairs The list is ordered and filtered by the pairs' scores.
 */

/**
 * Offsets count Unicode characters in the title, a space and the abstract.
 * @typedef {object} Article
 * @property {string} id
 * @property {?number} pmid
 * @property {?string} doi
 * @property {number} score
 * @property {boolean} relevant
 * @property {string} title
 * @property {string} abstract
 * @property {string[]} authors
 * @property {string} source
 * @property {string[]} marks
 * @property {{start: number, end: number, text: string, weight: number}[]} reasons
 * @property {[start: number, end: number, gene: number][]} proteins
 * @property {Pair[]} pairs
 * @property {Recorded[]} recorded
 */

/** @typedef {{name: string, ids: string[], names: string[], synonyms: string[]}} Gene */
/** @typedef {{name: string, gene: number, about: string, span: [number, number]}} Partner Its span is in the sentence. */

/**
 * @typedef {object} Pair
 * @property {Partner[]} partners
 * @property {string} claim
 * @property {string} sentence
 * @property {?number} start Of the sentence, if it is in the title or the abstract.
 * @property {number} score
 * @property {string[]} flags
 */

/** @typedef {{curator: string, decision: string, note: string, time: string}} Recorded */
/** @typedef {{start: number, end: number, style: string}} Span */

/**
 * What the store should hold for one curator and article.
 * @typedef {object} Entry
 * @property {string} id
 * @property {?number} pmid
 * @property {string} title
 * @property {string} curator
 * @property {string} decision
 * @property {string} note
 * @property {string} time
 * @property {boolean} open The article still waits to be decided.
 * @property {boolean} sent The entry has left the browser as it now is.
 * @property {boolean} everSent
 */

/** @typedef {Pick<Entry, "decision" | "note" | "open">} State */
/** @typedef {{id: string, before: Partial<State>}} Step What an undo brings back. */

/**
 * How entries reach the store. It takes them from `ledger.outgoing()`, and tells `ledger.markSent()`.
 * A page that is a file has `Download`; one that is served can send each change instead.
 * @typedef {object} Outlet
 * @property {(unsent: number) => void} update Called after every change.
 * @property {(unsent: number) => string} status
 * @property {() => void} send
 */
