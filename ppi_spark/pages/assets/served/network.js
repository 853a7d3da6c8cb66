// Lets a curator decide on each article's claim from the network page.

/** @type {Desk & {recorded: Record<string, Recorded[]>}} `recorded` goes by a record id, a space and a pair's key. */
const desk = JSON.parse(byId("desk").textContent ?? "");
const ledger = new Ledger(desk);
const outlet = new Upload(ledger, showDecisions);
const nameDialog = new NameDialog(desk, ledger, showDecisions);
const pairChoices = new PairChoices(ledger, nameDialog, showDecisions);
const redraw = Object.assign(element("a", "", "Draw again"), { href: location.href });

function showDecisions() {
  const unsent = ledger.unsent().length;
  pairChoices.refresh();
  byId("saving").replaceChildren(outlet.status(unsent), ...(outlet.hasSaved && !unsent ? [" · ", redraw] : []));
  outlet.update(unsent);
}

extras.sentence = ({ id, record, key, stance, article }, edge) => {
  const first = edge.evidence.find((other) => other.record === record && other.key === key && other.stance === stance);
  if (!key || id !== first?.id) return null;
  // A key has the drafted names in lower case. The edge has their usual case, unless they were corrected.
  const usual = partners(edge).map(({ name }) => name);
  const names = key.split("|").map((name) => usual.find((other) => sameName(name, other)) ?? name);
  const recorded = desk.recorded[`${record} ${key}`] ?? [];
  const bar = pairChoices.bar({ id: record, pmid: article.pmid, title: article.title ?? "", recorded, pair: key, names });
  return element("div", "deciding", bar, Object.assign(element("a", "", "Read the abstract"), { href: `/articles?ids=${record}` }));
};

extras.pairAlone = (edge) => {
  const among = partners(edge).map(({ gene_id, name }) => (gene_id ? `gene:${gene_id}` : name));
  return Object.assign(element("a", "", "Read them all."), { href: `/network?${new URLSearchParams({ among: among.join() })}` });
};

followOtherPages(ledger, nameDialog, showDecisions);
showDecisions();
