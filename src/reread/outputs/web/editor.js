// The form for one question. What is typed in it outlasts a reload, until it is saved or cancelled.
function drawEditor(card, draftName, save, close) {
  const draft = JSON.parse(sessionStorage[draftName] ?? "null") ?? card;
  const area = (value, rows) => having(element("textarea"), { value, rows });
  const [question, passage] = [area(draft.question, 2), area(draft.passage, 10)];
  const multiple = having(element("input"), { type: "checkbox", checked: draft.multiple });
  const problem = having(element("p", "alert"), { role: "alert" });
  const list = element("div");
  const rows = [];

  function addOption(value = "", checked = false) {
    const letter = (rows.length + 10).toString(36).toUpperCase();
    const type = multiple.checked ? "checkbox" : "radio";
    const key = having(element("input"), { type, name: "key", checked, ariaLabel: `${letter} is right` });
    const text = having(area(value, 1), { ariaLabel: `Option ${letter}` });
    rows.push({ key, text });
    list.append(element("div", "choice", key, element("span", "", letter), text));
    return text;
  }

  function fields() {
    const filled = rows.filter(({ text }) => text.value.trim());
    const correct = filled.flatMap(({ key }, index) => (key.checked ? [index] : []));
    const options = filled.map(({ text }) => text.value.trim());
    return { question: question.value, passage: passage.value, options, correct, multiple: multiple.checked };
  }

  function done() {
    sessionStorage.removeItem(draftName);
    close();
  }

  draft.options.forEach((text, index) => addOption(text, draft.correct?.includes(index)));
  while (rows.length < 2) addOption();
  multiple.onchange = () => rows.forEach(({ key }) => { key.type = multiple.checked ? "checkbox" : "radio"; });
  const form = element("form", "",
    element("div", "columns",
      element("div", "",
        element("label", "", "Question", question),
        element("fieldset", "", element("legend", "", "Options. Mark the right one, and empty one to remove it"), list),
        element("div", "row",
          button("Add an option", () => addOption().focus()), element("label", "tick", multiple, " Several are right"))),
      card.is_whole && element("label", "", "Passage, for every question that has it", passage)),
    problem,
    element("div", "row", element("button", "primary", "Save"), button("Cancel", done)));
  form.oninput = () => { sessionStorage[draftName] = JSON.stringify(fields()); };
  form.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") done();
  });
  form.onsubmit = async (event) => {
    event.preventDefault();
    const changes = fields();
    if (passage.value === card.passage.replace(/\r\n?/g, "\n")) delete changes.passage;
    try {
      if (!changes.correct.length) throw new Error("Mark the right option.");
      await save(changes);
      done();
    } catch (error) {
      problem.textContent = error.message;
    }
  };
  return form;
}
