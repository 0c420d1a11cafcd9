
const examples = JSON.parse(byId("examples").textContent);
let nextExample = 0;
let asked = 0; // so that a slow answer cannot replace a later one
let job = null;

async function call(path, options = {}) {
  const token = byId("token").value.trim();
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    byId("unlock").hidden = false;
    byId("token").focus();
  }
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(problem.detail);
}

function say(id, text, isProblem = false) {
  byId(id).textContent = text;
  byId(id).className = isProblem ? "alert" : "";
}

// A handler whose failure is shown in the status line of its part of the page.
const reporting = (id, work) => (event) => {
  event.preventDefault();
  work(event).catch((error) => say(id, error.message, true));
};

async function answer() {
  const mine = ++asked;
  const question = {
    passage: byId("passage").value,
    question: byId("question").value,
    options: byId("options").value.split("\n").filter((line) => line.trim()),
    multiple: byId("multiple").checked,
  };
  byId("answered").hidden = true;
  say("asking", "Reading…");
  const headers = { "Content-Type": "application/json" };
  const card = await (await call("explain", { method: "POST", headers, body: JSON.stringify(question) })).json();
  if (mine !== asked) return;
  byId("answer").replaceChildren(drawCard(card));
  byId("answered").hidden = false;
  say("asking", card.abstention ?? `It chose ${card.chosen.map((index) => card.options[index].label).join(" and ") || "nothing"}.`);
}

async function answerExample() {
  const example = examples[nextExample++ % examples.length];
  byId("passage").value = example.passage;
  byId("question").value = example.question;
  byId("options").value = example.options.join("\n");
  byId("multiple").checked = false;
  await answer();
}

function showRunning(isRunning) {
  byId("start-answer").disabled = byId("start-audit").disabled = isRunning;
  byId("stop").hidden = byId("progress").hidden = !isRunning;
}

function showProgress({ done, total, seconds_left: left }) {
  Object.assign(byId("progress"), { max: total || 1, value: done });
  const time = left === null ? "" : left < 90 ? `, ${Math.ceil(left)} s left` : `, ${Math.round(left / 60)} min left`;
  say("working", total ? `${done} of ${total} questions${time}` : "Opening the file…");
}

async function runJob(kind) {
  const [file] = byId("file").files;
  if (!file) throw new Error("Choose a file first.");
  byId("downloads").hidden = true;
  showRunning(true);
  try {
    let state = await (await call(`jobs?kind=${kind}`, { method: "POST", body: file })).json();
    job = { id: state.id, name: `${file.name.replace(/\.[^.]*$/, "")}-${kind === "audit" ? kind : "answers"}` };
    byId("stop").focus();
    while (state.state === "running") {
      showProgress(state);
      await new Promise((resolve) => setTimeout(resolve, 500));
      state = await (await call(`jobs/${job.id}`)).json();
    }
    say("working", state.messages.join("\n"), state.state === "failed");
    byId("downloads").hidden = state.state !== "finished";
  } finally {
    const hadFocus = document.activeElement === byId("stop");
    showRunning(false);
    if (hadFocus) (byId("downloads").hidden ? byId("file") : byId("downloads").firstElementChild).focus();
  }
}

async function download({ target: { dataset: { format } } }) {
  const blob = await (await call(`jobs/${job.id}/result?format=${format}`)).blob();
  const link = Object.assign(element("a"), { href: URL.createObjectURL(blob), download: `${job.name}.${format}` });
  link.click();
  URL.revokeObjectURL(link.href);
}

byId("unlock").addEventListener("submit", reporting("asking", async () => {
  await call("health");
  byId("unlock").hidden = true;
  say("asking", "The token is right.");
}));
byId("ask").addEventListener("submit", reporting("asking", answer));
byId("example").addEventListener("click", reporting("asking", answerExample));
byId("start-answer").addEventListener("click", reporting("working", () => runJob("answer")));
byId("start-audit").addEventListener("click", reporting("working", () => runJob("audit")));
byId("stop").addEventListener("click", reporting("working", () => call(`jobs/${job.id}/stop`, { method: "POST" })));
for (const button of byId("downloads").children) button.addEventListener("click", reporting("working", download));
for (const name of ["dragover", "dragleave", "drop"]) {
  // On the whole page, since a file dropped beside the box would otherwise replace it.
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", name === "dragover");
    if (name === "drop") byId("file").files = event.dataTransfer.files;
  });
}
