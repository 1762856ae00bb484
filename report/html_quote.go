package report

import (
	"audit/detect"
	"audit/detect/index"
)

// Bounds that keep a page with tens of thousands of findings small enough to share.
const (
	quotedBytes  = 8 << 20 // locations are quoted whole until the page holds this much source
	shortExcerpt = 6       // lines of each location after that
	longestLine  = 2000    // characters; a paragraph fits, and a minified file does not
	contextLines = 3       // around a location that is no longer than that
)

// sourceLines holds text by path and line number, so that findings share it.
type sourceLines map[string]map[int]string

// quotation is a location, and the lines that the page has for it. It has none if Last is below First.
type quotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"startLine"`
	EndLine   int    `json:"endLine"`
	Symbol    string `json:"symbol"`
	First     int    `json:"first"`
	Last      int    `json:"last"`
	IsCut     bool   `json:"isCut,omitempty"`
}

// quoter gathers the lines that a page shows. It is given the worst findings first.
type quoter struct {
	index *index.Index
	lines sourceLines
	size  int
}

func newQuoter(x *index.Index) *quoter { return &quoter{index: x, lines: sourceLines{}} }

func (q *quoter) quoteAll(places []detect.Location) []quotation {
	all := make([]quotation, len(places))
	for i, at := range places {
		all[i] = q.quote(at)
	}
	return all
}

func (q *quoter) quote(at detect.Location) quotation {
	end := max(at.StartLine, at.EndLine)
	quote := quotation{Path: at.Path, StartLine: at.StartLine, EndLine: end, Symbol: at.Symbol, First: max(1, at.StartLine)}
	file := q.index.File(at.Path)
	if file == nil {
		return quote
	}
	end = min(end, file.LineCount())
	switch {
	case q.size >= quotedBytes:
		quote.Last = min(end, quote.First+shortExcerpt-1)
		quote.IsCut = quote.Last < end
	case end-at.StartLine < contextLines:
		quote.First, quote.Last = max(1, at.StartLine-contextLines), min(end+contextLines, file.LineCount())
	default:
		quote.Last = end
	}

	if q.lines[at.Path] == nil {
		q.lines[at.Path] = map[int]string{}
	}
	for n := quote.First; n <= quote.Last; n++ {
		if _, known := q.lines[at.Path][n]; !known {
			line := clip(file.Lines(n, n), longestLine)
			q.lines[at.Path][n] = line
			q.size += len(line)
		}
	}
	return quote
}
