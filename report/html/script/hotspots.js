// Files by the complexity of their functions, against how often they change.

const heatSteps = 5; // the style has a colour for each

function complexFiles() {
  const functions = report.findings.filter((f) => f.family === "complexity" && f.actionable);
  const files = [...Map.groupBy(functions, (f) => f.locations[0].path)].map(([path, all]) => (
    { path, functions: all.length, size: sum(all, (f) => f.metrics?.cognitive ?? 0), commits: report.churn[path] }));
  return files.sort((a, b) => b.size - a.size);
}

// heatRanges divides the counts of commits among the colours. The ranges widen, as few files change very often.
function heatRanges(files) {
  const least = files.reduce((n, file) => Math.min(n, file.commits), Infinity);
  const most = files.reduce((n, file) => Math.max(n, file.commits), 0);
  const tops = [...new Set(span(1, heatSteps).map((step) => least + Math.round((most - least) * (step / heatSteps) ** 2)))];
  const colour = (i) => `heat-${Math.round((i * (heatSteps - 1)) / Math.max(1, tops.length - 1))}`;
  return tops.map((top, i) => ({ from: i ? tops[i - 1] + 1 : least, top, colour: colour(i) }));
}

const fileLink = (file, attributes, ...children) =>
  findingsLink({ family: "complexity", file: file.path, status: "any" }, attributes, children);

function noHotspots() {
  if (!report.families.some((family) => family.name === "complexity")) return "This run did not examine complexity.";
  if (isNarrowed() || report.onlyActionable) return "No function in this report needs simplifying.";
  return "No function needs simplifying.";
}

function drawHotspots() {
  const files = complexFiles();
  if (!files.length) {
    fill(byId("hotspots"), note(noHotspots()));
    return;
  }
  const ranges = heatRanges(files);
  const swatch = ({ from, top, colour }) => el("span", { class: colour }, from === top ? from : `${from}-${top}`);
  const row = (file) => [fileLink(file, {}, breakable(file.path)), number(file.size), file.functions, number(file.commits)];
  const [box, caption] = [el("div", { id: "treemap" }), note()];
  fill(byId("hotspots"),
    note("A tile is a file, and its area the cognitive complexity of its findings. Start with the large dark ones."),
    el("p", { class: "key" }, "Commits that changed it, of the last 1,000: ", el("b", {}, ranges.map(swatch))),
    box, caption,
    table(["File", "Complexity", "Functions", "Commits"], files.map(row)));

  const sized = files.filter((file) => file.size > 0); // one with many parameters may have no branch
  box.hidden = sized.length === 0;
  if (box.hidden) return;
  const names = shortNames(files.map((file) => file.path));
  const colourOf = (file) => ranges.find(({ top }) => file.commits <= top).colour;
  const drawn = drawTreemap(box, sized, (file) => fileLink(file, { class: `tile ${colourOf(file)}` },
    breakable(names.get(file.path)), el("small", {}, `${number(file.size)} · ${count(file.commits, "commit")}`)));
  fill(caption, drawn < files.length && `The map has room for the largest ${drawn} of these ${number(files.length)} files.`);
}
