// Requests to the server. Paths are relative, so that the page works under a proxy's sub-path.

import { byId } from "./shared/dom.js";

export class Unreachable extends Error {}

export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// Returns the response, or throws an error whose message is for the user. `body` is a file's bytes, or JSON.
export async function send(method, path, body) {
  const token = sessionStorage.token;
  const request = { method, body, headers: { "X-Reread-Browser": browserKey() } };
  if (token) request.headers.Authorization = `Bearer ${token}`;
  if (body !== undefined && !(body instanceof ArrayBuffer)) {
    request.headers["Content-Type"] = "application/json";
    request.body = JSON.stringify(body);
  }
  const response = await fetch(path, request).catch(() => {
    throw new Unreachable("The server cannot be reached, so that was not done. Try again when it is back.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  if (response.status === 401) {
    askForToken(token ? detail : "");
    throw new Error("Enter the server's token first.");
  }
  throw new Refused(detail, response.status);
}

export async function fetchJson(method, path, body) {
  const response = await send(method, path, body);
  return response.json();
}

// The server lists a job only for the browser that holds this key, and lets no other delete it.
function browserKey() {
  if (!localStorage.rereadBrowser) {
    const numbers = [...crypto.getRandomValues(new Uint32Array(6))];
    localStorage.rereadBrowser = numbers.map((number) => number.toString(36).padStart(7, "0")).join("");
  }
  return localStorage.rereadBrowser;
}

function askForToken(problem) {
  byId("locked").textContent = problem;
  if (byId("unlock").hidden) {
    byId("unlock").hidden = false;
    byId("token").focus();
  }
}
