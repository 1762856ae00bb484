// Translations: the sides of a finding by name, and the table of pages by locale.

function sideName(side) {
  if (side.locale) return languageName(side.locale);
  return side.isTranslation ? "the translation" : "the original";
}

function translationCategory(f) {
  const [left, right] = f.sides.map(sideName);
  const names = { "left-only": `only in ${left}`, "right-only": `only in ${right}`, inconsistent: `${left} and ${right} differ` };
  return names[f.category] ?? f.category;
}

// absentSide stands in for the page that lacks the section, or that does not exist.
function absentSide(f) {
  const side = f.sides?.find(({ path }) => !f.locations.some((at) => at.path === path));
  return side && el("figure", {},
    el("figcaption", {}, el("b", {}, sideName(side)), breakable(side.path)),
    note(f.category === "missing-file" ? "This page does not exist." : "This page has no such section."));
}

function drawTranslations() {
  const byPath = Map.groupBy(report.findings.filter((f) => f.sides), (f) => f.sides.find((side) => side.isTranslation).path);
  const findingsOf = (t) => byPath.get(t.path) ?? [];
  const byLocale = Map.groupBy(report.translations, (t) => t.locale);
  const locales = [...byLocale.keys()].sort((a, b) => byLocale.get(b).length - byLocale.get(a).length);
  const heading = (locale) => {
    const all = byLocale.get(locale);
    const inStep = all.filter((t) => t.state === "in step").length;
    return [languageName(locale), el("small", {}, `${number(inStep)} of ${count(all.length, "page")} in step`)];
  };

  // The pages with the most to do come first.
  const open = (all) => all.flatMap(findingsOf).filter((f) => f.status === "open").length;
  const behind = (all) => all.filter((t) => t.state !== "in step").length;
  const pages = [...Map.groupBy(report.translations, (t) => t.page)];
  pages.sort(([, a], [, b]) => open(b) - open(a) || behind(b) - behind(a));
  const cell = (t) => translationCell(t, findingsOf(t));
  const cells = (all) => locales.map((locale) => all.filter((t) => t.locale === locale).map(cell));
  fill(byId("translations"),
    el("h2", {}, "Pages by locale"),
    note("Each cell gives the sections that are in step. Not every difference needs action."),
    table(["Page", ...locales.map(heading)], pages.map(([page, all]) => [breakable(page), ...cells(all)])));
}

function translationCell(t, findings) {
  if (t.state === "in step") return el("div", { class: "good" }, t.state, el("small", {}, t.share));
  const open = findings.filter((f) => f.status === "open").length;
  const text = open ? count(open, "open finding") : t.state;
  const link = findingsLink({ family: "doc-sync", file: t.path, status: "any" }, { class: open ? "medium" : "" }, text);
  return el("div", {}, findings.length > 0 ? link : text, el("small", {}, t.share));
}
