package detect

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// Seed is a candidate finding.
type Seed struct {
	// Key says which finding this is, and the id is made from it. It holds no line
	// number and survives comments and reformatting. Seeds may share a key; the
	// ledger tells them apart.
	Key string
	// Marks are other identities, the most telling first, and at most a handful. When
	// a move or rename changes the key, the seed inherits the ledger entry with which
	// it shares a mark. So each rests on what the finding says, never on a name alone.
	Marks []string
	// Sketch, if set, tells how alike two findings are. It finds an entry after an edit
	// and a move together, and denies one to unlike content under the same key.
	Sketch Sketch
	// Parts, if set, are the separate faults that the finding gathers. An acceptance
	// covers only those that it saw, and a change answers for each that it adds.
	Parts []string
	// Quote is the name, target or value that a document's finding is about, as the page has it.
	Quote string

	// Score grows when the finding gets worse, which reopens an accepted one and
	// makes old debt count against a change.
	Score int
	// Tolerance, if set, decides that in place of Score: the finding is worse once
	// one of these metrics has grown by more than its number.
	Tolerance map[string]int

	Locations []Location // at least one; the first is where the finding is shown
	Metrics   map[string]int
	Review    Review
	Case      Case
}

// Review is the part that a model may play in judging a seed.
type Review uint8

const (
	// Debatable seeds are judged by rules, and a model can overturn the verdict.
	Debatable Review = iota
	// Proved seeds never go to a model.
	Proved
	// ModelOnly seeds have nothing against them that rules can see. They become
	// findings only through a model's verdict.
	ModelOnly
)

// Case is a family's own knowledge of a seed. Its methods run in the evaluator's
// pool, concurrently with those of other seeds, and only when they are needed.
type Case interface {
	// Judge applies the family's rules.
	Judge() Verdict
	// Brief gathers what a model needs. It is not called for a Proved seed.
	Brief() Brief
}

// Grader is a [Case] whose severity in a change depends on what the change did.
type Grader interface {
	// Grade is given the finding's earlier metrics, or nil if it is new. It returns
	// no severity if the change did nothing to the finding that is worth a word.
	Grade(was map[string]int) Severity
}

// Passage is a [Case] that is a stretch of a document. A model may find several faults
// in it, and each becomes a finding of its own, at the words that it quotes.
type Passage interface {
	// Wording is a [Digest] of the text. With it, the hash of the brief need cover only the code.
	Wording() string
}

// Brief is the material on which a model judges a seed.
type Brief struct {
	// Hash is a [Digest] of all that the verdict will rest on. It survives line
	// shifts and file moves, so that an unchanged seed is never paid for twice.
	Hash      string
	Exhibits  []Exhibit
	Suspicion int // 0 to 100; a limited budget goes to the highest first
	// Changed says that the change under review altered the code behind a [Passage].
	Changed bool
}

// Exhibit is one piece of repository text in a brief.
type Exhibit struct {
	Label string   // what this is, in our words: "section", "copy 2", "declaration"
	At    Location // zero for text that stands in no file, such as a doc-map note
	Text  string
}

// Location is a range of lines, counted from 1 and inclusive, in a file named
// by its workspace-relative path with forward slashes.
type Location struct {
	Path      string `json:"path"`
	StartLine int    `json:"startLine"`
	EndLine   int    `json:"endLine"`
	Symbol    string `json:"symbol"` // the enclosing function or heading

	// The columns count bytes of the decoded line from 1, and the end is exclusive.
	// They are 0 where only the lines are known.
	StartColumn int `json:"startColumn,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

// String returns "path:line".
func (l Location) String() string { return l.Path + ":" + strconv.Itoa(l.StartLine) }

// Compare orders locations by path and then by position.
func (l Location) Compare(m Location) int {
	return cmp.Or(strings.Compare(l.Path, m.Path), cmp.Compare(l.StartLine, m.StartLine), cmp.Compare(l.EndLine, m.EndLine))
}

// Digest returns a short, stable hash of its parts, in hexadecimal.
func Digest(parts ...string) string {
	joined := make([]byte, 0, 256) // most fit, and then stay on the stack
	for _, part := range parts {
		joined = append(append(joined, part...), 0)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:8])
}
