// The view of one job. It polls the server, and draws again the parts that have changed.

import { download, formatOptions } from "./download.js";
import { drawItem, isBeingEdited } from "./item.js";
import { attempt, counted, markTool, say } from "./page.js";
import { drawMissingPassage, drawReading } from "./reading.js";
import { fetchJson, Refused, send, Unreachable } from "./server.js";
import { button, byId, element } from "./shared/dom.js";
import { emptyListSentence, statusSentence } from "./status.js";

const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 2800;
const DRAWN_PARTS = [
  "job-name", "controls", "job-status", "job-notes", "no-passage", "reading", "items", "job-error", "format",
];

let current = null; // the view that is open. A reply for any other is thrown away

export function setUpJobView() {
  byId("previous").onclick = () => turnPages(-1);
  byId("next").onclick = () => turnPages(1);
  byId("show").onchange = () => {
    current.show = byId("show").value;
    current.isShowChosen = true;
    listFrom(0);
  };
  byId("search").oninput = () => listFrom(0);
  byId("download").onclick = () => attempt("job-error", () => download(current.job, byId("format").value));
  byId("job-error").onclick = () => say("job-error", "");
}

export function openJob(id) {
  current = {
    id,
    job: null, // the latest reply, as `view_job` in workbench.py gives it
    seenRevision: "",
    requests: 0,
    show: "all",
    isShowChosen: false,
    start: 0,
    drawnData: new Map(), // as JSON, by the id of a part
    cards: new Map(), // each with its `node` and its `json`, by its item's number
  };
  poll(current);
}

export function closeJob() {
  current = null;
  for (const id of DRAWN_PARTS) byId(id).replaceChildren();
  byId("results").hidden = true;
  byId("progress").hidden = true;
  byId("search").value = "";
}

async function poll(view) {
  if (view !== current) return;
  try {
    await refresh(view);
    byId("offline").hidden = true;
  } catch (error) {
    if (view !== current) return;
    byId("offline").hidden = !(error instanceof Unreachable);
    if (error.status === 404) {
      byId("job-name").textContent = "Not found";
      byId("results").hidden = true;
      say("job-status", error.message);
      return;
    }
    if (error instanceof Refused) say("job-error", error.message);
  }
  setTimeout(() => poll(view), view.job?.is_busy ? BUSY_POLL_MS : IDLE_POLL_MS);
}

async function refresh(view) {
  view.requests += 1;
  const request = view.requests;
  const query = new URLSearchParams({
    show: view.show,
    start: view.start,
    search: byId("search").value,
    seen: view.seenRevision,
  });
  const job = await fetchJson("GET", `work/${view.id}?${query}`);
  const isLatest = view === current && request === view.requests;
  if (!job || !isLatest) return;
  if (!view.isShowChosen && view.show !== defaultShow(job)) {
    Object.assign(view, { show: defaultShow(job), seenRevision: "", start: 0 });
    await refresh(view);
  } else {
    Object.assign(view, { job, seenRevision: job.revision, start: job.start });
    drawJob(job);
  }
}

// A file under review shows every question, unless some need to be put right first.
function defaultShow({ kind, state, counts }) {
  const isUntouched = state === "review" && !counts.open && !counts.edited;
  return kind === "quiz" || isUntouched ? "all" : "findings";
}

function listFrom(start) {
  current.start = start;
  current.seenRevision = "";
  return attempt("job-error", () => refresh(current));
}

async function turnPages(pages) {
  await listFrom(current.start + pages * current.job.size);
  byId("listing").focus();
}

// Sends a change to the job, and shows its result.
async function change(method, path, body) {
  const view = current;
  say("job-error", "");
  await send(method, path, body);
  await refresh(view);
}

function tryChange(method, path, body) {
  return attempt("job-error", () => change(method, path, body));
}

function drawJob(job) {
  const { id, kind, state, counts } = job;
  document.title = `${job.name} – reread`;
  byId("job-name").textContent = job.name;
  markTool(kind === "quiz" ? "quiz" : "check");
  say("job-status", statusSentence(job));
  Object.assign(byId("progress"), { hidden: state !== "running", max: job.total || 1, value: job.done });

  const label = controlLabel(job);
  redraw("controls", label, () => drawControl(job, label));
  const noteClass = state === "failed" || !job.total ? "banner" : "quiet";
  redraw("job-notes", [job.messages, state], () => job.messages.map((text) => element("p", noteClass, text)));
  const givePassage = (text) => tryChange("PUT", `work/${id}/passage`, { text });
  redraw("no-passage", [counts.no_passage, counts.questions], () => drawMissingPassage(counts, givePassage));
  if (kind !== "quiz") {
    const readAgain = (settings) => tryChange("PUT", `work/${id}/reading`, settings);
    redraw("reading", [job.reading, job.settings, state], () => drawReading(job, readAgain));
  }
  redraw("format", kind, () => formatOptions(kind));
  drawCards(job);
  drawListControls(job);
}

// A part is drawn again only when its data changes, so that typing and focus in it are left alone.
function redraw(id, data, drawChildren) {
  const json = JSON.stringify(data);
  if (current.drawnData.get(id) === json) return;
  current.drawnData.set(id, json);
  const part = byId(id);
  const hadFocus = part.contains(document.activeElement);
  part.replaceChildren(...drawChildren());
  if (hadFocus) {
    const successor = part.querySelector("button") ?? byId("job-name");
    successor.focus();
  }
}

// The words on the button that starts or stops the job. There are none if it has nothing left to do.
function controlLabel({ state, done, total }) {
  if (state === "running") return "Stop";
  if (done >= total) return "";
  return state === "review" ? `Check ${counted(total, "question")}` : "Continue";
}

function drawControl(job, label) {
  if (!label) return [];
  if (job.state === "running") return [button(label, () => tryChange("POST", `jobs/${job.id}/stop`))];
  return [button(label, () => tryChange("POST", `jobs/${job.id}/start`), "primary")];
}

// A card keeps its node while its data is the same, and while it is being edited, even if it is not listed.
function drawCards(job) {
  const oldCards = current.cards;
  const focusedNumber = [...oldCards.keys()].find((number) => hasFocus(oldCards.get(number).node));
  const cards = new Map();
  for (const card of job.cards) {
    const json = JSON.stringify(card);
    const old = oldCards.get(card.number);
    const isKept = old && (old.json === json || isBeingEdited(old.node));
    const entry = isKept ? old : { json, node: drawItem(card, job, change) };
    cards.set(card.number, entry);
    if (entry.json !== json) current.seenRevision = ""; // so that it is drawn when its editor has closed
  }
  for (const [number, old] of oldCards) {
    if (cards.get(number) === old) continue;
    if (isBeingEdited(old.node)) {
      cards.set(number, old);
      current.seenRevision = "";
    } else {
      old.node.remove();
    }
  }
  const list = byId("items");
  [...cards.values()].forEach(({ node }, index) => {
    if (list.children[index] !== node) list.insertBefore(node, list.children[index] ?? null);
  });
  current.cards = cards;
  if (focusedNumber !== undefined) {
    const successor = cards.get(focusedNumber)?.node ?? byId("listing");
    if (!hasFocus(successor)) successor.focus({ preventScroll: true });
  }
}

function hasFocus(node) {
  return node.contains(document.activeElement);
}

function drawListControls(job) {
  byId("results").hidden = !(job.counts.questions || job.listed || job.state === "running");
  byId("showing").hidden = job.kind === "quiz";
  byId("show").value = current.show;
  byId("nothing").textContent = job.listed ? "" : emptyListSentence(job, byId("search").value);
  byId("pages").hidden = job.listed <= job.size;
  byId("range").textContent = `${job.start + 1} to ${job.start + job.cards.length} of ${job.listed}`;
  byId("previous").disabled = job.start === 0;
  byId("next").disabled = job.start + job.size >= job.listed;
}
