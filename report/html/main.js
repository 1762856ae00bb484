// The files of script/ come before this one, in no set order, and only declare. This one starts the page.

const report = JSON.parse(byId("data").textContent);

function draw() {
  const { view } = address.state;
  for (const tab of byId("tabs").children) {
    tab.setAttribute("aria-pressed", tab.value === view);
    byId(tab.value).hidden = tab.value !== view;
  }
  const views = { findings: drawFindings, charts: drawCharts, translations: drawTranslations, checked: drawChecked };
  views[view]();
}

function drawFindings() {
  drawFilters();
  drawList();
  drawDetail();
}

function drawCharts() {
  drawHotspots();
  drawTrend();
}

function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

for (const tab of byId("tabs").children) {
  tab.onclick = () => go({ view: tab.value });
  tab.hidden = tab.value === "translations" && !report.translations.length;
}
byId("theme").onclick = switchTheme;
byId("list").onscroll = drawRows;
onkeydown = pressKey;
onresize = () => (address.state.view === "charts" ? drawCharts() : drawRows());
onpopstate = followAddress;

drawNotices();
setUpFilters();
followAddress();
if (address.state.id) revealDetail();
