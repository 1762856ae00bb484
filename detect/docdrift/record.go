package docdrift

import (
	"slices"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
)

// record is what the rules made of each page of one tree, with all that they read for it. It is immutable once kept.
//
// Rules share lazy tables, so a read cannot be charged to the page that happened to make it. Each counts for all pages.
type record struct {
	Reads    *index.Reads
	Settings string // a digest
	Rulings  index.Lazy[rulings]

	// A session also has the pages as they were read, with the tables that rules have built.
	tables *tables
}

// rulings are the claims of all pages, before any doubt that compares pages with each other.
type rulings struct {
	Pages    map[string][]ruled // see [sheetOf]
	Reasons  []*detect.Reason
	Warnings []string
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

// sheetOf tells a page that is all of its file from one that is a part of it.
func sheetOf(page *claim.Page) string {
	if page.Content != nil {
		return page.Path + "\x00"
	}
	return page.Path
}

func rulingsOf(repo *claim.Repository, all []*claim.Rule, judged [][]claim.Judged) rulings {
	r := rulings{Pages: make(map[string][]ruled, len(judged)), Warnings: warningsOf(repo)}
	for i, claims := range judged {
		sheet := make([]ruled, len(claims))
		for k, j := range claims {
			if !slices.Contains(r.Reasons, j.Reason) {
				r.Reasons = append(r.Reasons, j.Reason)
			}
			sheet[k] = ruled{
				Claim: j.Claim, Outcome: j.Outcome, Rule: slices.Index(all, j.Rule), Reason: slices.Index(r.Reasons, j.Reason),
				About: j.About, Guess: j.Guess,
			}
			if j.Fault != nil {
				sheet[k].Fault = new(*j.Fault)
				sheet[k].Fault.Page = nil
			}
		}
		r.Pages[sheetOf(repo.Pages()[i])] = sheet
	}
	return r
}

// restore returns the claims of each of the repository's pages, with lines that have followed the edits.
func (r *rulings) restore(repo *claim.Repository, all []*claim.Rule, edits map[string]*index.Edit) [][]claim.Judged {
	move := func(name string, line int) int {
		if e := edits[name]; e != nil && line > 0 {
			return e.Nearest(line)
		}
		return line
	}
	for _, warning := range r.Warnings {
		repo.Warn(warning)
	}
	judged := make([][]claim.Judged, len(repo.Pages()))
	for i, page := range repo.Pages() {
		sheet := r.Pages[sheetOf(page)]
		judged[i] = make([]claim.Judged, len(sheet))
		for k, c := range sheet {
			j := &judged[i][k]
			j.Claim, j.Page, j.Rule = c.Claim, page, all[c.Rule]
			j.Ruling = claim.Ruling{Outcome: c.Outcome, Reason: r.Reasons[c.Reason], About: c.About, Guess: c.Guess}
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
	return judged
}
