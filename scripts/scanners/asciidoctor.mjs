// Prints, as one line of JSON for each file, what Asciidoctor finds in it. Includes stay unread.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const loaded = createRequire(`${process.cwd()}/`)("@asciidoctor/core");
const asciidoctor = loaded();
asciidoctor.LoggerManager.setLogger(asciidoctor.NullLogger.create());

const entities = { lt: "<", gt: ">", amp: "&", quot: '"' };
const plain = (html) =>
  html.replace(/<[^>]*>/g, "").replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(code)).replace(/&(\w+);/g, (all, name) => entities[name] ?? all);
const matches = (html, pattern) => [...html.matchAll(pattern)].map((match) => plain(match[1]));

for (const name of process.argv.slice(2)) {
  const source = readFileSync(name, "utf8").replace(/^include::.*\]\r?$/gm, "");
  const doc = asciidoctor.load(source, { attributes: { showtitle: "", "toc!": "", "sectnums!": "", "sectanchors!": "", "sectlinks!": "" } });
  const blocks = (...contexts) => contexts.flatMap((context) => doc.findBy({ context }));
  const html = doc.convert().replace(/<pre[^]*?<\/pre>/g, "");
  const rows = blocks("table").flatMap((table) => [...table.getHeadRows(), ...table.getBodyRows(), ...table.getFootRows()]);
  console.log(JSON.stringify({
    titles: blocks("section", "floating_title").map((block) => plain(block.getTitle())),
    examples: blocks("listing", "literal").map((block) => block.getSource().replace(/ *(\/\/|#|--|;;)? *(<(\d+|\.|!--\d+--)> *)+$/gm, "")),
    "table rows": rows.map((row) => plain(row[0].getText())),
    "code spans": matches(html, /<code>([^]*?)<\/code>/g),
  }));
}
