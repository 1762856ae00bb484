// What the browser tool runs in a page. An element keeps its number for as long as the page lives.
(() => {
  const state = (window[Symbol.for("audit")] ??= { elements: [], numbers: new Map() });
  const interactive =
    "a[href], button, input, select, textarea, summary, [onclick], [contenteditable]:not([contenteditable=false]), [tabindex]:not([tabindex='-1']), " +
    "[role=button], [role=link], [role=checkbox], [role=radio], [role=switch], [role=tab], [role=menuitem], [role=option], [role=combobox]";
  const squeeze = (text, most) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, most);

  function number(el) {
    if (!state.numbers.has(el)) state.numbers.set(el, state.elements.push(el));
    return state.numbers.get(el);
  }

  function element(n) {
    const el = state.elements[n - 1];
    if (!el?.isConnected) throw `there is no element ${n} on this page; observe it again`;
    if (el.disabled) throw `element ${n} is disabled`;
    el.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return el;
  }

  function describe(el) {
    const tag = el.localName;
    const kind = el.getAttribute("role") || (tag === "a" ? "link" : tag === "input" ? `input ${el.type}` : tag);
    const field = ["input", "select", "textarea"].includes(tag);
    const label =
      el.ariaLabel || el.labels?.[0]?.innerText || (!field && el.innerText) || el.placeholder || el.title || el.querySelector("img")?.alt || el.name;
    const parts = [kind, JSON.stringify(squeeze(label, 120))];
    if (tag === "a") parts.push(squeeze(el.getAttribute("href"), 150));
    if (field) parts.push(...contents(el));
    if (tag === "select") parts.push(`options=${JSON.stringify([...el.options].slice(0, 30).map((o) => o.label))}`);
    if (el.disabled) parts.push("disabled");
    return `[${number(el)}] ${parts.join(" ")}`;
  }

  function contents(field) {
    if (field.type === "checkbox" || field.type === "radio") return [field.checked ? "checked" : "unchecked"];
    if (!field.value) return [];
    return [field.type === "password" ? "filled" : `value=${JSON.stringify(squeeze(field.value, 200))}`];
  }

  // edgeOf returns what separates an element's text from its neighbours'.
  function edgeOf(display) {
    if (display === "inline") return "";
    return display.startsWith("inline") || display === "table-cell" ? " " : "\n";
  }

  function children(el) {
    if (el.localName === "iframe") return el.contentDocument?.body ? [el.contentDocument.body] : [];
    if (el.localName === "slot") return el.assignedNodes({ flatten: true });
    return (el.shadowRoot ?? el).childNodes;
  }

  // read appends what a reader sees of a node, in order.
  function read(node, out) {
    if (node.nodeType === Node.TEXT_NODE) return out.push(node.data.replace(/\s+/g, " "));
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const { display, visibility } = getComputedStyle(node);
    if (display !== "contents" && (!node.checkVisibility() || visibility === "hidden")) return;
    if (node.matches(interactive)) {
      out.push(`\n${describe(node)}\n`);
      const container = !node.matches("select, textarea") && (node.querySelector(interactive) || node.innerText?.length > 120);
      if (!container) return;
    }
    const edge = edgeOf(display);
    out.push(node.localName === "br" ? "\n" : edge);
    for (const child of children(node)) read(child, out);
    out.push(edge);
  }

  return {
    about: () => ({ url: location.href, title: document.title, scroll: `${Math.round(scrollY)} of ${Math.max(0, document.documentElement.scrollHeight - innerHeight)}` }),

    observe() {
      const out = [];
      read(document.body ?? document.documentElement, out);
      return out.join("").replace(/\s*\n\s*/g, "\n").trim().toWellFormed();
    },

    // quiet resolves once the page has not changed for a moment, or has gone on changing for long.
    quiet: () =>
      new Promise((resolve) => {
        const done = () => (observer.disconnect(), resolve(true));
        let timer = setTimeout(done, 300);
        const observer = new MutationObserver(() => (clearTimeout(timer), (timer = setTimeout(done, 300))));
        observer.observe(document, { subtree: true, childList: true, characterData: true });
        setTimeout(done, 2000);
      }),

    point(n) {
      const el = element(n);
      const box = el.getClientRects()[0];
      if (!box) throw `element ${n} is not visible`;
      let [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const top = el.getRootNode().elementFromPoint(x, y);
      if (top && !el.contains(top) && !top.contains(el) && top.closest("label")?.control !== el) throw `element ${n} is covered by ${describe(top)}`;
      for (let frame = el.ownerDocument.defaultView.frameElement; frame; frame = frame.ownerDocument.defaultView.frameElement) {
        const outer = frame.getBoundingClientRect();
        [x, y] = [x + outer.x + frame.clientLeft, y + outer.y + frame.clientTop];
      }
      return [x, y];
    },

    // focus selects all of a field's text for "fill", and puts the caret at its end for "type".
    focus(n, action) {
      const el = element(n);
      if (action !== "press" && !el.matches(":read-write")) throw `element ${n} takes no text`;
      el.focus();
      if (action === "press") return false;
      const selection = el.ownerDocument.getSelection();
      if (el.select) el.select();
      else selection.selectAllChildren(el);
      if (action === "type") selection.modify("move", "forward", "documentboundary");
      return true;
    },

    select(n, wanted) {
      const el = element(n);
      if (el.localName !== "select") throw `element ${n} is not a select; click it`;
      const option = [...el.options].find((o) => o.value === wanted || o.label.toLowerCase() === wanted.toLowerCase());
      if (!option) throw `element ${n} has no option ${JSON.stringify(wanted)}`;
      option.selected = true;
      for (const type of ["input", "change"]) el.dispatchEvent(new Event(type, { bubbles: true }));
      return true;
    },

    scroll(n, where) {
      if (n) return Boolean(element(n));
      const by = { down: 0.9 * innerHeight, up: -0.9 * innerHeight, top: -1e8, bottom: 1e8 }[where || "down"];
      if (!by) throw "scroll takes an element, or as text: down, up, top or bottom";
      scrollBy({ top: by, behavior: "instant" });
      return true;
    },

    html(selector) {
      const found = [...document.querySelectorAll(selector || "html")];
      if (!found.length) throw `nothing matches ${selector}`;
      return found.map((el) => el.outerHTML).join("\n<br>").slice(0, 4e6).toWellFormed();
    },
  };
})()
