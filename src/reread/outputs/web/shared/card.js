// The card of an answered question, for the reports and the server's page.

import { element } from "./dom.js";

// Draws a card of explanation.py. A report's cards have a `place` too, and an audit's have `reasons`.
export function drawCard(card) {
  const passage = element("div", { className: "passage", hidden: !card.passage });
  const buttons = card.options.map((_, index) => optionButton(card, index, () => select(index)));

  function select(selected) {
    const { evidence, words } = card.options[selected];
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === selected));
    const first = evidence.slice(0, 1);
    showPassage(passage, card.passage, { evidence, first, asked: card.words, offered: words });
  }

  select(card.opens_on);
  const heading = element("h3", {}, card.question, " ", element("span", "quiet", card.place || card.id));
  const article = element("article", {}, heading, columnList(card.columns));
  for (const alert of [...(card.reasons ?? []), card.abstention, card.disagreement]) {
    if (alert) article.append(element("p", "alert", alert));
  }
  article.append(element("div", "columns", element("div", {}, buttons), passage));
  for (const note of card.notes) article.append(element("p", "quiet", note));
  return article;
}

// Fills a box that can be scrolled by keyboard, and opens it on the span whose class is "first".
export function showPassage(box, text, spansByClass) {
  Object.assign(box, { tabIndex: 0, role: "group", ariaLabel: "Passage" });
  box.replaceChildren(...markedPieces(text, spansByClass));
  requestAnimationFrame(() => {
    const top = box.querySelector(".first")?.offsetTop ?? 0;
    box.scrollTop = top - 48;
  });
}

// The user's other cells, from pairs of a name and a text.
export function columnList(columns) {
  const list = element("dl", { className: "cells", hidden: columns.length === 0 });
  for (const [name, text] of columns) {
    list.append(element("div", {}, element("dt", {}, name), element("dd", {}, text)));
  }
  return list;
}

export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

export function bar(share) {
  const filled = element("span");
  filled.style.width = `${100 * share}%`;
  return element("span", "bar", filled);
}

function optionButton(card, index, onclick) {
  const { label, text, probability } = card.options[index];
  const button = element("button", { className: "option", onclick });
  const words = element("span", {}, text);
  if (card.chosen.includes(index)) {
    button.classList.add("chosen");
    words.append(element("span", "badge", "chosen"));
  }
  if (card.correct?.includes(index)) words.append(element("span", "badge", "key"));
  const share = element("span", {}, percent(probability));
  button.append(element("span", {}, label), words, share, bar(probability));
  return button;
}

// The text, cut wherever a span starts or ends. Offsets count code points, as Python's do.
function markedPieces(text, spansByClass) {
  const characters = Array.from(text);
  const offsets = new Set([0, characters.length, ...Object.values(spansByClass).flat(2)]);
  const cuts = [...offsets].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const coversPiece = ([from, to]) => from <= start && end <= to;
    const classes = Object.keys(spansByClass).filter((name) => spansByClass[name].some(coversPiece));
    return element("span", classes.join(" "), characters.slice(start, end).join(""));
  });
}
