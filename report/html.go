package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"path/filepath"
	"slices"

	"audit/detect"
	"audit/internal/inert"
	"audit/ledger"
)

var (
	//go:embed html/page.html
	htmlPage string
	//go:embed html/style.css
	htmlStyle string
	//go:embed html/report.js
	htmlScript string
	//go:embed html/charts.js
	htmlCharts string
)

// Bounds that keep a page with tens of thousands of findings small.
const (
	detailedFindings = 1500 // the worst get long excerpts
	longExcerpt      = 80
	shortExcerpt     = 6
	maxPanes         = 4
)

// htmlFinding is a finding with the text that the page shows beside it.
type htmlFinding struct {
	ledger.Finding
	Panes []pane `json:"panes"`
}

// pane is an excerpt, of which the lines of the location are highlighted.
type pane struct {
	detect.Location
	First   int      `json:"first"`
	Lines   []string `json:"lines"`
	Related bool     `json:"related,omitempty"`
}

// The page gets its findings as JSON and puts them into text nodes, never into markup.
type htmlData struct {
	Title     string         `json:"title"`
	Summary   string         `json:"summary"`
	Families  []htmlFamily   `json:"families"`
	Findings  []htmlFinding  `json:"findings"`
	Churn     map[string]int `json:"churn"`
	Trend     []Point        `json:"trend"`
	Omissions []string       `json:"omissions"`
}

type htmlFamily struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Files   int    `json:"files"`
}

func writeHTML(w io.Writer, r *Report) error {
	totals := r.totals()
	data := htmlData{
		Title: filepath.Base(r.Index.Root()), Summary: totals.String(), Churn: map[string]int{}, Omissions: listed(r.omissions()),
		Families: []htmlFamily{}, Findings: []htmlFinding{}, Trend: listed(r.History.Trend),
	}
	if r.Scope != "" {
		data.Title += ": " + r.Scope
	} else {
		data.Trend = append(slices.Clone(data.Trend), Point{"this run", totals.Actionable, totals.Accepted})
	}
	for _, f := range r.Families {
		data.Families = append(data.Families, htmlFamily{f.Name, f.Summary, f.Files})
	}
	for i, f := range slices.Concat(r.split()) {
		f.Evidence = slices.Concat(f.Evidence, r.notes(&f))
		data.Findings = append(data.Findings, htmlFinding{f, r.panes(&f, i < detailedFindings)})
		data.Churn[f.Locations[0].Path] = r.History.Churn[f.Locations[0].Path]
	}

	page, err := template.New("page").Parse(htmlPage)
	if err != nil {
		return err
	}
	script := htmlCharts + htmlScript
	hash := sha256.Sum256([]byte(script))
	return page.Execute(w, struct {
		Data       htmlData
		Style      template.CSS
		Script     template.JS
		ScriptHash string
	}{data, template.CSS(htmlStyle), template.JS(script), base64.StdEncoding.EncodeToString(hash[:])})
}

func (r *Report) panes(f *ledger.Finding, detailed bool) []pane {
	limit, count := shortExcerpt, 2
	if detailed {
		limit, count = longExcerpt, maxPanes
	}
	panes := []pane{}
	for i, at := range slices.Concat(f.Locations, f.Related) {
		shown := at
		if detailed && at.EndLine-at.StartLine < 3 {
			shown.StartLine, shown.EndLine = max(1, at.StartLine-3), at.EndLine+3
		}
		lines := r.excerpt(shown, limit)
		for j, line := range lines {
			lines[j] = inert.Line(line)
		}
		if len(lines) > 0 {
			panes = append(panes, pane{at, shown.StartLine, lines, i >= len(f.Locations)})
		}
		if len(panes) == count {
			break
		}
	}
	return panes
}
