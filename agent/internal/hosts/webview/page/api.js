import { show } from "./dom.js";

// The token moves out of the address bar, to where a reload finds it.
if (location.hash) {
  sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", "/");
}
addEventListener("hashchange", () => location.reload());
const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };

// post resolves to whether the agent took it, and shows why not.
export async function post(action, body = {}) {
  let problem = "";
  try {
    const response = await fetch(`/api/${action}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) problem = await response.text();
  } catch {
    problem = "The agent cannot be reached.";
  }
  show("problem", problem);
  return !problem;
}

export class Refused extends Error {}

// frames reads server-sent events with fetch, as an EventSource cannot send the token.
export async function* frames() {
  const response = await fetch("/api/events", { headers });
  if (!response.ok) throw new Refused(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) if (line) yield JSON.parse(line.slice("data: ".length));
  }
}
