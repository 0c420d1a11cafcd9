// Downloads of a job: its questions as they now stand, or its findings.

import { counted, say } from "./page.js";
import { send } from "./server.js";
import { element } from "./shared/dom.js";

const BANKS = {
  "bank:xlsx": "Excel",
  "bank:docx": "Word, to print",
  "bank:xml": "Moodle XML",
  "bank:zip": "Canvas (QTI)",
  "bank:gift": "GIFT",
  "bank:csv": "CSV",
  "bank:tsv": "TSV",
  "bank:jsonl": "JSON Lines",
};
const FINDINGS = { "findings:xlsx": "Findings, in Excel", "findings:html": "Findings, as a web page" };
const WITH_BAD_ROWS = ["bank:xlsx", "bank:csv", "bank:tsv"];

export function formatOptions(kind) {
  const wordFirst = { "bank:docx": BANKS["bank:docx"], ...BANKS };
  const labels = kind === "quiz" ? wordFirst : { ...BANKS, ...FINDINGS };
  return Object.entries(labels).map(([value, label]) => new Option(label, value));
}

// `choice` is the value of one of the `formatOptions`.
export async function download(job, choice) {
  const [content, format] = choice.split(":");
  const stem = job.name.replace(/\.[^.]*$/, "");
  if (content === "findings") {
    await save(`jobs/${job.id}/result?format=${format}`, `${stem}-findings.${format}`);
  } else {
    const ending = job.kind === "quiz" ? "quiz" : "checked";
    await save(`work/${job.id}/bank?format=${format}`, `${stem}-${ending}.${format}`);
  }
  if (job.counts.bad && !WITH_BAD_ROWS.includes(choice)) {
    say("job-error", `This file lacks ${counted(job.counts.bad, "question")} that could not be read.`);
  } else {
    say("job-error", "");
  }
}

// A plain link could not send the token.
async function save(path, fileName) {
  const response = await send("GET", path);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
