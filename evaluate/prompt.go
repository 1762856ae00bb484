package evaluate

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/internal/inert"
	"audit/internal/llm"
	"audit/internal/secret"
	"audit/ledger"
)

//go:embed prompts
var promptFiles embed.FS

// maxEvidenceBytes bounds a seed's cost even where the context is vast.
const maxEvidenceBytes = 48 << 10

// prompt is the instructions for one family's seeds.
type prompt struct {
	text    string
	version string
	// categories are those that the text lists, each with whether it can be actionable.
	categories []string
	actionable map[string]bool
	several    bool // the text asks for further faults
}

// promptFor returns nil for a family that has no prompt, whose seeds only rules judge.
func promptFor(family string) *prompt {
	common, _ := promptFiles.ReadFile("prompts/common.md")
	own, err := promptFiles.ReadFile("prompts/" + family + ".md")
	if err != nil {
		return nil
	}
	p := &prompt{text: string(common) + "\n" + string(own), actionable: map[string]bool{}}
	p.several = strings.Contains(p.text, `"more"`)
	p.version = detect.Digest(p.text)[:8]
	for line := range strings.Lines(string(own)) {
		if item, ok := strings.CutPrefix(line, "- `"); ok {
			category, rest, _ := strings.Cut(item, "`")
			p.categories = append(p.categories, category)
			p.actionable[category] = !strings.HasPrefix(rest, " (not actionable)")
		}
	}
	return p
}

// schema lists every field as required, which is all that strict modes take.
// The rationale comes first so that the verdict can follow from it.
func (p *prompt) schema() json.RawMessage {
	type field struct{ name, schema string }
	object := func(fields ...field) string {
		var names, properties []string
		for _, f := range fields {
			names, properties = append(names, strconv.Quote(f.name)), append(properties, strconv.Quote(f.name)+":"+f.schema)
		}
		const format = `{"type":"object","additionalProperties":false,"required":[%s],"properties":{%s}}`
		return fmt.Sprintf(format, strings.Join(names, ","), strings.Join(properties, ","))
	}
	listOf := func(item string) string { return `{"type":"array","items":` + item + `}` }
	const text, boolean = `{"type":"string"}`, `{"type":"boolean"}`
	categories, _ := json.Marshal(p.categories)
	category := field{"category", `{"type":"string","enum":` + string(categories) + `}`}
	fault := []field{
		{"severity", `{"type":"string","enum":["low","medium","high"]}`}, {"summary", text}, {"proposal", text},
		{"quotes", listOf(object(field{"path", text}, field{"text", text}))},
	}
	fields := append([]field{{"rationale", text}, {"needsMore", boolean}, category, {"actionable", boolean}}, fault...)
	if p.several {
		fields = append(fields, field{"more", listOf(object(append([]field{category}, fault...)...))})
	}
	return json.RawMessage(object(fields...))
}

// opening builds the first request for a seed, and reports whether its evidence had to be cut.
func (j *Judge) opening(p *prompt, f *ledger.Finding, brief detect.Brief) (req llm.Request, cut bool) {
	exhibits := slices.DeleteFunc(slices.Clone(brief.Exhibits), func(e detect.Exhibit) bool { return secret.IsFile(e.At.Path) })
	share := fairShare(exhibits, min(maxEvidenceBytes, j.Window*7/4)) // half the window
	var parts []string
	if f.JudgedBy == "rules" {
		parts = append(parts, inert.Data("what rules measured", f.Summary))
	}
	for _, e := range exhibits {
		about := e.Label
		if e.At.Path != "" {
			about += " in " + e.At.Path
		}
		if len(e.Text) > share {
			e.Text, about, cut = strings.ToValidUTF8(e.Text[:share], ""), about+", cut short", true
		}
		parts = append(parts, inert.Data(about, e.Text))
	}
	return llm.Request{Schema: p.schema(), OneOff: true, Messages: []llm.Message{
		{Role: llm.System, Text: p.text},
		{Role: llm.User, Text: secret.Redact(strings.Join(parts, "\n"), j.Key)},
	}}, cut
}

// fairShare returns the length to which the longest exhibits must be cut for all to fit in room.
func fairShare(exhibits []detect.Exhibit, room int) int {
	bySize := slices.SortedFunc(slices.Values(exhibits), func(a, b detect.Exhibit) int { return cmp.Compare(len(a.Text), len(b.Text)) })
	for i, e := range bySize {
		if share := room / (len(bySize) - i); len(e.Text) > share {
			return share
		}
		room -= len(e.Text)
	}
	return maxEvidenceBytes
}
