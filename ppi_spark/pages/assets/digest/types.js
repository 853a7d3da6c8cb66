// The shapes of a page's data, as pages/digest.py writes them. Only the type checker reads this file.

/** @typedef {Desk & Digest} PageData */

/**
 * @typedef {object} Digest
 * @property {Article[]} articles
 * @property {Record<string, {label: string, meaning: string}>} marks
 * @property {Gene[]} genes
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
 * @property {string} key
 * @property {boolean} turned The key has the partners in the other order.
 * @property {Recorded[]} recorded
 * @property {string} claim
 * @property {string} sentence
 * @property {?number} start Of the sentence, if it is in the title or the abstract.
 * @property {number} score
 * @property {string[]} flags
 */

/** @typedef {{start: number, end: number, style: string}} Span */
