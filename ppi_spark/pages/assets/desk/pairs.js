// The buttons that accept, reject or correct a pair. Pressing the chosen one again takes the decision back.

const PAIR_CHOICES = { accept: "Accept", reject: "Reject", correct: "Correct…" };

class PairChoices {
  /** @type {WeakMap<Element, PairSubject>} */
  subjects = new WeakMap();

  /** @param {Ledger} ledger @param {NameDialog} names @param {() => void} onChange */
  constructor(ledger, names, onChange) {
    this.ledger = ledger;
    this.names = names;
    this.onChange = onChange;
  }

  /** @param {PairSubject} subject */
  bar(subject) {
    const buttons = Object.entries(PAIR_CHOICES).map(([choice, label]) => {
      const button = element("button", "", label);
      button.dataset.decision = choice;
      button.onclick = ({ detail }) => {
        // With the focus left on the button, the Space that should scroll would press it again.
        if (detail) /** @type {?HTMLElement} */ (button.closest("[tabindex]"))?.focus({ preventScroll: true });
        if (detail < 2) this.names.whenNamed(() => this.choose(subject, choice));
      };
      return button;
    });
    const bar = element("div", "pair-choices", ...buttons, element("span", "about"));
    Object.assign(bar, { role: "group", ariaLabel: `Decide on ${subject.names.join(" – ")} in this article` });
    this.subjects.set(bar, subject);
    this.show(bar);
    return bar;
  }

  refresh() {
    for (const bar of document.querySelectorAll(".pair-choices")) this.show(bar);
  }

  /** @param {PairSubject} subject @param {string} choice */
  choose(subject, choice) {
    const { decision, correction } = this.ledger.shown(subject);
    const decide = (/** @type {string} */ word, corrected = "") => {
      this.ledger.decide(subject, word, corrected);
      this.onChange();
    };
    if (choice !== "correct") return decide(choice === decision ? "withdrawn" : choice);
    askCorrection(subject.names, correction, (corrected) => {
      if (corrected || decision === "correct") decide(corrected ? "correct" : "withdrawn", corrected);
    });
  }

  /** @param {Element} bar */
  show(bar) {
    const subject = /** @type {PairSubject} */ (this.subjects.get(bar));
    const { decision, correction } = this.ledger.shown(subject);
    for (const button of bar.querySelectorAll("button")) button.ariaPressed = String(button.dataset.decision === decision);
    const others = subject.recorded
      .filter(({ curator }) => !sameName(curator, this.ledger.curator))
      .map((other) => `${other.curator}: ${correctionText(other.correction, subject.names) || other.decision}`);
    const said = [decision && correctionText(correction, subject.names), ...others];
    /** @type {Element} */ (bar.lastElementChild).textContent = said.filter(Boolean).join(" · ");
  }
}
