// What the run covered and what it left out, so that no silence passes for a clean result.

const isNarrowed = () => Boolean(report.scope || report.narrowed);

function drawNotices() {
  const limits = [report.scope, report.narrowed && el("code", {}, report.narrowed)].filter(Boolean);
  const troubles = [...report.warnings, ...report.skipped.map(({ path, reason }) => `${path} was skipped: ${reason}`)];
  const [first, ...others] = troubles;
  fill(byId("notices"),
    isNarrowed() && el("p", { class: "notice" }, el("b", {}, "Narrowed run: "),
      limits.map((limit, i) => [i > 0 && ", ", limit]), ". It says nothing of the rest of the repository."),
    first && el("div", { class: "notice warning" }, el("b", {}, "Warning: "), first,
      others.length > 0 && el("details", {}, el("summary", {}, count(others.length, "more warning")), bullets(others))));
}

function whatWasChecked() {
  const rows = report.families.map((family) => [family.name, count(family.files, "file"), family.summary]);
  return [
    rows.length > 0 && table(["Family", "Examined", "What it finds"], rows),
    bullets(report.coverage),
    report.onlyActionable && note("Accepted and suppressed findings are left out of this report, by --only-actionable."),
  ];
}

function drawChecked() {
  fill(byId("checked"), report.families.length ? [el("h2", {}, "What was checked"), whatWasChecked()] : nothingExamined());
}

function nothingExamined() {
  const why = isNarrowed()
    ? "What the run was narrowed to holds no source code or document that it reads."
    : "There is no source code or document here that audit reads. Choose a folder with --workspace.";
  return [el("h2", {}, "Nothing to examine"), el("p", {}, why), whatWasChecked()];
}

// noFinding says why there is none to show.
function noFinding() {
  const { id } = address.state;
  const isFiltered = Object.keys(noFilters).some((name) => address.state[name] !== noFilters[name]);
  const total = count(report.findings.length, "finding");
  const showAll = report.findings.length > 0 && el("p", {}, findingsLink({ status: "any" }, {}, `Show ${total} of any status`));
  if (!report.families.length) return nothingExamined();
  if (id) {
    return [el("h2", {}, "That finding is not in this report"), note(`${id} may have been fixed, or left out.`), showAll];
  }
  if (isFiltered && report.findings.length) return [el("h2", {}, "No finding matches"), showAll];
  const hasGaps = isNarrowed() || report.warnings.length + report.skipped.length > 0;
  return [
    el("h2", { class: "good" }, hasGaps ? "Nothing needs action in what was checked" : "All clear: nothing needs action"),
    showAll,
    whatWasChecked(),
  ];
}
