import { adopt, element } from "./dom.js";

// hunk takes as many lines as its header counts, so that a removed "-- x" cannot pass for a file's header.
function hunk(header, lines, rows) {
  let [oldAt, oldLeft, newAt, newLeft] = header.slice(1).map((n) => Number(n ?? 1));
  if (rows.length) rows.push({ text: header[0] });
  while (lines.length && (oldLeft > 0 || newLeft > 0)) {
    const line = lines.pop();
    const row = /^[-+ ]/.test(line) ? { sign: line[0], text: line.slice(1) } : { text: line };
    if (" -".includes(row.sign)) [row.old, oldLeft] = [oldAt++, oldLeft - 1];
    if (" +".includes(row.sign)) [row.new, newLeft] = [newAt++, newLeft - 1];
    rows.push(row);
  }
}

// parse drops nothing: a line that it does not understand is a row too.
function parse(text) {
  const files = [];
  const lines = text.replace(/\n$/, "").split("\n").reverse();
  while (lines.length) {
    const line = lines.pop();
    const header = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@$/.exec(line);
    if (line.startsWith("--- ") && lines.at(-1)?.startsWith("+++ ")) {
      files.push({ from: line.slice(4), to: lines.pop().slice(4), rows: [] });
      continue;
    }
    if (!files.length) files.push({ rows: [] });
    if (header) hunk(header, lines, files.at(-1).rows);
    else files.at(-1).rows.push({ text: line });
  }
  return files;
}

// marked highlights the part of a line that differs from the other.
function marked(text, other) {
  if (other === undefined) return [text];
  const [a, b] = [text, other].map((line) => line.match(/\w+|./gsu) ?? []);
  const most = Math.min(a.length, b.length);
  let start = 0, end = 0;
  while (start < most && a[start] === b[start]) start++;
  while (end < most - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const part = (from, to) => a.slice(from, to).join("");
  return [part(0, start), element("mark", "", part(start, a.length - end)), part(a.length - end)];
}

function line(row, i, rows) {
  const signs = (from) => [0, 1, 2, 3].map((n) => rows[from + n]?.sign ?? " ").join("");
  const alone = /^[^-]-\+[^+]$/;
  const twin = alone.test(signs(i - 1)) ? rows[i + 1] : alone.test(signs(i - 2)) ? rows[i - 1] : undefined;
  const kind = { "+": "added", "-": "removed", " ": "" }[row.sign] ?? "gap";
  return element("div", `line ${kind}`,
    element("i", "", `${row.old ?? ""}`), element("i", "", `${row.new ?? ""}`), element("b", "", row.sign),
    element("span", "", ...marked(row.text, twin?.text)));
}

function file({ from = "", to = "", rows }, open) {
  const count = (sign) => rows.filter((row) => row.sign === sign).length;
  const note = from === "/dev/null" ? "new" : to === "/dev/null" ? "deleted" : "";
  const title = element("summary", "",
    element("span", "path", (note === "deleted" ? from : to).slice(2)), note && element("span", "tag", note),
    element("span", "good", `+${count("+")}`), element("span", "bad", `−${count("-")}`));
  return Object.assign(adopt(element("details", "diff", title), rows.map(line)), { open: rows.length <= open });
}

// diff lays out a unified diff. Files of more rows than open start folded.
export const diff = (text, open) => adopt(element("div"), parse(text).map((f) => file(f, open)));
