import { post } from "./api.js";
import { byId, element } from "./dom.js";

const line = byId("line");
const sent = [];
let recalled = 0; // an index into sent
let commands = [];
let matches = [];
let chosen = 0;

export function offer(all) {
  commands = all;
}

// start begins a line that the agent has asked the user to finish. A reload does not repeat it.
export function start({ id, text }) {
  if (sessionStorage.getItem("offer") === `${id} ${text}`) return;
  sessionStorage.setItem("offer", `${id} ${text}`);
  set(text + line.value);
}

function set(text) {
  line.value = text;
  line.focus();
  refresh();
}

function refresh(choice = 0) {
  sessionStorage.setItem("draft", line.value);
  line.style.height = "auto";
  line.style.height = `${line.scrollHeight}px`;
  matches = /^\/\S*$/.test(line.value) ? commands.filter((c) => `/${c.name}`.startsWith(line.value)) : [];
  matches.sort((a, b) => (`/${b.name}` === line.value) - (`/${a.name}` === line.value));
  chosen = (choice + matches.length) % matches.length;
  const rows = matches.map((c, i) => {
    const row = element("div", "", element("b", "", `/${c.name}`), element("code", "", c.usage), element("span", "", c.summary));
    return Object.assign(row, { role: "option", ariaSelected: i === chosen, onclick: () => set(`/${c.name} `) });
  });
  byId("matches").replaceChildren(...rows);
  byId("matches").hidden = !rows.length;
  rows[chosen]?.scrollIntoView({ block: "nearest" });
}

async function send(text) {
  if (!text.trim()) return;
  set("");
  recalled = sent.push(text);
  document.querySelector("main").scrollTop = Number.MAX_SAFE_INTEGER;
  if (!(await post("input", { text }))) set(text + line.value);
}

// move goes through the matching commands, or else through earlier lines. It reports whether it did.
function move(by) {
  if (matches.length && line.value !== sent[recalled]) {
    refresh(chosen + by);
  } else if (line.value === (sent[recalled] ?? "") && sent.length) {
    recalled = Math.max(0, Math.min(sent.length, recalled + by));
    set(sent[recalled] ?? "");
  } else {
    return false;
  }
  return true;
}

function complete() {
  if (!matches.length) return false;
  set(`/${matches[chosen].name} `);
  return true;
}

function enter() {
  if (matches.length && line.value !== `/${matches[chosen].name}`) return complete();
  send(line.value);
  return true;
}

function closeMenu() {
  const wasOpen = matches.length > 0;
  matches = [];
  byId("matches").hidden = true;
  return wasOpen;
}

// interrupt stops the turn, and puts the lines that were waiting back into the draft.
async function interrupt() {
  const waiting = (await post("interrupt"))?.text;
  if (waiting) set(`${waiting}\n${line.value}`.trimEnd());
}

const keys = { Enter: enter, Tab: complete, ArrowUp: () => move(-1), ArrowDown: () => move(1) };
line.onkeydown = (event) => {
  if (!event.shiftKey && !event.isComposing && keys[event.key]?.()) event.preventDefault();
};
line.oninput = () => refresh();
line.form.onsubmit = (event) => {
  event.preventDefault();
  send(line.value);
};
byId("stop").onclick = interrupt;
document.onkeydown = (event) => {
  if (event.key !== "Escape" || event.isComposing || closeMenu()) return;
  if (!byId("stop").hidden) interrupt();
};
set(sessionStorage.getItem("draft") ?? "");
for (const button of document.querySelectorAll("[data-line]")) button.onclick = () => send(button.dataset.line);
