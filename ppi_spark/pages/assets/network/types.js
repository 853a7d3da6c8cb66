// The data that pages/network.py writes. Only the type checker reads this file.

/**
 * @typedef {object} NetworkData
 * @property {string} title
 * @property {Gene[]} genes
 * @property {Edge[]} edges Best first
 * @property {Record<string, Article>} articles By record id
 * @property {Coverage[]} coverage
 * @property {string[]} notices
 */

/**
 * @typedef {object} Gene A protein, a family or a complex
 * @property {string} name
 * @property {string} label The name, with the species if another gene of the page has that name too
 * @property {string} about Such as "human, gene 7157, P04637"
 * @property {?string} kind
 * @property {?number} gene_id
 * @property {?number} taxon
 * @property {?string} uniprot
 * @property {boolean} asked
 * @property {string[]} asked_as What the reader called it, or its members
 */

/**
 * @typedef {object} Edge
 * @property {number} a A place in `genes`
 * @property {number} b
 * @property {number} score
 * @property {number} articles
 * @property {number} articles_hedged
 * @property {number} articles_against
 * @property {string[]} types The most often stated first
 * @property {Record<string, "a" | "b" | undefined>} enzymes For each type, the partner that most sentences make the enzyme
 * @property {?number} first_year
 * @property {?number} last_year
 * @property {?boolean} cited No article shows it: they only cite it
 * @property {boolean} [new] The curated files lack it
 * @property {"new partner" | "new evidence"} [news] On a watch's page
 * @property {number} sentences All of them, of which `evidence` may be the first few
 * @property {Sentence[]} evidence
 */

/**
 * @typedef {object} Sentence
 * @property {string} id
 * @property {string} record
 * @property {string} text
 * @property {[number, number][]} spans The two names, in characters
 * @property {"shown" | "cited" | "hedged" | "denied"} stance
 * @property {number} score
 * @property {string} claim Such as "phosphorylation by ATM"
 * @property {?string} place A figure, or else a section
 * @property {string[]} methods
 * @property {string[]} marks
 * @property {?string} [key] The pair, as a decision names it
 */

/** @typedef {{pmid: ?number, doi: ?string, title: ?string, source: string, year: ?number}} Article */
/** @typedef {{asked: string, about: string, articles: number, articles_with_pairs: number}} Coverage */
/** @typedef {{start: number, end: number, style: string}} Span */

/**
 * @typedef {object} Box A label in the drawing, by its centre
 * @property {string} label
 * @property {number} gene
 * @property {boolean} more It stands for the partners of `gene` that are not drawn
 * @property {number} width
 * @property {number} x
 * @property {number} y
 */

/** @typedef {{source: Box, target: Box, edge?: Edge}} Line */

/** @type {any} D3 ships no types. */
var d3;
