// The controls that narrow the list.

const filterBy = (change) => go({ ...change, ...noSelection });

function setUpFilters() {
  fill(byId("families"), report.families.map(familyCard));
  for (const name of ["sort", "severity", "status"]) byId(name).onchange = () => filterBy({ [name]: byId(name).value });
  byId("file").onclick = () => {
    filterBy({ file: "" });
    byId("list").focus();
  };
  // A search is one step of the history, however many keys it takes.
  byId("search").oninput = () => {
    const change = { search: byId("search").value, ...noSelection };
    if (address.state.search) adjust(change);
    else go(change);
  };
}

function familyCard(family) {
  const open = report.findings.filter((f) => f.family === family.name && f.status === "open");
  const levels = ["high", "medium", "low"]
    .map((name) => ({ name, size: open.filter((f) => f.severity === name).length }))
    .filter((level) => level.size > 0);
  const inWords = levels.map((level) => `${number(level.size)} ${level.name}`).join(", ");
  const onclick = () => filterBy({ family: address.state.family === family.name ? "" : family.name });
  return el("button", { value: family.name, onclick },
    el("b", {}, number(open.length)), family.name,
    el("small", {}, `${inWords || "Nothing open"} · ${count(family.files, "file")}`),
    el("span", { class: "bar" }, levels.map((level) => el("i", { class: level.name, style: `flex: ${level.size}` }))));
}

function drawFilters() {
  const { state } = address;
  for (const card of byId("families").children) card.setAttribute("aria-pressed", card.value === state.family);
  for (const name of ["search", "sort", "severity", "status"]) {
    if (byId(name).value !== state[name]) byId(name).value = state[name]; // setting it would end an input method's word
  }
  build(byId("file"), { "aria-label": `Stop showing only ${state.file}` }, ["Only ", breakable(state.file), " ✕"]);
  byId("file").hidden = !state.file;
  // With nothing to list, the verdict gets the whole page.
  byId("findings").classList.toggle("bare", report.findings.length === 0);
}
