const MARKS = { edited: "Edited", dismissed: "Dismissed", dropped: "Left out" };

function optionLine(card, index) {
  const isKey = card.correct?.includes(index);
  const chance = card.probabilities?.[index];
  return element("li", isKey ? "option key" : "option",
    element("span", "", card.letters[index]),
    element("span", "", card.options[index],
      isKey && element("span", "badge good", "key"),
      !isKey && card.suggested?.includes(index) && element("span", "badge warn", "suggested")),
    chance !== undefined && [element("span", "quiet", `${Math.round(100 * chance)}%`), bar(chance)]);
}

function itemButtons(card, isQuiz, act, edit) {
  const isOpen = !["dismissed", "dropped"].includes(card.mark);
  const suggested = card.suggested?.map((index) => card.letters[index]).join(" and ");
  return element("div", "row",
    isOpen && [
      suggested && button(`Make ${suggested} the key`, () => act("accept"), "primary"),
      button(card.is_bad ? "Put it right" : "Edit", edit, card.is_bad ? "primary" : ""),
      isQuiz && button("Replace", () => act("replace")),
      !isQuiz && card.reasons.length > 0 && card.correct && button("Dismiss", () => act("dismiss")),
      button(isQuiz ? "Drop" : "Leave out", () => act("drop")),
    ],
    card.can_undo && button("Undo", () => act("undo")));
}

// One question of a job, as `_card` in views.py describes it.
function drawItem(card, job, change) {
  const path = `items/${card.number}`;
  const draftName = `draft/${job.id}/${card.number}`;
  const isShut = ["dismissed", "dropped"].includes(card.mark);
  const node = having(element("article", isShut ? "shut" : card.reasons.length ? "flagged" : ""), { tabIndex: -1 });
  const isClear = card.mark === "edited" && card.probabilities && !card.reasons.length;
  const heading = element("div", "",
    element("p", "place", capitalised(card.place),
      card.mark && element("span", "badge", MARKS[card.mark]),
      card.is_due && element("span", "badge", "Checking again…"),
      isClear && element("span", "badge good", "Checked: nothing found")),
    element("h3", "", card.question || "(It asks no question.)"));

  function edit() {
    node.dataset.editing = "";
    fill(node, heading, drawEditor(card, draftName, (fields) => change("PUT", path, fields), () => { show(); node.focus(); }));
    node.querySelector("textarea").focus();
  }

  function show() {
    const act = (action) => reporting("job-error", () => change("POST", `${path}/${action}`))();
    const settling = card.span ? [card.span] : [];
    delete node.dataset.editing;
    fill(node, heading,
      !isShut && [
        ...card.reasons.map(({ title, text }) => element("p", "reason", element("strong", "", `${title}. `), text)),
        element("div", "columns",
          element("div", "", element("ul", "options", card.options.map((_, index) => optionLine(card, index))), columnList(card.columns)),
          card.passage
            ? showPassage(element("div", "passage"), card.passage, { evidence: settling, first: settling })
            : element("p", "empty alert", "No passage")),
      ],
      itemButtons(card, job.kind === "quiz", act, edit));
  }

  (sessionStorage[draftName] ? edit : show)();
  return node;
}
