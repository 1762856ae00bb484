// The selected finding.

// isStacked reports whether the screen is so narrow that the finding lies below the list.
const isStacked = () => byId("detail").offsetTop > byId("list").offsetTop;

function openDetail() {
  byId("detail").focus({ preventScroll: true });
  if (isStacked()) byId("detail").scrollIntoView();
}

function revealDetail() {
  if (isStacked()) openDetail();
}

function drawDetail() {
  const pane = byId("detail");
  const f = selectedFinding();
  if (f && pane.dataset.id === f.id) {
    drawCopies(f); // the rest stays as the reader has scrolled and unfolded it
    return;
  }
  const hadFocus = pane.contains(document.activeElement);
  pane.dataset.id = f?.id ?? "";
  fill(pane, f ? detail(f) : noFinding());
  if (f) drawCopies(f);
  pane.scrollTop = 0;
  if (hadFocus) pane.focus({ preventScroll: true });
}

function detail(f) {
  return [
    el("button", { class: "to-list", onclick: focusList }, "↑ Back to the list"),
    el("div", { class: "tags" },
      f.actionable && el("span", { class: f.severity }, f.severity),
      tagsOf(f).map((tag) => el("span", {}, tag))),
    el("h2", {}, f.summary),
    f.reason && el("p", { class: "decision" }, decisionOn(f)),
    f.rationale && note(f.rationale),
    bullets(evidenceOf(f)),
    f.proposal && el("p", { class: "proposal" }, f.family === "complexity" ? withLineLinks(f) : f.proposal),
    commands(f),
    f.graph && graph(f.graph),
    hasCopies(f) ? copyChooser(f) : excerpts(f),
  ];
}

function tagsOf(f) {
  const metrics = Object.entries(f.metrics ?? {}).map(([name, n]) => {
    const was = f.was?.[name] ?? n;
    const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    return `${words} ${number(n)}${was === n ? "" : ` (was ${number(was)})`}`;
  });
  return [
    f.fails ? "fails the run" : f.status,
    f.sides ? `${f.family}: ${translationCategory(f)}` : `${f.family}/${f.category}`,
    f.rule && `rule ${f.rule}`,
    f.judgedBy === "model" && "judged by a model",
    ...metrics,
    f.changes > 0 && `changed in ${count(f.changes, "recent commit")}`,
  ].filter(Boolean);
}

function decisionOn(f) {
  const opening = { accepted: "Accepted because", open: "Open again. It was accepted because", suppressed: "Set aside because" };
  return `${opening[f.status]}: ${f.reason}`;
}

// The excerpts' captions give the folders, so the evidence can do without.
function evidenceOf(f) {
  const names = shortNames([...f.locations, ...f.related].map((at) => at.path));
  const shorten = (word) => names.get(word) ?? word;
  return (f.evidence ?? []).map((item) => item.replace(/[^\s:,]+(?=:\d)/g, shorten));
}

function excerpts(f) {
  const shownAtFirst = 4;
  const figures = [
    ...f.locations.map((at) => () => findingExcerpt(f, at, "claim")),
    ...f.related.map((at) => () => findingExcerpt(f, at, "proof")),
  ];
  const panes = el("div", { class: "panes" }, figures.slice(0, shownAtFirst).map((make) => make()), absentSide(f));
  const rest = figures.slice(shownAtFirst);
  const onclick = (event) => {
    panes.append(...rest.map((make) => make()));
    byId("detail").focus({ preventScroll: true });
    event.currentTarget.remove();
  };
  return [panes, rest.length > 0 && el("button", { onclick }, `Show ${count(rest.length, "more place")}`)];
}

// findingExcerpt tints what the finding points at: a document's false lines and the code that proves
// them so, the lines of a translation's differences, or the blocks that a function's proposal names.
function findingExcerpt(f, at, tone) {
  const marks = f.marks.filter((mark) => mark.path === at.path);
  const ranges = new Map([...Map.groupBy(marks, (mark) => mark.line)].map(
    ([line, all]) => [line, all.filter((mark) => mark.start > 0).map((mark) => [mark.start - 1, mark.end - 1])]));
  if (f.family === "doc-drift") return excerpt(at, { ranges, tone, tinted: new Set(span(at.startLine, at.endLine)) });
  if (f.family === "complexity") return excerpt(at, { tone: "named", tinted: namedLines(f) });
  const side = f.sides?.find(({ path }) => path === at.path);
  return excerpt(at, { ranges, tone: "named", tinted: new Set(ranges.keys()), label: side && sideName(side) });
}
