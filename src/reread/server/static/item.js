// One question of a job, with its findings and its buttons. `JobView._card` in views.py gives its data.

import { drawEditor } from "./editor.js";
import { attempt } from "./page.js";
import { bar, columnList, percent, showPassage } from "./shared/card.js";
import { button, element } from "./shared/dom.js";

const MARKS = { edited: "Edited", dismissed: "Dismissed", dropped: "Left out" };

// `change(method, path, body)` sends a change to the server.
export function drawItem(card, job, change) {
  const path = `work/${job.id}/items/${card.number}`;
  const draftKey = `draft/${job.id}/${card.number}`;
  const heading = drawHeading(card);
  const node = element("article", { tabIndex: -1 });
  if (isShut(card)) {
    node.className = "shut";
  } else if (card.reasons.length) {
    node.className = "flagged";
  }

  function act(action) {
    attempt("job-error", () => change("POST", `${path}/${action}`));
  }

  function showCard() {
    node.replaceChildren(heading);
    if (!isShut(card)) node.append(...card.reasons.map(drawReason), drawOptionsAndPassage(card));
    node.append(drawButtons(card, job.kind === "quiz", act, showEditor));
  }

  function showEditor() {
    const save = (fields) => change("PUT", path, fields);
    node.replaceChildren(heading, drawEditor(card, draftKey, save, closeEditor));
    node.querySelector("textarea").focus();
  }

  function closeEditor() {
    showCard();
    node.focus();
  }

  if (sessionStorage[draftKey]) {
    showEditor();
  } else {
    showCard();
  }
  return node;
}

export function isBeingEdited(node) {
  return node.querySelector("form") !== null;
}

function isShut(card) {
  return card.mark === "dismissed" || card.mark === "dropped";
}

function drawHeading(card) {
  const place = element("p", "place", card.place.charAt(0).toUpperCase() + card.place.slice(1));
  if (card.mark) place.append(element("span", "badge", MARKS[card.mark]));
  if (card.is_due) place.append(element("span", "badge", "Checking again…"));
  if (card.mark === "edited" && card.probabilities && !card.reasons.length) {
    place.append(element("span", "badge good", "Checked: nothing found"));
  }
  return element("div", {}, place, element("h3", {}, card.question || "(It asks no question.)"));
}

function drawReason({ title, text }) {
  return element("p", "reason", element("strong", {}, `${title}. `), text);
}

function drawOptionsAndPassage(card) {
  const options = element("ul", "options", card.options.map((_, index) => drawOption(card, index)));
  return element("div", "columns", element("div", {}, options, columnList(card.columns)), drawPassage(card));
}

function drawOption(card, index) {
  const words = element("span", {}, card.options[index]);
  const line = element("li", "option", element("span", {}, card.letters[index] ?? ""), words);
  if (card.correct?.includes(index)) {
    line.classList.add("key");
    words.append(element("span", "badge good", "key"));
  } else if (card.suggested?.includes(index)) {
    words.append(element("span", "badge warn", "suggested"));
  }
  if (card.probabilities) {
    const probability = card.probabilities[index];
    line.append(element("span", "quiet", percent(probability)), bar(probability));
  }
  return line;
}

function drawPassage(card) {
  if (!card.passage) return element("p", "empty alert", "No passage");
  const box = element("div", "passage");
  const settling = card.span ? [card.span] : [];
  showPassage(box, card.passage, { evidence: settling, first: settling });
  return box;
}

function drawButtons(card, isQuiz, act, edit) {
  const row = element("div", "row");
  if (!isShut(card)) {
    if (card.suggested?.length) {
      const letters = card.suggested.map((index) => card.letters[index]).join(" and ");
      row.append(button(`Make ${letters} the key`, () => act("accept"), "primary"));
    }
    row.append(card.is_bad ? button("Put it right", edit, "primary") : button("Edit", edit));
    if (isQuiz) {
      row.append(button("Replace", () => act("replace")));
    } else if (card.reasons.length && card.correct) {
      row.append(button("Dismiss", () => act("dismiss")));
    }
    row.append(button(isQuiz ? "Drop" : "Leave out", () => act("drop")));
  }
  if (card.can_undo) row.append(button("Undo", () => act("undo")));
  return row;
}
