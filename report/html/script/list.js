// The list of findings. Only the rows in view exist, so its length costs nothing.

const rowHeight = 56;
const spareRows = 5;

const selectedRow = () => shownFindings().indexOf(selectedFinding());

function drawList() {
  const list = byId("list");
  const shown = shownFindings();
  fill(byId("count").firstChild, `${number(shown.length)} of ${count(report.findings.length, "finding")}`);
  byId("rows").style.height = `${shown.length * rowHeight}px`;
  const top = Math.max(0, selectedRow()) * rowHeight;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + rowHeight - list.clientHeight));
  if (selectedRow() < 0) list.removeAttribute("aria-activedescendant");
  else list.setAttribute("aria-activedescendant", `row-${selectedRow()}`);
  drawRows();
}

function drawRows() {
  const first = Math.max(0, Math.floor(byId("list").scrollTop / rowHeight) - spareRows);
  const visible = shownFindings().slice(first, first + Math.ceil(innerHeight / rowHeight) + 2 * spareRows);
  const selected = selectedFinding();
  fill(byId("rows"), visible.map((f, offset) => row(f, first + offset, f === selected)));
}

function row(f, i, isSelected) {
  const onclick = () => {
    go({ ...noSelection, id: f.id });
    revealDetail();
  };
  const attributes = {
    id: `row-${i}`, class: `row ${f.status === "open" ? f.severity : "faint"}`, style: `top: ${i * rowHeight}px`, onclick,
    role: "option", "aria-selected": isSelected, "aria-posinset": i + 1, "aria-setsize": shownFindings().length,
  };
  // Of a long path it is the folders that give way.
  const at = where(f.locations[0]);
  const nameStart = at.lastIndexOf("/") + 1;
  return el("div", attributes, el("span", {}, f.summary),
    el("small", {}, el("b", {}, f.status === "open" ? f.severity : f.status),
      el("span", { class: "folder" }, at.slice(0, nameStart)), el("span", {}, at.slice(nameStart))));
}

function focusList() {
  byId("list").focus({ preventScroll: true });
  if (isStacked()) byId("browser").scrollIntoView();
}

function moveSelection(rows) {
  const shown = shownFindings();
  const f = shown[Math.max(0, Math.min(selectedRow() + rows, shown.length - 1))];
  if (f) adjust({ ...noSelection, id: f.id });
}
