// Package abstain asks, of each claim that a rule found false, whether the page meant it
// as a claim about today's code. Each doubt is written here once, for all rules.
package abstain

import (
	"slices"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/origin"
	"audit/internal/document"
)

// The reasons for which a false claim is withdrawn.
var (
	SaidGone       = &detect.Reason{Name: "said-gone", Doc: "The sentence or row says of this name that it is gone, absent or yet to come."}
	OtherTime      = &detect.Reason{Name: "other-time", Doc: "The section is about what was removed, or what is planned."}
	Migration      = &detect.Reason{Name: "migration", Doc: "The passage guides a migration, and does not mark this as the new way."}
	WrongOnPurpose = &detect.Reason{Name: "wrong-on-purpose", Doc: "The example is labelled as wrong or old, or goes on to show its error."}
	CopiedPage     = &detect.Reason{Name: "copied-page", Doc: "The page is a copy of another, on which the claim holds."}
	WrittenByTool  = &detect.Reason{Name: "generated-page", Doc: "A notice says that a tool writes the page, so that nobody would edit it."}
	Borrowed       = &detect.Reason{Name: "borrowed-code", Doc: "The comment came with code that was copied from another project, and speaks of that."}
	Misread        = &detect.Reason{Name: "misread", Doc: "So many claims fail on one guess of ours that the guess must be wrong."}
)

// Reasons lists the reasons of this package.
func Reasons() []*detect.Reason {
	return []*detect.Reason{SaidGone, OtherTime, Migration, WrongOnPurpose, CopiedPage, WrittenByTool, Gathered, Borrowed, Misread}
}

// InPassage withdraws the false claims of one page that their own passage excuses.
func InPassage(claims []claim.Judged) {
	for i := range claims {
		if j := &claims[i]; j.Outcome == detect.False {
			withdraw(j, doubt(j))
		}
	}
	inHeadings(claims)
}

// inHeadings withdraws a heading's name if the page says elsewhere that it is gone: the section tells what became of it.
func inHeadings(claims []claim.Judged) {
	gone := map[string]bool{}
	for i := range claims {
		if j := &claims[i]; j.Reason == SaidGone && j.Fault != nil {
			gone[j.Fault.Subject] = true
		}
	}
	for i := range claims {
		j := &claims[i]
		if j.Outcome != detect.False || !gone[j.Fault.Subject] {
			continue
		}
		if doc := j.Page.Document(); doc.Blocks[max(0, doc.At(j.Line))].Kind == document.Heading {
			withdraw(j, SaidGone)
		}
	}
}

// withdraw keeps the fault, by which the ledger knows the entry that must not be resolved.
func withdraw(j *claim.Judged, reason *detect.Reason) {
	if reason != nil {
		j.Outcome, j.Reason = detect.Abstained, reason
	}
}

func doubt(j *claim.Judged) *detect.Reason {
	if reason := doubtAuthor(j); reason != nil {
		return reason
	}
	doc := j.Page.Document()
	at := doc.At(j.Line)
	// A reader follows a link whatever the passage is about.
	if j.Fault.Category == claim.BrokenLink && isLinked(doc, j) || at < 0 {
		return nil
	}
	about := subjectOf(j.Page, j.Line)
	// Whatever a heading calls deprecated or planned, this name was real until the change.
	about.otherTime = about.otherTime && !wasTrueUntilRenamed(j)
	about.otherTime = about.otherTime || versionNote().MatchString(doc.Blocks[at].Label)
	switch {
	case about.olderGuide:
		return Migration
	case doc.Blocks[at].Kind == document.Code:
		return doubtExample(doc, at, j, about)
	}
	return doubtText(&doc.Blocks[at], j, about)
}

// doubtAuthor asks whether the project wrote the passage. A name that it has just renamed is stale whoever did.
func doubtAuthor(j *claim.Judged) *detect.Reason {
	x, isComment := j.Page.Index, j.Page.Content != nil
	switch {
	case j.Fault.Renamed:
		return nil
	case isComment && origin.IsBorrowed(x, j.Page.File, j.Line):
		return Borrowed
	case !isComment && !j.Page.Named && !x.Includes(x.Traits(j.Page.File)&index.Generated):
		return WrittenByTool
	case !isComment && !j.Page.Named && isGathered(j.Page):
		return Gathered
	}
	return nil
}

// isLinked tells a link, reference or include from a path that the text only names.
func isLinked(doc *document.Document, j *claim.Judged) bool {
	return slices.ContainsFunc(doc.Links, func(l document.Link) bool { return l.Line == j.Line }) ||
		slices.ContainsFunc(doc.References, func(r document.Reference) bool { return r.Line == j.Line }) ||
		slices.ContainsFunc(doc.Includes, func(i document.Include) bool { return i.Line == j.Line })
}

func doubtText(block *document.Block, j *claim.Judged, about subject) *detect.Reason {
	s := sentenceOf(block, j.Line, j.FalseText())
	switch {
	case s.namesReplacement():
		return nil
	case s.saysGone(), contrastBefore().MatchString(s.before) && !wasTrueUntilRenamed(j):
		return SaidGone
	case about.otherTime:
		return OtherTime
	case about.migration || about.tour:
		return Migration
	}
	return nil
}

func doubtExample(doc *document.Document, at int, j *claim.Judged, about subject) *detect.Reason {
	side := sideOf(doc, at, j.Line)
	isWrong := side == wrongSide || showsFailure(doc.Blocks[at:], j.FalseText())
	switch {
	case isWrong && !wasTrueUntilRenamed(j):
		return WrongOnPurpose
	case side == rightSide:
		return nil
	case about.otherTime:
		return OtherTime
	case about.migration: // it shows old code unless it says otherwise; a tour of what is new does not
		return Migration
	}
	return nil
}

// wasTrueUntilRenamed reports whether the page named something real before a change renamed it,
// and was left alone. Whatever the page calls wrong there, it is not the name.
func wasTrueUntilRenamed(j *claim.Judged) bool {
	return j.Fault.Renamed && !slices.Contains(j.Page.Change.Paths, j.Page.Path)
}
