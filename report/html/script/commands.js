// The commands that act on a finding, ready to copy.

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const runFlags = () => report.placeFlags + report.sinceFlag;

function commands(f) {
  const explain = command(`audit explain ${f.id}${runFlags()}`);
  const fold = (title, ...children) => el("details", { class: "commands" }, el("summary", {}, title), children, explain);
  if (f.status === "open") return fold("Fine as it is? Accept it", acceptCommand(f));
  if (f.status === "accepted") {
    return fold("Take the acceptance back", command(`audit ledger reopen ${f.id}${report.placeFlags}`));
  }
  return fold("See it in a terminal");
}

function acceptCommand(f) {
  const text = (reason) => `audit ledger accept ${f.id}${runFlags()} --reason ${shellWord(reason)}`;
  const line = command(text(""));
  const oninput = (event) => fill(line.firstChild, text(event.target.value));
  const reason = el("input", { name: "reason", placeholder: "For whoever reads the ledger next", oninput });
  return [el("label", {}, "Reason ", reason), line];
}

function command(text) {
  const code = el("code", {}, text);
  const button = el("button", { "aria-live": "polite", onblur: () => fill(button, "Copy") }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      fill(button, "Copied");
    } catch {
      fill(button, "Selected: copy it"); // a page that is served over plain HTTP has no clipboard
    }
  };
  return el("div", { class: "command" }, code, button);
}
