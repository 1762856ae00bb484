// The blocks that a function's proposal names. A model's proposal has them only in its words, so they are read from there.

const lineList = /(\blines? \d+(?:[-–]\d+)?(?:(?:,? and |, )\d+(?:[-–]\d+)?)*)/;
const lineRange = /(\d+(?:[-–]\d+)?)/;

// proposalParts splits a proposal into text, and the ranges that lie within the function.
function proposalParts(f) {
  const [at] = f.locations;
  const asRange = (text) => {
    const [first, last = first] = text.split(/[-–]/).map(Number);
    return at.startLine <= first && first <= last && last <= at.endLine ? { text, first, last } : { text };
  };
  // Splitting by a group puts what matched at the odd places.
  const splitList = (list) => list.split(lineRange).map((text, i) => (i % 2 ? asRange(text) : { text }));
  return f.proposal.split(lineList).flatMap((text, i) => (i % 2 ? splitList(text) : { text }));
}

function namedLines(f) {
  return new Set(proposalParts(f).flatMap(({ first, last }) => (first ? span(first, last) : [])));
}

function withLineLinks(f) {
  const show = (line) => byId("detail").querySelector(`[data-line="${line}"]`)?.scrollIntoView();
  const link = ({ text, first }) => el("button", { class: "link", onclick: () => show(first) }, text);
  return proposalParts(f).map((part) => (part.first ? link(part) : part.text));
}
