// Open and accepted findings over time.

const dayLength = 24 * 60 * 60 * 1000;

function drawTrend() {
  // A rebase can leave the dates of commits out of order.
  const points = [...report.trend, report.now].filter(Boolean).sort((a, b) => a.date.localeCompare(b.date));
  if (!report.trend.length) {
    fill(byId("trend"), note("Commit .audit/ledger.json, and its history is drawn here."));
    return;
  }
  const row = (p) => [p === report.now ? `${p.date} (this run)` : p.date, number(p.open), number(p.accepted)];
  fill(byId("trend"),
    note("The findings in each committed ledger.", isNarrowed() && " This run is narrowed, so it is not among them."),
    points[0].date !== points.at(-1).date && [
      el("p", { class: "key" }, el("span", { class: "high" }, "━━ open"), el("span", { class: "low" }, "╍╍ accepted")),
      trendChart(points, byId("trend").clientWidth),
    ],
    table(["Date", "Open", "Accepted"], points.toReversed().map(row)));
}

// trendChart is drawn at its size on the screen, so that its text is not scaled.
function trendChart(points, width) {
  const [left, right, top, bottom, height] = [48, width - 8, 10, 190, 216];
  const day = (p) => Date.parse(p.date) / dayLength;
  const [firstDay, days] = [day(points[0]), day(points.at(-1)) - day(points[0])];
  const most = Math.max(1, ...points.flatMap((p) => [p.open, p.accepted]));
  const x = (when) => left + ((right - left) * (when - firstDay)) / days;
  const y = (n) => bottom - ((bottom - top) * n) / most;

  // A ledger holds until the next, so the line goes in steps.
  const series = (name, tone) => svg("g", { class: `${tone} ${name}` },
    svg("path", { d: points.map((p, i) => (i ? `H${x(day(p))}V${y(p[name])}` : `M${left} ${y(p[name])}`)).join("") }),
    points.map((p) => svg("circle", { cx: x(day(p)), cy: y(p[name]), r: 3 })));
  const level = (n) => [
    svg("path", { class: "axis", d: `M${left} ${y(n)}H${right}` }),
    svg("text", { x: left - 8, y: y(n) + 4, "text-anchor": "end" }, number(n)),
  ];
  const roomForDate = 150;
  const gaps = Math.max(1, Math.min(days, Math.floor((right - left) / roomForDate)));
  const tick = (i) => {
    const when = firstDay + Math.round((days * i) / gaps);
    const anchor = { 0: "start", [gaps]: "end" }[i] ?? "middle";
    return [
      svg("path", { class: "axis", d: `M${x(when)} ${top}V${bottom + 5}` }),
      svg("text", { x: x(when), y: height - 6, "text-anchor": anchor }, new Date(when * dayLength).toISOString().split("T")[0]),
    ];
  };
  return svg("svg", { width, height, role: "img", "aria-label": "Findings over time; the table below has the numbers" },
    [...new Set([0, Math.round(most / 2), most])].map(level), span(0, gaps).map(tick),
    series("open", "high"), series("accepted", "low"));
}
