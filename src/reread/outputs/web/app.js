const TOOLS = ["check", "quiz", "ask"];
const STATES = { review: "Not checked yet", running: "Working", stopped: "Stopped", failed: "Stopped", finished: "Done" };

let textFile = null;

function markTool(name) {
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
}

function route(event) {
  const [, id] = location.hash.match(/^#job\/([\w-]+)$/) ?? [];
  const view = id ? "job" : TOOLS.find((name) => location.hash === `#${name}`) ?? "check";
  for (const name of [...TOOLS, "job"]) byId(`${name}-view`).hidden = name !== view;
  document.title = "reread";
  byId("offline").hidden = byId("work").hidden = true;
  markTool(view);
  openJob(id);
  if (event) byId(`${view}-view`).querySelector("h1").focus();
  if (view === "check" || view === "quiz") reporting(`${view}-status`, listJobs)();
}

async function listJobs() {
  const place = location.hash;
  const jobs = await call("GET", "work");
  if (place !== location.hash) return;
  byId("work").hidden = false;
  fill(byId("jobs"), jobs.map(jobLine), !jobs.length && element("li", "empty", "Your tests and quizzes will be kept here."));
}

function jobLine({ id, name, kind, state, created }) {
  const when = new Date(1000 * created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const remove = reporting(location.hash === "#quiz" ? "quiz-status" : "check-status", async () => {
    if (!confirm(`Delete ${name}, with all its edits?`)) return;
    await send("DELETE", `work/${id}`);
    await listJobs();
  });
  return element("li", "row",
    having(element("a", "grow", name), { href: `#job/${id}` }),
    element("span", "quiet", `${kind === "quiz" ? "Quiz" : "Test"} · ${STATES[state]} · ${when}`),
    having(button("Delete", remove), { ariaLabel: `Delete ${name}` }));
}

async function startJob(tool, file, settings = {}) {
  say(`${tool}-status`, `Reading ${file.name}…`);
  const { id } = await call("POST", `work/${tool}?${new URLSearchParams({ name: file.name, ...settings })}`, await contents(file));
  say(`${tool}-status`, "");
  location.hash = `job/${id}`;
}

function checkFile(file) {
  byId("test-file").value = ""; // so that the same file can be chosen again
  if (!byId("job-view").hidden || !byId("ask-view").hidden) location.hash = "check";
  return reporting("check-status", () => startJob("check", file))();
}

function chooseText(file) {
  textFile = file;
  say("quiz-status", file ? `The quiz will be on ${file.name}.` : "");
}

byId("test-file").onchange = ({ target: { files: [file] } }) => file && checkFile(file);
byId("text-file").onclick = ({ target }) => { target.value = ""; };
byId("text-file").onchange = ({ target: { files: [file] } }) => chooseText(file);
byId("text").addEventListener("input", () => { chooseText(null); byId("text-file").value = ""; });
byId("write").onsubmit = reporting("quiz-status", async () => {
  const text = byId("text").value.trim();
  if (!textFile && !text) throw new Error("Paste a text, or choose a file.");
  const pasted = new File([text], `${text.split(/\s+/, 6).join(" ").replace(/[^\p{L}\p{N} ]/gu, "").slice(0, 60) || "Text"}.txt`);
  await startJob("quiz", textFile ?? pasted, { n: byId("count").value });
});

// On the whole page, since a file that is dropped beside the box would otherwise replace it.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("over", name === "dragover");
    const [file] = event.dataTransfer.files;
    if (name === "drop" && file) (byId("quiz-view").hidden ? checkFile : chooseText)(file);
  });
}

for (const field of document.querySelectorAll("[data-kept]")) {
  field.value = sessionStorage[`typed/${field.id}`] ?? field.value;
  field.addEventListener("input", () => { sessionStorage[`typed/${field.id}`] = field.value; });
}

byId("unlock").onsubmit = async (event) => {
  event.preventDefault();
  sessionStorage.token = byId("token").value.trim().replace(/[^ -~]/g, "?"); // a header can hold nothing else
  if (!(await call("GET", "health").catch(() => null))) return;
  byId("unlock").hidden = true;
  for (const id of ["check-status", "quiz-status", "asking"]) if (byId(id).matches(".alert")) say(id, "");
  route(event);
};
addEventListener("hashchange", route);
route();
