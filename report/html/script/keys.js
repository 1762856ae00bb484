// The keyboard. Arrows move through the list only from the list, so elsewhere they scroll as they always do.

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || address.state.view !== "findings") return;
  const action = keysAt(event.target)[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}

function keysAt(target) {
  const move = (rows) => () => moveSelection(rows);
  const arrows = { ArrowDown: move(1), ArrowUp: move(-1), Enter: openDetail };
  const letters = { j: move(1), k: move(-1), "/": () => byId("search").focus() };
  const page = Math.max(1, Math.floor(byId("list").clientHeight / rowHeight));

  if (target === byId("search")) return arrows;
  if (target.matches("input, select")) return {};
  if (target === byId("list")) {
    return { ...arrows, ...letters, PageDown: move(page), PageUp: move(-page), End: move(Infinity), Home: move(-Infinity) };
  }
  if (byId("detail").contains(target)) return { ...letters, Escape: focusList };
  return target === document.body && !isStacked() ? { ...arrows, ...letters } : letters;
}
