let nextExample = 0;
let latestAsked = 0; // so that a slow answer cannot replace a later one
let shownExample = null;

// "A. " comes off only if every line has its own, since an option may be "B. B. King".
function optionsIn(text) {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  const labels = lines.map((line) => line.match(/^(?:\(?([a-z]|\d\d?)(?:\)\s*|[.:]\s+)|[-•*]\s+)(?=\S)/i));
  const fits = (label, index) => label && [undefined, String(index + 1), (index + 10).toString(36)].includes(label[1]?.toLowerCase());
  return labels.every(fits) ? lines.map((line, index) => line.slice(labels[index][0].length)) : lines;
}

const typedQuestion = () => ({ passage: byId("passage").value, question: byId("question").value, options: optionsIn(byId("options").value) });

async function answer(question, isAside = false) {
  const mine = ++latestAsked;
  byId("answered").hidden = true;
  say("asking", "Reading…");
  const card = await call("POST", `explain?abstain=${byId("abstain").checked}`, question);
  if (mine !== latestAsked) return;
  fill(byId("answer"), drawCard({ ...card, abstention: null }));
  byId("answered").hidden = false;
  const chosen = card.chosen.map((index) => card.options[index].label).join(" and ") || "nothing";
  say("asking", (isAside ? "An example, which leaves your own text as it is. " : "") + (card.abstention ?? `It chose ${chosen}.`));
  byId("outcome").focus({ preventScroll: true });
  if (byId("answer").getBoundingClientRect().bottom > innerHeight) byId("outcome").scrollIntoView();
}

function answerExample() {
  const example = given.examples[nextExample++ % given.examples.length];
  const typed = typedQuestion();
  const isOwn = Boolean(typed.passage || typed.question || typed.options.length) && JSON.stringify(typed) !== shownExample;
  if (!isOwn) {
    for (const name of ["passage", "question", "options"]) byId(name).value = [example[name]].flat().join("\n");
    byId("multiple").checked = false;
    shownExample = JSON.stringify(typedQuestion());
  }
  return answer(example, isOwn);
}

byId("asked").onsubmit = reporting("asking", () => answer({ ...typedQuestion(), multiple: byId("multiple").checked }));
byId("example").onclick = reporting("asking", answerExample);
