// An excerpt of a file. A long one is folded down to the lines that matter, and can be unfolded.

const unfoldedLines = 40; // an excerpt of this length is shown whole
const openingLines = 6;
const linesAround = 3;
const shortestFold = 5; // fewer lines take no more room than the button

const span = (first, last) => Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
const linesOf = (at, first = at.first, last = at.last) => span(first, last).map((line) => report.sources[at.path][line]);

// excerpt shows a location. By line number, ranges holds the pairs of offsets to mark. The lines in
// tinted get the class tone, and those in focus are not folded away.
function excerpt(at, { ranges = new Map(), tinted = new Set(), focus = tinted, tone = "", label = "" }) {
  const indent = commonIndent(linesOf(at));
  const code = (line) => el("div", { class: `code ${tinted.has(line) ? tone : ""}`, "data-line": line },
    el("i", {}, line), el("span", {}, marked(report.sources[at.path][line], indent, ranges.get(line) ?? [])));

  const figure = el("figure", { tabindex: -1 });
  const foldedLines = ({ dataset }) => span(Number(dataset.first), Number(dataset.last));
  const unfold = (folds) => {
    figure.focus({ preventScroll: true });
    for (const fold of folds) fold.replaceWith(fill(new DocumentFragment(), foldedLines(fold).map(code)));
    if (!figure.querySelector(".fold")) figure.querySelector(".unfold").remove();
  };
  const fold = ({ first, last }) => el("button",
    { class: "fold", "data-first": first, "data-last": last, onclick: (event) => unfold([event.currentTarget]) },
    `Show lines ${first}-${last}`);
  const parts = stretches(at, focus);
  const unfoldAll = parts.some((part) => part.isFolded)
    && el("button", { class: "link unfold", onclick: () => unfold(figure.querySelectorAll(".fold")) }, "Show all");
  return fill(figure,
    el("figcaption", {}, unfoldAll, label && el("b", {}, label),
      breakable(where(at)), " ", el("span", { class: "faint" }, at.symbol)),
    parts.map((part) => (part.isFolded ? fold(part) : span(part.first, part.last).map(code))),
    at.isCut && note(`The report has no room for the other ${count(at.endLine - at.last, "line")}.`));
}

function commonIndent(lines) {
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0);
  return indents.reduce((least, indent) => Math.min(least, indent), indents[0] ?? 0);
}

function marked(text, from, ranges) {
  const parts = [];
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (end <= from || start >= text.length) continue;
    parts.push(text.slice(from, Math.max(from, start)), el("mark", {}, text.slice(Math.max(from, start), end)));
    from = end;
  }
  return [parts, text.slice(from)];
}

// stretches divides an excerpt into what is shown and what is folded.
function stretches(at, focus) {
  const opening = focus.size > 0 && at.last - at.first >= unfoldedLines ? openingLines : unfoldedLines;
  const isNearFocus = (line) => span(line - linesAround, line + linesAround).some((near) => focus.has(near));
  const parts = [];
  for (const line of span(at.first, at.last)) {
    const isFolded = line >= at.first + opening && !isNearFocus(line);
    if (parts.at(-1)?.isFolded === isFolded) parts.at(-1).last = line;
    else parts.push({ first: line, last: line, isFolded });
  }
  return parts.map((part) => ({ ...part, isFolded: part.isFolded && part.last - part.first + 1 >= shortestFold }));
}
