// A job's status in words.

import { counted } from "./page.js";

export function statusSentence(job) {
  if (job.state === "review") return reviewSentence(job);
  const isQuiz = job.kind === "quiz";
  const sentences = [];
  if (job.state === "finished") {
    sentences.push(`${isQuiz ? "Wrote" : "Checked"} ${counted(job.done, "question")}.`);
  } else {
    if (job.state !== "running") sentences.push("Stopped.");
    sentences.push(`${isQuiz ? "Written" : "Checked"}: ${job.done} of ${counted(job.total, "question")}.`);
  }
  if (!isQuiz) {
    const open = job.counts.open ? job.counts.open.toLocaleString("en") : "Nothing";
    sentences.push(`${open} to look at.`);
  }
  if (job.state === "running" && job.seconds_left) sentences.push(timeLeft(job.seconds_left));
  return sentences.join(" ");
}

export function emptyListSentence(job, search) {
  if (search) return "No question matches.";
  if (job.state !== "running") return "Nothing to look at.";
  return job.kind === "quiz" ? "The first question is on its way." : "Nothing to look at so far.";
}

function reviewSentence({ total, counts, reading }) {
  if (reading.error) return "";
  let found = counted(total, "question");
  if (counts.passages) found += ` on ${counted(counts.passages, "passage")}`;
  const sentences = [`Found ${found}.`];
  if (counts.no_key) sentences.push(`${counted(counts.no_key, "question")} with no key.`);
  if (counts.bad) sentences.push(`${counts.bad} that could not be read.`);
  return sentences.join(" ");
}

function timeLeft(seconds) {
  if (seconds < 90) return `About ${Math.ceil(seconds / 10) * 10} seconds left.`;
  return `About ${Math.round(seconds / 60)} minutes left.`;
}
