// Package checked is what the two judges of examples hand to the rules: that of Go,
// which has go/types, and that of the other languages.
package checked

import "audit/detect/docdrift/internal/claim"

// Kind says which rule answers for a use.
type Kind uint8

// The kinds.
const (
	Import Kind = iota
	Member
	Option
	Arguments
	MissingArgument
	Value
	Override
	Quote
	Misspelling
	Guessed
)

// Use is a claim that an example makes, with its ruling.
type Use struct {
	claim.Claim
	Kind   Kind
	Ruling claim.Ruling
}
