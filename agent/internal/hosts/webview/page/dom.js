export const byId = (id) => document.getElementById(id);

// element is the only way in which text gets into the page: as text nodes.
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export function adopt(parent, children) {
  for (const child of children) parent.append(child);
  return parent;
}

export function show(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}
