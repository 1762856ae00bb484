// Package ledger remembers findings and what was decided about them.
//
// The file is meant to be committed, so it holds nothing that changes by itself:
// no line numbers, totals or last-seen times.
package ledger

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"audit/detect"
)

// Status is where a finding stands.
type Status string

// The statuses.
const (
	Open       Status = "open"
	Accepted   Status = "accepted"   // by a person, while it is no worse than it was then
	Suppressed Status = "suppressed" // not actionable
	Resolved   Status = "resolved"
)

// Finding is a seed with its verdict and status: the one thing that reports render.
type Finding struct {
	ID     string `json:"id"`
	Family string `json:"family"`
	detect.Verdict
	Status    Status            `json:"status"`
	Reason    string            `json:"reason,omitempty"` // why it is or once was accepted, or is ignored
	JudgedBy  string            `json:"judgedBy"`         // "rules" or "model"; empty if it was not judged
	Locations []detect.Location `json:"locations"`
	Metrics   map[string]int    `json:"metrics"`
	Was       map[string]int    `json:"was,omitempty"` // the earlier metrics, if it got worse

	Seed   *detect.Seed `json:"-"`
	Ruling *Ruling      `json:"-"`
	known  *Ruling      // what the ledger held when the finding was identified

	splitFrom *Entry // the accepted entry of version 1 that took this finding in with its neighbours
	regressed bool   // it is back after its resolution was committed
	trend     string // what a comparison has added to the summary
}

// Pending reports whether the finding is open and actionable.
func (f *Finding) Pending() bool { return f.Actionable && f.Status == Open }

// Entry is a finding as the file stores it.
type Entry struct {
	ID         string          `json:"id"`
	Status     Status          `json:"status"`
	Reason     string          `json:"reason,omitempty"`
	ResolvedOn string          `json:"resolvedOn,omitempty"` // a date, from which ledgerGcDays counts
	Category   string          `json:"category"`
	Rule       string          `json:"rule,omitempty"`
	Severity   detect.Severity `json:"severity"`
	Summary    string          `json:"summary"`
	Places     []Place         `json:"places"`
	Score      int             `json:"score,omitempty"`

	Metrics   map[string]int `json:"metrics,omitempty"`
	Tolerance map[string]int `json:"tolerance,omitempty"`
	// Accepted is what was accepted, where the entry has since changed or is not
	// accepted now. The decision applies again to a finding that is no worse.
	Accepted *State `json:"accepted,omitempty"`
	// Regressions counts how often it came back after its resolution was committed.
	Regressions int `json:"regressions,omitempty"`

	// Key is the digest of the seed's key, where that differs from the one in the id.
	Key    string        `json:"key,omitempty"`
	Marks  []string      `json:"marks,omitempty"`
	Parts  []string      `json:"parts,omitempty"`
	Sketch detect.Sketch `json:"sketch,omitempty"`
	Ruling *Ruling       `json:"model,omitempty"`
}

// Place is a location without its lines.
type Place struct {
	Path   string `json:"path"`
	Symbol string `json:"symbol,omitempty"`
}

// Ruling is a model's verdict, beside the hash of the content that it saw.
type Ruling struct {
	Hash       string          `json:"hash"`
	Model      string          `json:"name"`
	Prompt     string          `json:"prompt"` // the prompt's version
	Category   string          `json:"category"`
	Actionable bool            `json:"actionable"`
	Severity   detect.Severity `json:"severity"`
	Summary    string          `json:"summary"`
	Rationale  string          `json:"rationale,omitempty"`
	Proposal   string          `json:"proposal,omitempty"`
	Quotes     []Quote         `json:"quotes,omitempty"`
	// Overruled is set when a person reopens what the model dismissed.
	Overruled bool `json:"overruled,omitempty"`
}

func (r *Ruling) equal(other *Ruling) bool { return reflect.DeepEqual(r, other) }

// Quote is repository text that a model gave as evidence.
type Quote struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Family returns the name of the family that found e.
func (e *Entry) Family() string {
	family, _, _ := strings.Cut(e.ID, ":")
	return family
}

// KeyDigest returns the [detect.Digest] of the key that e's seed last had.
func (e *Entry) KeyDigest() string {
	if e.Key != "" {
		return e.Key
	}
	_, key, _ := strings.Cut(e.ID, ":")
	return key
}

// Ledger is the content of a ledger file. Its zero value is empty and ready to use.
type Ledger struct {
	entries map[string]Entry
	shard   Shard // of the run that wrote it, which is how Merge knows whose word counts
}

// Entries returns the entries, sorted by id.
func (l *Ledger) Entries() []Entry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
}

func (l *Ledger) put(e Entry) {
	if l.entries == nil {
		l.entries = map[string]Entry{}
	}
	l.entries[e.ID] = e
}

// Remove drops an entry.
func (l *Ledger) Remove(id string) { delete(l.entries, id) }

// HasPrefix reports whether prefix abbreviates id, with or without its family.
func HasPrefix(id, prefix string) bool {
	prefix = strings.ToLower(prefix)
	_, digest, _ := strings.Cut(id, ":")
	return prefix != "" && (strings.HasPrefix(id, prefix) || strings.HasPrefix(digest, prefix))
}

// Find returns the one entry whose id has the prefix.
func (l *Ledger) Find(prefix string) (Entry, error) {
	if e, ok := l.entries[prefix]; ok {
		return e, nil
	}
	var ids []string
	for id := range l.entries {
		if HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
	}
	id, err := Unique(prefix, ids)
	return l.entries[id], err
}

// Unique returns the only one of the ids that a prefix matched, or says what is wrong.
func Unique(prefix string, ids []string) (string, error) {
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("no finding has the id %q; `audit` and `audit ledger list` show the ids", prefix)
	case 1:
		return ids[0], nil
	}
	slices.Sort(ids)
	return "", fmt.Errorf("%q is ambiguous: it starts %d ids, such as %s and %s; give more of the id", prefix, len(ids), ids[0], ids[1])
}

// Accept records a person's decision to live with a finding as it is now.
func (l *Ledger) Accept(prefix, reason string) (Entry, error) {
	e, err := l.Find(prefix)
	if err != nil {
		return e, err
	}
	if e.Status != Open && e.Status != Accepted {
		return e, fmt.Errorf("%s is %s, so there is nothing to accept", e.ID, e.Status)
	}
	e.Status, e.Reason, e.Accepted = Accepted, reason, nil
	l.put(e)
	return e, nil
}

// Reopen takes back an acceptance, or overrules a model's dismissal.
func (l *Ledger) Reopen(prefix string) (Entry, error) {
	e, err := l.Find(prefix)
	if err != nil {
		return e, err
	}
	if e.Status == Resolved && !e.decided() {
		return e, fmt.Errorf("%s is resolved; it reopens by itself if it returns", e.ID)
	}
	if e.Ruling != nil && !e.Ruling.Actionable {
		overruled := *e.Ruling
		overruled.Overruled = true
		e.Ruling = &overruled
	}
	e.Reason, e.Accepted = "", nil
	if e.Status != Resolved {
		e.Status = Open
	}
	l.put(e)
	return e, nil
}
