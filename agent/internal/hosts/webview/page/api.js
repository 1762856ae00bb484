import { show } from "./dom.js";

// The token moves out of the address bar, to where a reload finds it.
if (location.hash) {
  sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", "/");
}
addEventListener("hashchange", () => location.reload());
const token = sessionStorage.getItem("token");
const headers = { Authorization: `Bearer ${token}` };

// complaint words a failure. The agent answers in plain text, and anything else is a proxy's page.
async function complaint(response) {
  const plain = response.headers.get("Content-Type")?.startsWith("text/plain");
  return plain ? response.text() : `The agent cannot be reached (status ${response.status}).`;
}

// post resolves to the agent's answer if it took the request, and else shows why not.
export async function post(action, body = {}) {
  try {
    const response = await fetch(`/api/${action}`, { method: "POST", headers, body: JSON.stringify(body) });
    show("problem", response.ok ? "" : await complaint(response));
    return response.ok ? { text: await response.text() } : undefined;
  } catch {
    show("problem", "The agent cannot be reached.");
  }
}

export class Refused extends Error {}

// listen hands over each frame, and resolves when the connection has closed.
export async function listen(take) {
  const response = await fetch("/api/check", { headers });
  if (response.status === 401 || response.status === 403) throw new Refused(await complaint(response));
  const socket = new WebSocket(`ws://${location.host}/api/events`, ["audit", token]);
  socket.onmessage = (message) => take(JSON.parse(message.data));
  await new Promise((resolve) => (socket.onclose = resolve));
}
