const given = JSON.parse(byId("data").textContent);

class Unreachable extends Error {}

// The server lists a job only for the browser that holds this key.
function browserKey() {
  localStorage.rereadBrowser ??= [...crypto.getRandomValues(new Uint32Array(6))].map((n) => n.toString(36).padStart(7, "0")).join("");
  return localStorage.rereadBrowser;
}

async function send(method, path, body) {
  const token = sessionStorage.token;
  const isJson = body !== undefined && !(body instanceof ArrayBuffer);
  const headers = {
    "X-Reread-Browser": browserKey(),
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(isJson && { "Content-Type": "application/json" }),
  };
  const response = await fetch(path, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(() => {
    throw new Unreachable("The server cannot be reached, so that was not done. Try again when it is back.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  if (response.status === 401) {
    askForToken(token ? detail : "");
    throw new Error("Enter the server's token first.");
  }
  throw having(new Error(detail), { status: response.status });
}

const call = async (...request) => (await send(...request)).json();

function askForToken(problem) {
  byId("locked").textContent = problem;
  if (!byId("unlock").hidden) return;
  byId("unlock").hidden = false;
  byId("token").focus();
}

// It is read before it is sent, or a file that has changed on disk would look like a lost connection.
async function contents(file) {
  if (file.size > given.upload_bytes) throw new Error(`${file.name} is over the limit of ${given.upload_bytes >> 20} MB. Split it.`);
  return file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} has changed or moved since you chose it. Choose it again.`);
  });
}

function say(id, text, isProblem = false) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).classList.toggle("alert", isProblem);
}

// A handler whose failure is shown in a status line.
const reporting = (id, work) => (event) => {
  event?.preventDefault();
  return work(event).catch((error) => say(id, error.message, true));
};
