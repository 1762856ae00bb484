package product

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
)

// Absence is a name that its owner lacks.
type Absence struct {
	Owner, Noun, Name string
	Known             []string                      // the names that the owner has
	Cite              func(name string) claim.Proof // where it has one of them
}

// Fault describes the absence, with the likeliest of the known names.
func (a Absence) Fault() claim.Fault {
	fault := claim.Fault{
		Category: claim.MissingSymbol, Old: a.Name,
		Subject: a.Owner + " " + a.Name, Summary: a.Owner + " has no " + a.Noun + " " + a.Name,
	}
	if meant, likeness := claim.Nearest(a.Name, a.Known); likeness != claim.Unlike {
		fault.New, fault.Sure, fault.Proof = meant, likeness == claim.Typo, []claim.Proof{a.Cite(meant)}
		return fault
	}
	if len(a.Known) == 0 {
		return fault
	}
	const shown = 8
	listed := strings.Join(a.Known[:min(len(a.Known), shown)], ", ")
	if len(a.Known) > shown {
		listed += " and more"
	}
	fault.Proof = []claim.Proof{a.Cite(a.Known[0]), {Says: "the " + a.Noun + "s are " + listed}}
	fault.Proposal = "Name one that exists, or remove the passage."
	return fault
}

// Likely makes a fault low, as its proof leaves some doubt. There is none if the change
// under review is what took the name out of the code.
func Likely(page *claim.Page, fault claim.Fault) claim.Fault {
	name := strings.TrimLeft(fault.Old, "-")
	removed := page.Change != nil && source.Of(page.Change.Before).InCode(name) && !source.Of(page.Index).InCode(name)
	if !removed {
		fault.Severity = detect.Low
	}
	return fault
}

// minMisspelt is the length below which one edit turns too many names into others.
const minMisspelt = 5

// Misspelt returns the known name of which this one is a [claim.Typo].
func Misspelt(name string, known []string) (string, bool) {
	folded := Fold(name)
	// The names may be all of a repository's, and few are of nearly the same length.
	near := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		difference := len(Fold(other)) - len(folded)
		return difference < -1 || difference > 1
	})
	meant, likeness := claim.Nearest(name, near)
	return meant, likeness == claim.Typo && (len(folded) >= minMisspelt || Fold(meant) == folded)
}

// NearlyAll reports whether a list that has so many of an owner's names, and lacks so many,
// was meant to have them all. A short list is a selection, whatever its share.
func NearlyAll(listed, lacking int) bool {
	const (
		minListed     = 6
		listedPerLack = 6
		maxLacking    = 3
	)
	return listed >= minListed && lacking <= maxLacking && listed >= listedPerLack*lacking
}

// Omission is the fault of a list that lacks a name. Added says that the change brings the name.
func Omission(owner, noun, name string, declared claim.Proof, added bool) claim.Fault {
	fault := claim.Fault{
		Category: claim.Undocumented, Subject: owner + " " + name, Proof: []claim.Proof{declared},
		Summary:  "The list of the " + noun + "s of " + owner + " lacks " + name,
		Proposal: "Add " + name + " to the list.",
	}
	if added {
		fault.Summary += ", which this change adds"
	}
	return fault
}
