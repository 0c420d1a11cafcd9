const FORMATS = {
  "bank:xlsx": "Excel", "bank:docx": "Word, to print", "bank:xml": "Moodle XML", "bank:zip": "Canvas (QTI)",
  "bank:gift": "GIFT", "bank:csv": "CSV", "bank:tsv": "TSV", "bank:jsonl": "JSON Lines",
};
const REPORTS = { "findings:xlsx": "Findings, in Excel", "findings:html": "Findings, as a web page" };
const POLL_MS = 700;

let current = null; // the job on the page. A reply for any other is thrown away

function openJob(id) {
  current = id && { id, start: 0, seen: "", drawn: new Map(), cards: new Map(), turn: 0 };
  for (const part of ["job-name", "controls", "job-status", "job-notes", "no-passage", "reading", "items", "job-error", "format"]) fill(byId(part));
  byId("results").hidden = byId("progress").hidden = true;
  byId("search").value = "";
  if (current) poll(current);
}

async function poll(mine) {
  try {
    await refresh(mine);
    byId("offline").hidden = true;
  } catch (error) {
    if (mine !== current) return;
    byId("offline").hidden = !(error instanceof Unreachable);
    if (error.status === 404) {
      byId("job-name").textContent = "Not found";
      byId("results").hidden = true;
      return say("job-status", error.message);
    }
    if (error.status) say("job-error", error.message);
  }
  setTimeout(() => mine === current && poll(mine), mine.job?.is_busy ? POLL_MS : 4 * POLL_MS);
}

async function refresh(mine) {
  const turn = ++mine.turn;
  const query = new URLSearchParams({ show: mine.show ?? "all", start: mine.start, search: byId("search").value, seen: mine.seen });
  const job = await call("GET", `work/${mine.id}?${query}`);
  if (!job || mine !== current || turn !== mine.turn) return;
  // Until its owner chooses, a file under review shows every question, unless some need her first.
  const fitting = mine.chosenShow ?? (job.kind === "quiz" || (job.state === "review" && !job.counts.open && !job.counts.edited) ? "all" : "findings");
  if (fitting !== (mine.show ?? "all")) return refresh(having(mine, { show: fitting, seen: "", start: 0 }));
  drawJob(having(mine, { job, seen: job.revision, start: job.start }), job);
}

async function change(method, path, body) {
  const mine = current;
  say("job-error", "");
  await send(method, `work/${mine.id}/${path}`, body);
  await refresh(mine);
}

const changing = (...request) => reporting("job-error", () => change(...request));
const relist = (changes) => reporting("job-error", () => refresh(having(current, { seen: "", start: 0, ...changes })))();

// A part is drawn again only when its data changes, so that typing and focus in it are left alone.
function redraw(id, data, draw) {
  if (current.drawn.get(id) === JSON.stringify(data)) return;
  const hadFocus = byId(id).contains(document.activeElement);
  current.drawn.set(id, JSON.stringify(data));
  fill(byId(id), draw());
  if (hadFocus) (byId(id).querySelector("button") ?? byId("job-name")).focus();
}

function statusOf({ kind, state, done, total, seconds_left: left, counts, reading }) {
  const questions = counted(total, "question");
  const time = !left ? "" : left < 90 ? ` About ${Math.ceil(left / 10) * 10} seconds left.` : ` About ${Math.round(left / 60)} minutes left.`;
  const found = kind === "quiz" ? "" : counts.open ? ` ${counts.open.toLocaleString("en")} to look at.` : " Nothing to look at.";
  const verb = kind === "quiz" ? "Written" : "Checked";
  if (state === "finished") return `${verb === "Written" ? "Wrote" : verb} ${counted(done, "question")}.${found}`;
  if (state !== "review") return `${state === "running" ? "" : "Stopped. "}${verb}: ${done} of ${questions}.${found}${state === "running" ? time : ""}`;
  const passages = counts.passages ? ` on ${counted(counts.passages, "passage")}` : "";
  const lacking = [counts.no_key && `${counted(counts.no_key, "question")} with no key`, counts.bad && `${counts.bad} that could not be read`];
  return reading.error ? "" : `Found ${questions}${passages}.${present(lacking).map((own) => ` ${own}.`).join("")}`;
}

function drawJob(mine, job) {
  const { kind, state, counts } = job;
  const isQuiz = kind === "quiz";
  document.title = `${job.name} – reread`;
  byId("job-name").textContent = job.name;
  markTool(isQuiz ? "quiz" : "check");
  say("job-status", statusOf(job));
  having(byId("progress"), { hidden: state !== "running", max: job.total || 1, value: job.done });
  const [label, to] = state === "running" ? ["Stop", "stopped"] : [state === "review" ? `Check ${counted(job.total, "question")}` : "Continue", "running"];
  const canSwitch = state === "running" || job.done < job.total;
  redraw("controls", [label, canSwitch], () => canSwitch && button(label, changing("PUT", `state?to=${to}`), to === "running" ? "primary" : ""));
  redraw("job-notes", [job.messages, state], () => job.messages.map((text) => element("p", state === "failed" || !job.total ? "banner" : "quiet", text)));
  redraw("no-passage", [counts.no_passage, counts.questions], () =>
    counts.no_passage > 0 && drawMissingPassage(counts, (text) => change("PUT", "passage", { text })));
  if (!isQuiz) redraw("reading", [job.reading, job.settings, state], () => drawReading(job, (own) => changing("PUT", "reading", own)()));
  redraw("format", kind, () => Object.entries(isQuiz ? { "bank:docx": "", ...FORMATS } : { ...FORMATS, ...REPORTS }).map(([own, name]) => new Option(name, own)));
  drawItems(mine, job);
}

function drawItems(mine, job) {
  const before = mine.cards;
  const focused = [...before].find(([, { node }]) => node.contains(document.activeElement))?.[0];
  mine.cards = new Map(job.cards.map((card) => {
    const [old, data] = [before.get(card.number), JSON.stringify(card)];
    const isKept = old && (old.data === data || "editing" in old.node.dataset);
    return [card.number, isKept ? old : { data, node: drawItem(card, job, change) }];
  }));
  for (const [number, old] of before) {
    if ("editing" in old.node.dataset) mine.cards.set(number, old);
    else if (mine.cards.get(number) !== old) old.node.remove();
    if (old.data !== JSON.stringify(job.cards.find((card) => card.number === number)) && mine.cards.get(number) === old) mine.seen = "";
  }
  [...mine.cards.values()].forEach(({ node }, index) => {
    if (byId("items").children[index] !== node) byId("items").insertBefore(node, byId("items").children[index] ?? null);
  });
  const target = focused === undefined ? null : mine.cards.get(focused)?.node ?? byId("listing");
  if (target && !target.contains(document.activeElement)) target.focus({ preventScroll: true });
  byId("results").hidden = !(job.counts.questions || job.listed || job.state === "running");
  byId("showing").hidden = job.kind === "quiz";
  byId("show").value = mine.show ?? "all";
  byId("nothing").textContent = job.listed ? "" : byId("search").value ? "No question matches."
    : job.state !== "running" ? "Nothing to look at." : job.kind === "quiz" ? "The first question is on its way." : "Nothing to look at so far.";
  byId("pages").hidden = job.listed <= job.size;
  byId("range").textContent = `${job.start + 1} to ${job.start + job.cards.length} of ${job.listed}`;
  byId("previous").disabled = job.start === 0;
  byId("next").disabled = job.start + job.size >= job.listed;
}

async function download() {
  const { id, name, kind, counts } = current.job;
  const [what, format] = byId("format").value.split(":");
  const blob = await (await send("GET", `work/${id}/${what}?format=${format}`)).blob();
  const ending = what === "findings" ? what : kind === "quiz" ? "quiz" : "checked";
  const link = having(element("a"), { href: URL.createObjectURL(blob), download: `${name.replace(/\.[^.]*$/, "")}-${ending}.${format}` });
  link.click();
  URL.revokeObjectURL(link.href);
  const isWhole = !counts.bad || (what === "bank" && ["xlsx", "csv", "tsv"].includes(format));
  say("job-error", isWhole ? "" : `This file lacks ${counted(counts.bad, "question")} that could not be read.`);
}

for (const [id, pages] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => relist({ start: current.start + pages * current.job.size }).then(() => byId("listing").focus());
}
byId("show").onchange = () => relist({ show: byId("show").value, chosenShow: byId("show").value });
byId("search").oninput = () => relist({});
byId("download").onclick = reporting("job-error", download);
byId("job-error").onclick = () => say("job-error", "");
