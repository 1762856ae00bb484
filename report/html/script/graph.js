// The imports within a cluster, in columns by each file's distance from the host.

function graph(edges) {
  const [characterWidth, padding, boxHeight, rowPitch, gap] = [7.3, 10, 28, 38, 60];
  const depth = new Map();
  for (const { from, to } of edges) {
    if (!depth.has(from)) depth.set(from, 0);
    if (!depth.has(to)) depth.set(to, depth.get(from) + 1);
  }
  const names = shortNames([...depth.keys()]);
  const columns = (text) => spell(text).replace(/[^ -~]/g, "..").length; // other scripts may be twice as wide
  const width = 2 * padding + characterWidth * Math.max(...[...names.values()].map(columns));
  const rows = [];
  const place = new Map();
  for (const [name, column] of depth) {
    rows[column] = (rows[column] ?? 0) + 1;
    place.set(name, { x: 1 + column * (width + gap), y: 1 + (rows[column] - 1) * rowPitch });
  }

  const arrow = ({ from, to }) => {
    const [x1, y1] = [place.get(from).x + width, place.get(from).y + boxHeight / 2];
    const [x2, y2] = [place.get(to).x, place.get(to).y + boxHeight / 2];
    const head = "l-6 -4m6 4l-6 4";
    return svg("path", { class: "edge", d: `M${x1} ${y1}C${x1 + gap / 2} ${y1} ${x2 - gap / 2} ${y2} ${x2} ${y2}${head}` });
  };
  const box = ([name, at]) => [
    svg("rect", { ...at, width, height: boxHeight, rx: 6 }),
    svg("text", { x: at.x + padding, y: at.y + 18 }, names.get(name)),
  ];
  const size = { width: rows.length * (width + gap) - gap + 2, height: Math.max(...rows) * rowPitch };
  return el("div", { class: "graph" },
    svg("svg", { ...size, role: "img", "aria-label": "Imports" }, edges.map(arrow), [...place].map(box)));
}
