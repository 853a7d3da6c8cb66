// Finds the articles that have every term of a query, as words or as any name or id of a gene.

const PMID = /(?:\bpmids?\W*|\S*pubmed\.ncbi\.nlm\.nih\.gov\/)(\d+(?:[\s,;]+\d+\b)*)\/?/gi;
const BEFORE_AN_ID = /https?:\/\/(?:dx\.)?doi\.org\/|\b(?:doi|gene ?id|uniprot(?:kb)?)(?::\s*|\s+(?=\S*\d))/gi;

/** @type {WeakMap<Article, string>} */
const searchTexts = new WeakMap();
/** @type {WeakMap<Gene, {name: string, own: Set<string>, synonyms: Set<string>}>} */
const geneKeys = new WeakMap();

/** @param {Article} article */
function searchText(article) {
  const { title, abstract, authors, source, pmid, doi, pairs } = article;
  const fields = [title, abstract, ...authors, source, pmid, doi, ...pairs.map((pair) => pair.sentence)];
  // The separator is too long for a phrase to run from one field into the next.
  if (!searchTexts.has(article)) searchTexts.set(article, folded(fields.join(" || ")));
  return searchTexts.get(article) ?? "";
}

/** @param {Gene} gene */
function keysOf(gene) {
  const keys = geneKeys.get(gene) ?? {
    name: nameKey(gene.name),
    own: new Set([gene.name, ...gene.ids, ...gene.names].map(nameKey)),
    synonyms: new Set(gene.synonyms.map(nameKey)),
  };
  geneKeys.set(gene, keys);
  return keys;
}

/** AR is the androgen receptor's symbol, so it does not find the genes that list it as a synonym.
 * @param {string} term @param {Gene[]} genes */
function genesNamed(term, genes) {
  const key = nameKey(term);
  const isSymbol = genes.some((gene) => gene.ids.length && keysOf(gene).name === key);
  const fits = genes.map(keysOf).map(({ own, synonyms }) => own.has(key) || (!isSymbol && synonyms.has(key)));
  return new Set(fits.flatMap((fit, index) => (fit ? [index] : [])));
}

class Search {
  /** @param {string} query @param {Gene[]} genes */
  constructor(query, genes) {
    this.pmids = [...query.matchAll(PMID)].flatMap(([, list]) => list.split(/\D+/).map(Number));
    const rest = query.replace(PMID, " ").replace(BEFORE_AN_ID, " ").replace(/[“”„«»]/g, '"').trim();
    const isOneName = /\s/.test(rest) && genesNamed(rest, genes).size > 0;
    const words = isOneName ? [rest] : (rest.match(/"[^"]+"|[^\s"]+/g) ?? []);
    const terms = words.map((word) => word.replaceAll('"', "")).filter(nameKey);
    this.terms = terms.map((term) => ({ find: finder(term), genes: genesNamed(term, genes) }));
  }

  /** @param {Article} article */
  matches(article) {
    if (this.pmids.length && !this.pmids.includes(article.pmid ?? 0)) return false;
    return this.terms.every(
      ({ find, genes }) =>
        article.proteins.some(([, , gene]) => genes.has(gene)) ||
        article.pairs.some((pair) => pair.partners.some(({ gene }) => genes.has(gene))) ||
        find(searchText(article)).length > 0,
    );
  }

  /** @param {Article} article @param {string[]} characters @returns {Span[]} */
  spans(article, characters) {
    const plain = characters.map(folded);
    const places = plain.flatMap((text, place) => Array(text.length).fill(place));
    const found = this.terms.flatMap(({ find, genes }) => [
      ...article.proteins.filter(([, , gene]) => genes.has(gene)),
      ...find(plain.join("")).map(({ index, 0: text }) => [places[index], places[index + text.length - 1] + 1]),
    ]);
    return found.map(([start, end]) => ({ start, end, style: "found" }));
  }
}
