// What differs between two pieces of code, whatever their layout.

// differences compares lists of lines. For each side it returns, by the index of a line, the pairs of
// offsets that differ. A line beside which only the other side has something gets an empty list.
function differences(a, b) {
  const sides = [a, b].map((lines) => lines.map(tokensOf));
  const found = [new Map(), new Map()];
  let from = [0, 0];
  for (const anchor of [...equalLines(sides), [a.length, b.length]]) {
    const between = sides.map((lines, side) => lines.slice(from[side], anchor[side]).flat());
    const shared = commonSubsequence(...between.map((tokens) => tokens.map((token) => token.text)));
    const isEqual = between.every((tokens) => tokens.length === shared.length);
    for (const side of isEqual ? [] : [0, 1]) {
      found[side].set(from[side], []);
      const kept = new Set(shared.map((pair) => pair[side]));
      for (const [i, token] of between[side].entries()) {
        if (!kept.has(i)) addRange(found[side], token, !kept.has(i - 1));
      }
    }
    from = anchor.map((line) => line + 1);
  }
  return found;
}

function tokensOf(text, line) {
  return [...text.matchAll(/[\p{L}\p{N}_]+|\S/gu)].map((match) => ({ text: match[0], line, start: match.index }));
}

// addRange lengthens the line's last range if the token follows on from it.
function addRange(ranges, { text, line, start }, followsOn) {
  if (!ranges.has(line)) ranges.set(line, []);
  const last = ranges.get(line).at(-1);
  if (last && followsOn) last[1] = start + text.length;
  else ranges.get(line).push([start, start + text.length]);
}

// equalLines pairs the lines that both sides have. One without a word, such as a closing brace, could pair with any.
function equalLines(sides) {
  const worded = sides.map((lines) => lines.filter((tokens) => tokens.some((token) => /[\p{L}\p{N}]/u.test(token.text))));
  const texts = worded.map((lines) => lines.map((tokens) => tokens.map((token) => token.text).join(" ")));
  return commonSubsequence(...texts).map((pair) => pair.map((i, side) => worded[side][i][0].line));
}

// commonSubsequence returns the pairs of indices of a longest one. It is Hirschberg's
// algorithm, which needs no table of the size of both lists multiplied.
function commonSubsequence(left, right) {
  const codes = new Map([...left, ...right].map((text, i) => [text, i]));
  const [a, b] = [left, right].map((list) => Int32Array.from(list, (text) => codes.get(text)));
  const pairs = [];
  const solve = (i, iEnd, j, jEnd) => {
    while (i < iEnd && j < jEnd && a[i] === b[j]) pairs.push([i++, j++]);
    if (i === iEnd || j === jEnd) return;
    if (iEnd - i === 1) {
      const offset = b.subarray(j, jEnd).lastIndexOf(a[i]);
      if (offset >= 0) pairs.push([i, j + offset]);
      return;
    }
    const middle = (i + iEnd) >> 1;
    const before = subsequenceLengths(a.subarray(i, middle), b.subarray(j, jEnd));
    const after = subsequenceLengths(a.slice(middle, iEnd).reverse(), b.slice(j, jEnd).reverse()).reverse();
    const cut = before.reduce((best, length, k) => (length + after[k] > before[best] + after[best] ? k : best), 0);
    solve(i, middle, j, j + cut);
    solve(middle, iEnd, j + cut, jEnd);
  };
  solve(0, a.length, 0, b.length);
  return pairs;
}

// subsequenceLengths returns, for each beginning of b, the length of what it has in common with a.
function subsequenceLengths(a, b) {
  const lengths = new Int32Array(b.length + 1);
  for (const item of a) {
    let diagonal = 0;
    for (let j = 1; j <= b.length; j++) {
      const above = lengths[j];
      lengths[j] = item === b[j - 1] ? diagonal + 1 : Math.max(above, lengths[j - 1]);
      diagonal = above;
    }
  }
  return lengths;
}
