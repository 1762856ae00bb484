// The view's state. It lives in the address, so that a view can be linked, reloaded and gone back to.

const noFilters = { family: "", severity: "any", status: "open", file: "", search: "" };
const noSelection = { id: "", base: "1", copy: "2" };
const initialState = { view: "findings", sort: "worst", ...noFilters, ...noSelection };

const address = { state: initialState, pendingWrite: 0 };

function hashOf(state) {
  const changed = Object.entries(state).filter(([name, value]) => value !== initialState[name]);
  return `#${new URLSearchParams(changed)}`.replaceAll("%3A", ":").replaceAll("%2F", "/");
}

// followAddress shows what the address names. A choice that this report does not offer counts as not made.
function followAddress() {
  const values = (controls) => [...controls].filter((control) => !control.hidden).map((control) => control.value);
  const choices = { view: values(byId("tabs").children), family: report.families.map((family) => family.name) };
  for (const name of ["sort", "severity", "status"]) choices[name] = values(byId(name).options);

  const given = new URLSearchParams(location.hash.slice(1));
  const state = { ...initialState };
  for (const name of Object.keys(state)) {
    if (given.has(name) && (choices[name]?.includes(given.get(name)) ?? true)) state[name] = given.get(name);
  }
  clearTimeout(address.pendingWrite);
  address.state = state;
  draw();
}

// go changes the view in a step that Back undoes.
function go(change) {
  const next = { ...address.state, ...change };
  if (hashOf(next) === hashOf(address.state)) return;
  writeAddress();
  address.state = next;
  draw();
  history.pushState(null, "", hashOf(next));
}

// adjust changes the view within the current step. The address follows after a pause,
// as browsers refuse to rewrite it at the rate at which a key repeats.
function adjust(change) {
  const pause = 150;
  address.state = { ...address.state, ...change };
  draw();
  clearTimeout(address.pendingWrite);
  address.pendingWrite = setTimeout(writeAddress, pause);
}

function writeAddress() {
  clearTimeout(address.pendingWrite);
  history.replaceState(null, "", hashOf(address.state));
}

// findingsLink leads to the findings that pass these filters and no others.
function findingsLink(filters, attributes, ...children) {
  const link = el("a", attributes, children);
  link.href = hashOf({ ...initialState, ...filters });
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // to a new tab or window
    event.preventDefault();
    go({ ...initialState, ...filters });
    focusList();
  };
  return link;
}
