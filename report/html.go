package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/inert"
)

//go:embed html
var htmlFiles embed.FS

// htmlData is all that the page shows. It gets it as JSON and puts it into text nodes, never into markup.
type htmlData struct {
	Scope          string `json:"scope"`
	Narrowed       string `json:"narrowed"`
	OnlyActionable bool   `json:"onlyActionable"`
	PlaceFlags     string `json:"placeFlags"` // for the commands that it suggests
	SinceFlag      string `json:"sinceFlag"`
	Totals         totals `json:"totals"`

	Families []htmlFamily  `json:"families"`
	Findings []htmlFinding `json:"findings"`
	Sources  sourceLines   `json:"sources"`

	Churn        map[string]int `json:"churn"`
	Trend        []Point        `json:"trend"`
	Now          *Point         `json:"now"` // this run, unless it is narrowed
	Translations []translation  `json:"translations"`

	Coverage []string     `json:"coverage"`
	Warnings []string     `json:"warnings"`
	Skipped  []index.Skip `json:"skipped"`
}

type htmlFamily struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Files   int    `json:"files"`
}

// translation is a row of doc-sync's overview.
type translation struct {
	Page   string `json:"page"`
	Locale string `json:"locale"`
	State  string `json:"state"`
	Share  string `json:"share"` // of its sections that are in step; empty if a file is missing
	Path   string `json:"path"`
}

func writeHTML(w io.Writer, r *Report) error {
	page, err := template.ParseFS(htmlFiles, "html/page.html")
	if err != nil {
		return err
	}
	style, err := joinFiles("html/style/*.css")
	if err != nil {
		return err
	}
	script, err := joinFiles("html/script/*.js", "html/main.js")
	if err != nil {
		return err
	}
	script = `"use strict";` + script
	hash := sha256.Sum256([]byte(script))
	return page.Execute(w, struct {
		Title, Summary string
		Data           htmlData
		Style          template.CSS
		Script         template.JS
		ScriptHash     string
	}{
		inert.Line(filepath.Base(r.Index.Root())), r.htmlSummary(), r.htmlData(),
		template.CSS(style), template.JS(script), base64.StdEncoding.EncodeToString(hash[:]),
	})
}

// joinFiles makes one text of the page's files, as a page that loads nothing cannot import them.
func joinFiles(patterns ...string) (string, error) {
	var joined strings.Builder
	for _, pattern := range patterns {
		names, err := fs.Glob(htmlFiles, pattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			text, err := htmlFiles.ReadFile(name)
			if err != nil {
				return "", err
			}
			joined.Write(text)
		}
	}
	return joined.String(), nil
}

func (r *Report) htmlSummary() string {
	if len(r.Families) == 0 {
		return "Nothing to examine."
	}
	return r.totals().String()
}

func (r *Report) htmlData() htmlData {
	data := htmlData{
		Scope: r.Scope, Narrowed: r.Narrowed, OnlyActionable: r.OnlyActionable,
		PlaceFlags: r.Flags.Place, SinceFlag: r.Flags.Since,
		Totals: r.totals(), Families: []htmlFamily{}, Findings: []htmlFinding{},
		Churn: map[string]int{}, Trend: listed(r.History.Trend), Translations: listed(r.translations()),
		Coverage: listed(r.coverage(listedPages)), Warnings: listed(r.Warnings), Skipped: listed(r.Skipped),
	}
	// Beside the ledger's counts, those of a narrowed run would look like progress.
	if r.Scope == "" && r.Narrowed == "" && len(r.Families) > 0 && r.History.Today != "" {
		data.Now = &Point{r.History.Today, data.Totals.Actionable, data.Totals.Accepted}
	}
	if r.Model != nil {
		data.Coverage = append(data.Coverage, r.modelSummary())
	}
	if r.Fixing {
		data.Coverage = append(data.Coverage, r.fixSummary())
	}
	for _, f := range r.Families {
		data.Families = append(data.Families, htmlFamily{f.Name, f.Summary, f.Files})
	}

	quoted := newQuoter(r.Index)
	pending, rest := r.split()
	for _, f := range slices.Concat(pending, withoutAccurate(rest)) {
		data.Findings = append(data.Findings, r.htmlFinding(&f, quoted))
		if name := f.Locations[0].Path; f.Family == "complexity" {
			data.Churn[name] = r.History.Churn[name]
		}
	}
	data.Sources = quoted.lines
	return data
}

func (r *Report) translations() []translation {
	var all []translation
	for _, family := range r.Families {
		for _, table := range family.Tables {
			if slices.Equal(table.Header, []string{"Page", "Locale", "State", "Sections in step", "Translation"}) {
				for _, row := range table.Rows {
					all = append(all, translation{row[0], row[1], row[2], row[3], row[4]})
				}
			}
		}
	}
	return all
}
