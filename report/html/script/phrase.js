// Numbers, places and languages in English.

const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const where = (at) => `${at.path}:${at.startLine}${at.endLine > at.startLine ? `-${at.endLine}` : ""}`;

// languageName gives "Chinese (zh-CN)", or the tag alone if it is no language's, as "cn" is not.
function languageName(tag) {
  const [language] = tag.split(/[-_]/);
  if (!/^[a-z]{2,3}$/i.test(language)) return tag;
  const name = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" }).of(language);
  return name ? `${name} (${tag})` : tag;
}

// shortNames maps each path to the shortest end of it that no other of them has.
function shortNames(paths) {
  const ends = (path) => path.split("/").map((_, i, parts) => parts.slice(-1 - i).join("/"));
  const uses = new Map();
  for (const end of [...new Set(paths)].flatMap(ends)) uses.set(end, (uses.get(end) ?? 0) + 1);
  return new Map(paths.map((path) => [path, ends(path).find((end) => uses.get(end) === 1) ?? path]));
}
