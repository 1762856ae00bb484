// Building elements. All text goes through here, so none is ever markup, and none can hide or reorder other text.

const byId = (id) => document.getElementById(id);

// spell writes out control and direction characters. A tab stays, and is as wide as the style says.
function spell(text) {
  const escape = (character) => `\\u${character.codePointAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, escape);
}

// fill replaces a node's children. It flattens lists, and leaves out what a condition made false or empty.
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child || child === 0) node.append(spell(String(child)));
  }
  return node;
}

// build sets attributes, but for those that are functions, which handle events.
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, spell(String(value)));
  }
  return fill(node, children);
}

const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svgNamespace = "http://www.w3.org/2000/svg";
const svg = (tag, attributes, ...children) => build(document.createElementNS(svgNamespace, tag), attributes, children);

const note = (...children) => el("p", { class: "faint" }, children);
const bullets = (items) => items.length > 0 && el("ul", {}, items.map((item) => el("li", {}, item)));

function table(header, rows) {
  const head = el("thead", {}, el("tr", {}, header.map((name) => el("th", { scope: "col" }, name))));
  const body = el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)))));
  return el("div", { class: "table" }, el("table", {}, head, body));
}

// breakable lets a path wrap between its folders and words.
const breakable = (path) => path.split(/(?<=[/_-])|(?<=[a-z])(?=[A-Z])/).map((part) => [part, el("wbr", {})]);
