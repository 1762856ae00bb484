// Package sheet saves the agent's HTML reports, each as one file that loads and runs nothing.
package sheet

import (
	"bytes"
	_ "embed"
	"html/template"
	"time"

	"audit/agent/internal/core/chat"
)

//go:embed frame.html
var frame string

// Save fills in a template's body, writes the page to .audit/reports/KIND-TIME.html and returns that path.
func Save[T any](a *chat.Agent, kind, title, body string, data T) (string, error) {
	page := template.Must(template.New("frame").Parse(frame))
	template.Must(page.New("body").Parse(body))
	now := time.Now().UTC()
	var out bytes.Buffer
	err := page.Execute(&out, struct {
		Title, Time, Model string
		Data               T
	}{title, now.Format("2006-01-02 15:04:05 UTC"), a.Endpoint().Model, data})
	if err != nil {
		return "", err
	}
	return a.Workspace.SaveReport(kind+"-"+now.Format("20060102T150405.000Z")+".html", []byte(a.Redact(out.String())))
}
