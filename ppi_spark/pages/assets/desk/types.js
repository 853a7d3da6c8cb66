// The shapes of decisions, in the page and in the browser's storage. Only the type checker reads this file.

/**
 * @typedef {object} Desk As pages/desk.py writes it.
 * @property {string} desk Pages of one desk share the decisions that the browser keeps.
 * @property {string} oldDesk Where the pages of release 0.1.0 kept them.
 * @property {string} curator Whom the page was made for, or "".
 * @property {string} madeAt
 * @property {boolean} [secondLook] Recorded decisions on articles wait to be made again.
 * @property {?{signedIn: boolean, words?: string, isQueue?: boolean}} served `words` led to the page, and are highlighted.
 */

/** @typedef {{curator: string, decision: string, note: string, time: string, correction: string}} Recorded */
/** @typedef {{id: string, pmid: ?number, title: string, recorded: Recorded[], pair?: string}} Subject An article, or one of its pairs. */
/** @typedef {Subject & {pair: string, names: string[]}} PairSubject The names are in the order of the key. */

/**
 * What the store should hold for one curator and subject.
 * @typedef {object} Entry
 * @property {string} id
 * @property {?number} pmid
 * @property {string} title
 * @property {string} [pair]
 * @property {string} curator
 * @property {string} decision
 * @property {string} note
 * @property {string} [correction] JSON
 * @property {string} time
 * @property {boolean} open The subject still waits to be decided.
 * @property {boolean} sent The entry has left the browser as it now is.
 * @property {boolean} everSent
 */

/** @typedef {Pick<Entry, "decision" | "note" | "open" | "correction">} State */
/** @typedef {{id: string, pair?: string, before: Partial<State>}} Step What an undo brings back. */

/**
 * How entries reach the store: `Download` in a file, and `Upload` on a page that is served.
 * @typedef {object} Outlet
 * @property {(unsent: number) => void} update Called after every change.
 * @property {(unsent: number) => string} status
 * @property {() => void} send
 */
