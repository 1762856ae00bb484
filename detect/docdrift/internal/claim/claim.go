// Package claim is what the rules of doc-drift share: the page that makes claims,
// the rule that judges them, the fault that disproves one, and the search for what
// was meant.
package claim

import (
	"fmt"

	"audit/detect"
)

// Category is the way in which a claim is false.
type Category string

// The categories that rules can prove.
const (
	MissingSymbol  Category = "missing-symbol"
	SignatureDrift Category = "signature-drift"
	DefaultDrift   Category = "default-drift"
	StaleExample   Category = "stale-example"
	BrokenLink     Category = "broken-link"
	Undocumented   Category = "undocumented"
)

// Fault is one false claim with its proof. All of its strings are plain text.
type Fault struct {
	Page     *Page `cbor:"-"`
	Line     int
	EndLine  int // of a claim that spans lines
	Category Category
	// Subject is the claim in a few words that survive reformatting, such as
	// "Client.Dial" or a link's target. The finding's id rests on it.
	Subject string
	Summary string // one line with no line numbers: "Client has no method Dial"
	Proof   []Proof

	// Severity is set only to lower the rule's.
	Severity detect.Severity
	// Doubtful says that the proof rests on a reading of the repository that may have a gap.
	// The fault is then low, unless the claim held before a change, which shows that the reading is right.
	Doubtful bool

	// Old is the false text, if it is not the claim's whole Text, and New its likely
	// replacement, if there is one. Sure says that the one can be put for the other
	// unseen: for a rename that the change shows, or a [Typo].
	Old, New string
	Sure     bool
	Renamed  bool   // the change shows that New took the place of Old
	Proposal string // needed only if "Write New." would not do
}

// Proof is one piece of evidence, which reads "path:line says".
type Proof struct {
	Path string // empty for a fact that stands nowhere
	Line int    // zero for a whole file or folder
	Says string // "declares func (c *Client) DialContext(ctx context.Context) error"
}

func (p Proof) String() string {
	switch {
	case p.Path == "":
		return p.Says
	case p.Line == 0:
		return p.Path + " " + p.Says
	}
	return fmt.Sprintf("%s %s", detect.Location{Path: p.Path, StartLine: p.Line}, p.Says)
}
