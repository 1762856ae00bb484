// Which findings the view shows, and in what order.

const searchTexts = new WeakMap();
const lastQuery = { key: "", findings: [] };

// flaggedLines returns the line at which each location starts, and each line with a mark.
function flaggedLines(f) {
  const places = [...f.locations.map((at) => ({ path: at.path, line: at.startLine })), ...f.marks];
  return places.map(({ path, line }) => report.sources[path]?.[line] ?? "");
}

function searchText(f) {
  if (!searchTexts.has(f)) {
    const places = f.locations.flatMap((at) => [where(at), at.symbol]);
    const parts = [f.id, f.category, f.rule, f.summary, f.proposal, f.reason, places, f.evidence, flaggedLines(f)];
    searchTexts.set(f, parts.flat().join("\n").toLowerCase());
  }
  return searchTexts.get(f);
}

// A section that a translation lacks has no location there, yet concerns it.
const concerns = (f, path) => [...f.locations, ...(f.sides ?? [])].some((at) => at.path === path);

function passes(f, { family, severity, status, file }, words) {
  if (family && f.family !== family) return false;
  if (severity !== "any" && f.severity !== severity) return false;
  if (status !== "any" && f.status !== status) return false;
  if (file && !concerns(f, file)) return false;
  return words.every((word) => searchText(f).includes(word));
}

// The findings come worst first, and equals keep that order.
function comparison(sort) {
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const length = ({ locations: [at] }) => at.endLine - at.startLine;
  return {
    worst: () => 0,
    file: ({ locations: [a] }, { locations: [b] }) => byName(a.path, b.path) || a.startLine - b.startLine,
    rule: (a, b) => byName(a.family, b.family) || byName(a.rule, b.rule),
    changes: (a, b) => b.changes - a.changes,
    length: (a, b) => length(b) - length(a),
  }[sort];
}

function shownFindings() {
  const { state } = address;
  const key = hashOf({ ...state, ...noSelection });
  if (key !== lastQuery.key) {
    const words = state.search.toLowerCase().split(/\s+/).filter(Boolean);
    lastQuery.key = key;
    lastQuery.findings = report.findings.filter((f) => passes(f, state, words)).sort(comparison(state.sort));
  }
  return lastQuery.findings;
}

// selectedFinding ignores the filters, so that a link still leads to a finding that has since been accepted.
function selectedFinding() {
  const { id } = address.state;
  return id ? report.findings.find((f) => f.id === id) : shownFindings()[0];
}
