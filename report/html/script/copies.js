// Two copies of a clone, side by side.

const hasCopies = (f) => f.family === "clone" && f.locations.length > 1;

// chosenCopies returns the numbers, from 1, of the base and of the copy that is compared with it.
function chosenCopies(f) {
  const valid = (text, otherwise) => (/^\d+$/.test(text) && f.locations[text - 1] ? Number(text) : otherwise);
  const base = valid(address.state.base, 1);
  const copy = valid(address.state.copy, base);
  return copy === base ? [base, base === 1 ? 2 : 1] : [base, copy];
}

function copyChooser(f) {
  const names = shortNames(f.locations.map((at) => at.path));
  const options = () => f.locations.map((at, i) =>
    el("option", { value: i + 1 }, `${i + 1}. ${where({ ...at, path: names.get(at.path) })} ${at.symbol}`));
  const onchange = () => {
    const [base, copy] = [byId("base").value, byId("copy").value];
    const [oldBase, oldCopy] = chosenCopies(f).map(String);
    // To choose the one that is on the other side is to swap them.
    go(base === copy ? { id: f.id, base: oldCopy, copy: oldBase } : { id: f.id, base, copy });
  };
  return [
    f.locations.length > 2 && el("div", { class: "panes chooser" },
      el("label", {}, "Base", el("select", { id: "base", onchange }, options())),
      el("label", {}, "Compared with", el("select", { id: "copy", onchange }, options()))),
    el("div", { id: "copies" }),
  ];
}

function drawCopies(f) {
  if (!hasCopies(f)) return;
  const numbers = chosenCopies(f);
  if (byId("copies").dataset.shown === String(numbers)) return;
  byId("copies").dataset.shown = numbers;
  if (byId("base")) [byId("base").value, byId("copy").value] = numbers;

  const pair = numbers.map((n) => f.locations[n - 1]);
  // Where an excerpt ends early, the other's further lines would look like differences.
  const isWhole = pair.every((at) => !at.isCut && at.last >= at.startLine);
  const ownLines = (at) => linesOf(at, at.startLine, Math.min(at.endLine, at.last));
  const found = isWhole ? differences(...pair.map(ownLines)) : [new Map(), new Map()];
  const figures = pair.map((at, side) => {
    const ranges = new Map([...found[side]].map(([i, offsets]) => [at.startLine + i, offsets]));
    const label = `${side ? "Copy" : "Base: copy"} ${numbers[side]} of ${f.locations.length}`;
    return excerpt(at, { ranges, focus: new Set(ranges.keys()), label });
  });
  fill(byId("copies"),
    isWhole && found[0].size === 0 && note("As shown, these two differ in white space at most."),
    el("div", { class: "panes" }, figures));
}
