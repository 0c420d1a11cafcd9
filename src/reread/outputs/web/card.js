
// The passage, cut wherever a mark starts or ends. Offsets count code points, as Python's do.
function marked(text, spansByClass) {
  const characters = Array.from(text);
  const cuts = [...new Set([0, characters.length, ...Object.values(spansByClass).flat(2)])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const classes = Object.keys(spansByClass).filter((name) =>
      spansByClass[name].some(([from, to]) => from <= start && end <= to));
    return element("span", classes.join(" "), characters.slice(start, end).join(""));
  });
}

function bar(share) {
  const filled = element("span");
  filled.style.width = `${100 * share}%`;
  return element("span", "bar", filled);
}

// A box that can be scrolled by keyboard, and opens on the sentence that settles the question.
function showPassage(box, text, spansByClass) {
  fill(having(box, { tabIndex: 0, role: "group", ariaLabel: "Passage" }), marked(text, spansByClass));
  requestAnimationFrame(() => { box.scrollTop = (box.querySelector(".first")?.offsetTop ?? 0) - 48; });
  return box;
}

function optionButton(card, index) {
  const { label, text, probability } = card.options[index];
  const isChosen = card.chosen.includes(index);
  const badges = [isChosen && "chosen", card.correct?.includes(index) && "key"].filter(Boolean);
  return element("button", isChosen ? "option chosen" : "option",
    element("span", "", label),
    element("span", "", text, ...badges.map((name) => element("span", "badge", name))),
    element("span", "", `${Math.round(100 * probability)}%`),
    bar(probability));
}

// One answered question, as `explain` in explanation.py describes it.
function drawCard(card) {
  const passage = element("div", "passage");
  const buttons = card.options.map((_, index) => optionButton(card, index));
  const select = (index) => {
    const { evidence, words } = card.options[index];
    buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
    showPassage(passage, card.passage, { evidence, first: evidence.slice(0, 1), asked: card.words, offered: words });
  };
  buttons.forEach((button, index) => button.addEventListener("click", () => select(index)));
  select(card.opens_on);
  passage.hidden = !card.passage;
  const alerts = [...(card.reasons ?? []), card.abstention, card.disagreement].filter(Boolean);
  return element("article", "",
    element("h3", "", card.question, " ", element("span", "quiet", card.place || card.id)),
    columnList(card.columns),
    ...alerts.map((text) => element("p", "alert", text)),
    element("div", "columns", element("div", "", ...buttons), passage),
    ...card.notes.map((text) => element("p", "quiet", text)));
}
