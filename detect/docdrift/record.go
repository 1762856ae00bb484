package docdrift

import (
	"maps"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/abstain"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/passover"
	"audit/detect/internal/source"
)

// record is what the rules made of each page of a tree, with what they read for it. It is immutable once kept.
type record struct {
	Settings string // a digest
	Sheets   index.Lazy[[]sheet]
	// Layers are the runs that judged some of the pages, the oldest first. That one judged all, and listed the sheets.
	Layers []layer

	// A session also has the tables that the rules built in the last of them.
	tables *tables
}

// layer is one run of the rules.
type layer struct {
	Reads   *index.Reads
	Results index.Lazy[results]
	Sheets  []int // those that no later run has judged
	// Cleared holds, by path, a later version of a file that was found to affect none of those.
	Cleared map[string]string
}

// results are the pages' claims, before any doubt that compares pages with each other.
type results struct {
	Pages   map[int]result // by sheet
	Reasons []*detect.Reason
}

// result is what came of one page.
type result struct {
	Claims   []ruled
	Warnings []string      `cbor:",omitempty"`
	Asked    []claim.Query `cbor:",omitempty"`
	// Doubtful holds the words of the claims that did not hold, for which rules may have sought a near name.
	Doubtful string `cbor:",omitempty"`
}

// ruled is a [claim.Judged] without its pointers into a run.
type ruled struct {
	_       struct{} `cbor:",toarray"`
	Claim   claim.Claim
	Outcome detect.Outcome
	Rule    int // a position among all rules
	Reason  int // a position among the Reasons
	Fault   *claim.Fault
	About   claim.Proof
	Guess   string
}

// cites reports whether a place that the ruling names passes the test.
func (c *ruled) cites(test func(claim.Proof) bool) bool {
	return test(c.About) || c.Fault != nil && slices.ContainsFunc(c.Fault.Proof, test)
}

// resultsOf records some pages that have just been judged.
func (m *manual) resultsOf(judged []int) results {
	r := results{Pages: make(map[int]result, len(judged))}
	for _, i := range judged {
		page := result{Claims: make([]ruled, len(m.claims[i])), Doubtful: doubtfulWords(m.pages[i], m.claims[i])}
		page.Asked, page.Warnings = m.pages[i].Notes()
		for k, j := range m.claims[i] {
			if !slices.Contains(r.Reasons, j.Reason) {
				r.Reasons = append(r.Reasons, j.Reason)
			}
			page.Claims[k] = ruled{
				Claim: j.Claim, Outcome: j.Outcome, Rule: slices.Index(m.rules, j.Rule), Reason: slices.Index(r.Reasons, j.Reason),
				About: j.About, Guess: j.Guess,
			}
			if j.Fault != nil {
				page.Claims[k].Fault = new(*j.Fault)
				page.Claims[k].Fault.Page = nil
			}
		}
		r.Pages[i] = page
	}
	return r
}

func doubtfulWords(page *claim.Page, claims []claim.Judged) string {
	words := map[string]bool{}
	add := func(text string) {
		for word := range source.Split(text) {
			words[word] = true
		}
	}
	for i := range claims {
		if j := &claims[i]; j.Outcome != detect.Holds {
			add(j.Text)
			add(j.FalseText())
		}
	}
	for _, text := range page.Dropped() {
		add(text)
	}
	return strings.Join(slices.Sorted(maps.Keys(words)), " ")
}

// restore gives some pages their recorded claims, with lines that have followed the edits.
func (m *manual) restore(r *results, sheets []int, edits map[string]*index.Edit) {
	move := func(name string, line int) int {
		if e := edits[name]; e != nil && line > 0 {
			return e.Nearest(line)
		}
		return line
	}
	reasons := make([]*detect.Reason, len(r.Reasons))
	for n, reason := range r.Reasons {
		reasons[n] = m.original(reason)
	}
	for _, i := range sheets {
		page, kept := m.pages[i], r.Pages[i]
		m.warnings = append(m.warnings, kept.Warnings...)
		m.claims[i] = make([]claim.Judged, len(kept.Claims))
		for k, c := range kept.Claims {
			j := &m.claims[i][k]
			j.Claim, j.Page, j.Rule = c.Claim, page, m.rules[c.Rule]
			j.Ruling = claim.Ruling{Outcome: c.Outcome, Reason: reasons[c.Reason], About: c.About, Guess: c.Guess}
			j.Line, j.About.Line = move(page.Path, j.Line), move(j.About.Path, j.About.Line)
			if c.Fault == nil {
				continue
			}
			f := *c.Fault
			f.Page, f.Line, f.EndLine, f.Proof = page, move(page.Path, f.Line), move(page.Path, f.EndLine), slices.Clone(f.Proof)
			for n, proof := range f.Proof {
				f.Proof[n].Line = move(proof.Path, proof.Line)
			}
			j.Fault = &f
		}
	}
}

// original returns the reason of which one from the cache is a copy, as reasons are compared by address.
func (m *manual) original(reason *detect.Reason) *detect.Reason {
	if reason == nil {
		return nil
	}
	if m.reasons == nil {
		m.reasons = map[detect.Reason]*detect.Reason{}
		known := slices.Concat(abstain.Reasons(), passover.Reasons())
		for _, rule := range m.rules {
			known = append(known, rule.Abstains...)
		}
		for _, original := range known {
			m.reasons[*original] = original
		}
	}
	if m.reasons[*reason] == nil {
		m.reasons[*reason] = reason
	}
	return m.reasons[*reason]
}
