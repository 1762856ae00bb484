// Dividing a box among items by their size.

const sum = (items, size) => items.reduce((total, item) => total + size(item), 0);

// tile splits a box among items, largest first, in halves. It leans to wide tiles, as text is wide.
function tile(items, x, y, width, height) {
  const idealAspect = 1.8;
  if (items.length === 1) return [{ item: items[0], x, y, width, height }];
  const total = sum(items, (item) => item.size);
  let cut = 1;
  let first = items[0].size;
  while (cut < items.length - 1 && first + items[cut].size / 2 < total / 2) first += items[cut++].size;
  const share = first / total;
  const [head, tail] = [items.slice(0, cut), items.slice(cut)];
  return width >= idealAspect * height
    ? [...tile(head, x, y, width * share, height), ...tile(tail, x + width * share, y, width * (1 - share), height)]
    : [...tile(head, x, y, width, height * share), ...tile(tail, x, y + height * share, width, height * (1 - share))];
}

// drawTreemap draws as many of the largest items as can all be labelled in full, and returns how many.
function drawTreemap(box, items, makeTile) {
  const mostTiles = 40;
  const overflows = (node) => node.scrollWidth > node.clientWidth || node.scrollHeight > node.clientHeight;
  for (let n = Math.min(items.length, mostTiles); ; n--) {
    fill(box, tile(items.slice(0, n), 0, 0, box.clientWidth, box.clientHeight).map(({ item, x, y, width, height }) => {
      const node = makeTile(item);
      Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
      return node;
    }));
    if (n === 1 || ![...box.children].some(overflows)) return n;
  }
}
