// Package detect is the vocabulary of an audit. A [Family] reads the index and
// returns seeds. A [Seed] is a candidate with its evidence, and judging it gives
// a [Verdict].
package detect

import (
	"context"

	"audit/detect/index"
	"audit/docmap"
)

// Family is one kind of rot and the way to find it.
type Family struct {
	Name    string
	Summary string // one sentence, for help and for SARIF
	Options []Option
	Rules   []Rule

	// Detect reads only its input: it opens no file, prints nothing and calls no
	// model. Its seeds must not depend on scheduling or on the state of the cache.
	Detect func(context.Context, *Input) (Result, error)
}

// Option is a key in the family's section of the settings file. It takes one of
// Choices, of which the first is the default, or else a positive number.
type Option struct {
	Name    string
	Doc     string
	Default int
	Choices []string

	AllowsZero bool // the number may also be 0
}

// Input is all that a family may look at.
type Input struct {
	Index  *index.Index
	DocMap *docmap.Map
	Change *Change // nil unless two trees are being compared

	// Draft allows a guess at what the latest edits affect, for an editor that will ask again soon.
	Draft bool
	// ForModel says that a model will judge the seeds, so that those which only it can judge count too.
	ForModel bool

	// Numbers and Choices hold the options that the user has set.
	Numbers map[string]int
	Choices map[string]string
	// Overrides returns the numbers that the user has set for one file. It may be nil.
	Overrides func(name string) map[string]int
}

// Number returns the value of a numeric option.
func (in *Input) Number(o Option) int {
	if n, ok := in.Numbers[o.Name]; ok {
		return n
	}
	return o.Default
}

// NumberAt returns the value of a numeric option for one file, and whether the user set it.
func (in *Input) NumberAt(o Option, name string) (n int, set bool) {
	if in.Overrides != nil {
		if n, ok := in.Overrides(name)[o.Name]; ok {
			return n, true
		}
	}
	_, set = in.Numbers[o.Name]
	return in.Number(o), set
}

// Choice returns the value of an option that has choices.
func (in *Input) Choice(o Option) string {
	if c, ok := in.Choices[o.Name]; ok {
		return c
	}
	return o.Choices[0]
}

// Change tells a family that it runs twice, on the tree before a change and
// then on the tree after it, and that only the difference will be reported. The
// family may leave out any seed that is sure to be the same in both runs.
type Change struct {
	Paths []string        // added, edited or deleted; sorted
	Trees [2]*index.Index // before and after, for telling what the paths can affect

	// Before and Seeds are the first run's index and seeds. They are set in the
	// second run, which adds the seeds that only a change can have.
	Before *index.Index
	Seeds  []Seed
}

// Result is what one family found.
type Result struct {
	Seeds []Seed
	// Examined lists the files that were really looked at. A ledger entry is
	// resolved only if each of its files is listed here or is gone.
	Examined []string
	Warnings []string
	Tables   []Table

	// Claims are what the documents were found to say, each with its outcome.
	Claims []Claim
	// PassedOver are the pages of which no claim was judged.
	PassedOver []PassedOver
}

// Table is an overview for the longer reports, such as a translation's grades.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}
