package detect

// Verdict is the judgement of one seed. All of its strings are plain text,
// which each report format escapes in its own way.
type Verdict struct {
	Category   string   `json:"category"`
	Rule       string   `json:"rule"`       // the name of one of the family's rules
	Actionable bool     `json:"actionable"` // a maintainer would act on it
	Severity   Severity `json:"severity"`
	Summary    string   `json:"summary"` // one line with no line numbers, as the ledger stores it
	Rationale  string   `json:"rationale"`
	Proposal   string   `json:"proposal"`
	Evidence   []string `json:"evidence"`

	// Related are places that the evidence cites, such as the declaration that a
	// document contradicts.
	Related []Location `json:"related,omitempty"`
	// Fix is the mechanical remedy, where exactly one is sure to be right.
	Fix []Edit `json:"fix,omitempty"`
	// Graph draws the finding, such as the imports within a cluster.
	Graph []Edge `json:"graph,omitempty"`
}

// Severity is how much an actionable finding matters.
type Severity string

// The severities.
const (
	Low    Severity = "low"
	Medium Severity = "medium"
	High   Severity = "high"
)

// Rank orders severities from 1 for Low; it is 0 for any other string.
func (s Severity) Rank() int {
	switch s {
	case Low:
		return 1
	case Medium:
		return 2
	case High:
		return 3
	}
	return 0
}

// Edit replaces Old with New on one line. Column counts bytes of the decoded
// line from 1; when it is 0, Old must occur just once on the line.
type Edit struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
	Old    string `json:"old"`
	New    string `json:"new"`
}

// Edge is an arrow between two named nodes.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
}
