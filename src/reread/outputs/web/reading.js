const ROLES = {
  "": "Not read", passage: "Passage", question: "Question", options: "Option", answer: "Key",
  distractors: "Wrong option", id: "Id", passage_id: "Name of the passage", multiple: "Several are right",
  group: "Group", kind: "Kind of question",
};
const KEYS = { letters: "Letters", "from-1": "Numbers, from 1", "from-0": "Numbers, from 0", text: "The option's own text" };
const SWITCHES = { fill_passages: "Leave them blank", multiple: "Make every row so", keep_html: "Keep it" };

// A choice that the server offers, as a button. One that needs a name is made in the form below.
function choiceButton({ setting, value, role }, settings, readAgain) {
  const sentence = { answer: "keys", passage: "passages" }[role] ?? role;
  const labels = { keys: KEYS[value], columns: value ? `Read “${value}” as the ${sentence}` : `Read it with no ${sentence}`, ...SWITCHES };
  const changed = role ? { ...settings.columns, [role]: value } : value;
  return value !== "NAME" && button(labels[setting], () => readAgain({ ...settings, [setting]: changed }));
}

function readingForm({ tables }, settings, readAgain) {
  const names = Object.keys(tables).filter((name) => tables[name].names.length > 2);
  const table = tables[settings.sheet] ?? Object.values(tables).find((own) => own.roles?.includes("options")) ?? tables[names[0]];
  if (!table) return null;
  const sheets = [...new Set([...(settings.sheet ? [settings.sheet] : []), ...names])].filter(Boolean);
  const sheet = choice({ "": "Every sheet", ...Object.fromEntries(sheets.map((name) => [name, name])) }, settings.sheet ?? "");
  const keys = choice({ "": table.keys ? `As found: ${KEYS[table.keys].toLowerCase()}` : "Work it out", ...KEYS }, settings.keys ?? "");
  const columns = table.names.flatMap((name, index) => (!name || name.startsWith("reread_") ? []
    : [{ name, sample: table.samples[index], was: table.roles?.[index] ?? "", select: choice(ROLES, table.roles?.[index] ?? "") }]));

  function mapping() {
    const found = Object.fromEntries(Object.keys(ROLES).filter(Boolean).map((role) => [role, []]));
    for (const { name, select } of columns) found[select.value]?.push(name);
    return Object.fromEntries(Object.entries(found).map(([role, own]) => [role, own.length ? own : ""]));
  }

  const form = element("form", "",
    element("div", "roles", columns.map(({ name, sample, select }) =>
      element("div", "", element("label", "", element("strong", "", name), select), element("p", "quiet", sample)))),
    element("div", "row",
      sheets.length > 1 || settings.sheet ? element("label", "", "Sheet", sheet) : null,
      element("label", "", "Keys are written as", keys),
      element("button", "", "Read it this way"),
      Object.keys(settings).length > 0 && button("Start over", () => readAgain({}))));
  sheet.onchange = () => readAgain({ sheet: sheet.value || null });
  form.onsubmit = (event) => {
    event.preventDefault();
    const isMapped = columns.some(({ was, select }) => select.value !== was);
    readAgain({ ...settings, keys: keys.value || null, ...(isMapped && { columns: mapping() }) });
  };
  return form;
}

function drawReading({ reading, settings, state }, readAgain) {
  const { error, notices } = reading;
  const offer = (own) => state !== "running" && choiceButton(own, settings, readAgain);
  const form = state !== "running" && readingForm(reading, settings, readAgain);
  const notes = notices.map(({ text, choice: own }) => element("li", "", text, " ", own && offer(own)));
  return [
    error && having(element("div", "banner",
      element("h2", "", "This file could not be read yet"), element("p", "", error.cause),
      element("div", "row", error.choices.map(offer), having(element("a", "", "Choose another file"), { href: "#check" }))), { role: "alert" }),
    (form || notes.length > 0) && having(
      element("details", "panel", element("summary", "", "How the file was read"), notes.length > 0 && element("ul", "", notes), form),
      { open: state === "review" }),
  ];
}

function drawMissingPassage({ no_passage: missing, questions }, give) {
  const text = having(element("textarea"), { rows: 4, required: true });
  const share = missing < questions ? `${missing} of ${questions} questions ${missing === 1 ? "has" : "have"} no passage` : "No passage was found";
  const form = element("form", "banner",
    element("h2", "", share),
    element("p", "", "Without its text, a key is checked only against what the model happens to know, and the findings mean little."),
    element("label", "", "Paste the passage for them", text),
    element("button", "", "Use this passage"));
  form.onsubmit = reporting("job-error", () => give(text.value));
  return form;
}
