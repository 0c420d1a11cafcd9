// The form in which a question is edited.

import { onSubmit } from "./page.js";
import { button, element } from "./shared/dom.js";

// What is typed is kept under `draftKey`, so that it outlasts a reload, until it is saved or cancelled.
export function drawEditor(card, draftKey, save, close) {
  const draft = sessionStorage[draftKey] ? JSON.parse(sessionStorage[draftKey]) : card;
  const question = element("textarea", { value: draft.question, rows: 2 });
  const passage = element("textarea", { value: draft.passage, rows: 10 });
  const multiple = element("input", { type: "checkbox", checked: draft.multiple });
  const problem = element("p", { className: "alert", role: "alert" });
  const optionList = element("div");
  const options = []; // each with its `tick` and its `text`

  function tickType() {
    return multiple.checked ? "checkbox" : "radio";
  }

  function addOption(value = "", checked = false) {
    const letter = String.fromCharCode("A".charCodeAt(0) + options.length);
    const ariaLabel = `${letter} is right`;
    const tick = element("input", { type: tickType(), name: "key", checked, ariaLabel });
    const text = element("textarea", { value, rows: 1, ariaLabel: `Option ${letter}` });
    options.push({ tick, text });
    optionList.append(element("div", "choice", tick, element("span", {}, letter), text));
    return text;
  }

  function typedFields() {
    const filled = options.filter(({ text }) => text.value.trim());
    return {
      question: question.value,
      passage: passage.value,
      options: filled.map(({ text }) => text.value.trim()),
      correct: [...filled.keys()].filter((index) => filled[index].tick.checked),
      multiple: multiple.checked,
    };
  }

  async function submit() {
    const changes = typedFields();
    const oldPassage = card.passage.replace(/\r\n?/g, "\n"); // as a textarea gives it back
    if (changes.passage === oldPassage) delete changes.passage;
    try {
      if (!changes.correct.length) throw new Error("Mark the right option.");
      await save(changes);
      finish();
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  function finish() {
    sessionStorage.removeItem(draftKey);
    close();
  }

  draft.options.forEach((text, index) => addOption(text, draft.correct?.includes(index)));
  while (options.length < 2) addOption();
  multiple.onchange = () => {
    for (const { tick } of options) tick.type = tickType();
  };

  const legend = element("legend", {}, "Options. Mark the right one, and empty one to remove it");
  const columns = element("div", "columns",
    element("div", {},
      element("label", {}, "Question", question),
      element("fieldset", {}, legend, optionList),
      element("div", "row",
        button("Add an option", () => addOption().focus()),
        element("label", "tick", multiple, " Several are right"))));
  if (card.is_whole) columns.append(element("label", {}, "Passage, for every question that has it", passage));
  const buttons = element("div", "row", element("button", "primary", "Save"), button("Cancel", finish));
  const form = element("form", {}, columns, problem, buttons);
  form.oninput = () => sessionStorage.setItem(draftKey, JSON.stringify(typedFields()));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") finish();
  });
  onSubmit(form, submit);
  return form;
}
