package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"audit/detect"
	"audit/ledger"
)

// htmlFinding is a finding with what the page needs to show it in its files.
type htmlFinding struct {
	ledger.Finding
	Locations []quotation `json:"locations"`
	Related   []quotation `json:"related"`
	Marks     []mark      `json:"marks"`
	Sides     []htmlSide  `json:"sides,omitempty"` // of a translation's finding: the left, then the right
	Fails     bool        `json:"fails"`
	Changes   int         `json:"changes"`
}

type htmlSide struct {
	Path          string `json:"path"`
	Locale        string `json:"locale"`
	IsTranslation bool   `json:"isTranslation"`
}

// mark is the words at fault on a line. The columns count UTF-16 units from 1, and the
// end is exclusive. They are 0 if only the line is known.
type mark struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

func (r *Report) htmlFinding(f *ledger.Finding, quoted *quoter) htmlFinding {
	shown := htmlFinding{
		Finding: *f, Locations: quoted.quoteAll(f.Locations), Related: quoted.quoteAll(f.Related),
		Marks: []mark{}, Fails: r.fails(f), Changes: r.Changes[f.ID],
	}
	for _, at := range slices.Concat(f.Locations, f.Related) {
		if start, end := r.columns(at); start > 0 {
			shown.Marks = append(shown.Marks, mark{at.Path, at.StartLine, start, end})
		}
	}
	if f.Seed == nil {
		return shown
	}
	if at := f.Locations[0]; at.StartColumn == 0 && f.Seed.Quote != "" {
		shown.Marks = append(shown.Marks, r.marksOf(at.Path, detect.Item{Line: at.StartLine, Text: f.Seed.Quote})...)
	}
	if pair, ok := f.Seed.Case.(detect.Parallel); ok {
		for _, side := range pair.Sides() {
			shown.Sides = append(shown.Sides, htmlSide{side.Path, side.Locale, side.IsTranslation})
			for _, item := range side.Differing {
				shown.Marks = append(shown.Marks, r.marksOf(side.Path, item)...)
			}
		}
	}
	return shown
}

// marksOf finds an item on its line. If markup stands within it there, the line as a whole is marked.
func (r *Report) marksOf(name string, item detect.Item) []mark {
	whole := []mark{{Path: name, Line: item.Line}}
	file := r.Index.File(name)
	spellings, err := regexp.Compile(withEscapes(item.Text))
	if file == nil || item.Text == "" || err != nil {
		return whole
	}
	line := clip(file.Lines(item.Line, item.Line), longestLine)
	var marks []mark
	for _, match := range spellings.FindAllStringIndex(line, -1) {
		if splitsWord(line, match[0]) || splitsWord(line, match[1]) {
			continue
		}
		start, end := r.columns(detect.Location{Path: name, StartLine: item.Line, StartColumn: match[0] + 1, EndColumn: match[1] + 1})
		marks = append(marks, mark{name, item.Line, start, end})
	}
	if len(marks) == 0 {
		return whole
	}
	return marks
}

// withEscapes returns a pattern for the text in which any sign may follow a backslash, as a bar does in a table's cell.
func withEscapes(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		if unicode.IsPunct(r) || unicode.IsSymbol(r) {
			pattern.WriteString(`\\?`)
		}
		pattern.WriteString(regexp.QuoteMeta(string(r)))
	}
	return pattern.String()
}

// splitsWord goes by ASCII alone, as Chinese and Japanese put no space around a name.
func splitsWord(line string, offset int) bool {
	inWord := func(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }
	return offset > 0 && offset < len(line) && inWord(line[offset-1]) && inWord(line[offset])
}
