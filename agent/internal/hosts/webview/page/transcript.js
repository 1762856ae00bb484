import { post } from "./api.js";
import { diff } from "./diff.js";
import { adopt, byId, element } from "./dom.js";

const calls = new Map(); // that await their result
const prompts = new Map(); // that await the user
const turns = []; // for each one that has not been undone, its diffs
let approved; // the diff last agreed to, which need not be read twice

const badge = (item) => item.agent && element("span", "tag", item.agent);
const aside = (kind) => (item) => element("p", `aside ${kind}`, badge(item), item.text);

function build({ tag, class: className, start, text = "", children = [] }) {
  if (!tag) return text;
  const made = adopt(element(tag, className, text), children.map(build));
  if (tag === "ol") made.start = start ?? 0;
  return made;
}

// A prompt takes no focus, and its buttons wake after a moment: no key or click meant for something else answers it.
function prompt(item, card, options) {
  const buttons = options.map((label, i) => {
    const button = element("button", item.question && i === 0 ? "primary" : "", label);
    button.onclick = async () => {
      if (await post("answer", { id: item.id, option: i < item.options.length ? i : -1 })) byId("line").focus();
    };
    return button;
  });
  const choices = Object.assign(adopt(element("fieldset"), buttons), { disabled: true });
  setTimeout(() => (choices.disabled = false), 500);
  card.append(choices);
  prompts.set(item.id, { card, item });
  return card;
}

function question({ title, reasons = [], command, diff: changes, grants }) {
  return element("section", "prompt",
    element("h2", "", `Allow ${title}?`),
    ...reasons.map((reason) => element("p", "warning", reason)),
    command && element("pre", "command", command),
    changes && diff(changes, Infinity),
    grants && element("p", "faint grants", `“This turn” and “Always” allow: ${grants.join(", ")}`));
}

// folded is a prompt that has had its answer.
function folded(card, answer) {
  const [heading, ...rest] = card.querySelectorAll(":scope > :not(fieldset)");
  const title = element("summary", "", element("b", "", answer || "No answer"), element("span", "", heading.textContent));
  return element("details", "call settled", title, ...rest);
}

// Each returns what an item of its type adds to the end of the transcript, if anything.
const renderers = {
  clear() {
    byId("transcript").replaceChildren();
    calls.clear();
    prompts.clear();
    turns.length = 0;
  },
  user: (item) => element("p", "user", item.text),
  request: (item) => element("p", "aside request", badge(item), `${item.name} was sent ${item.text}`),
  reply: (item) => adopt(element("div", "reply"), (item.nodes ?? []).map(build)),
  output: (item) => element("pre", "output", item.text),
  notice: aside("faint"),
  remark: aside("remark"),
  warning: aside("warning"),
  changed(item) {
    const seen = item.text === approved;
    approved = undefined;
    const made = diff(item.text, seen ? -1 : 40);
    if (!turns.length) turns.push([]);
    turns.at(-1).push(...made.children);
    return made;
  },
  diff: (item) => diff(item.text, Infinity),
  turn() {
    turns.push([]);
  },
  undone(item) {
    while (turns.at(-1)?.length === 0) turns.pop();
    for (const file of turns.pop() ?? []) {
      file.open = false;
      file.classList.add("undone");
      file.querySelector(".path").after(element("span", "tag", item.failed ? "undone, unless left alone below" : "undone"));
    }
  },
  call(item) {
    const title = element("summary", "", badge(item), element("b", "", item.name), element("span", "", item.text));
    const card = element("details", "call running", title, element("pre", "faint", item.detail));
    calls.set(`${item.agent} ${item.call}`, card);
    return card;
  },
  result(item) {
    const key = `${item.agent} ${item.call}`;
    const card = calls.get(key);
    calls.delete(key);
    if (!card) return;
    card.className = `call ${item.failed ? "failed" : "passed"}`;
    card.append(element("pre", "", item.text));
    if (item.failed) card.firstChild.append(element("small", "bad", item.text.split("\n", 1)[0]));
  },
  stop: (item) => element("p", `stop ${item.failed ? "warning" : "good"}`,
    badge(item), element("b", "", item.name), element("span", "", item.text), element("small", "faint", item.detail)),
  confirm: (item) => prompt(item, question(item.question), item.options),
  answered: (item) => folded(question(item.question), item.text),
  choose: (item) => prompt(item, element("section", "prompt list", element("h2", "", item.text)), [...item.options, "None of these"]),
  settled({ id, text }) {
    if (!prompts.has(id)) return;
    const { card, item } = prompts.get(id);
    prompts.delete(id);
    if (text && text !== "No") approved = item.question?.diff;
    card.replaceWith(folded(card, text));
  },
};

export function add(item) {
  const made = renderers[item.type](item);
  if (made) byId("transcript").append(made);
  return made;
}

export const asking = () => prompts.size > 0;
