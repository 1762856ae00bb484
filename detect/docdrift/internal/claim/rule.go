package claim

import (
	"audit/detect"
)

// Claim is one thing that a page says. A rule's own kind of claim embeds it.
type Claim struct {
	Line, Column int    // of Text; with a column of 0, Text is searched for on the line
	Text         string // the name, target or value, as it stands on the line
}

func (c Claim) claim() Claim { return c }

// kind is any type that embeds [Claim].
type kind interface{ claim() Claim }

// Ruling is what a rule makes of one claim.
type Ruling struct {
	Outcome detect.Outcome
	Reason  *detect.Reason // if it abstained
	Fault   *Fault         // if it is false, or was until a doubt arose
	About   Proof          // the declaration or target that the claim is about, if it was found

	// Guess names the guess that the ruling rests on, such as the owner that a table was
	// taken to describe or the site that was taken to serve a link. When many rulings of one
	// rule share a guess and most are false, the guess was wrong, and they are withdrawn.
	// It is empty where nothing was guessed. It reads after "took them for".
	Guess string
}

// Holds rules that the claim is true of what stands at a place; the line may be 0.
func Holds(path string, line int) Ruling {
	return Ruling{Outcome: detect.Holds, About: Proof{Path: path, Line: line}}
}

// False rules that the claim is contradicted.
func False(f Fault) Ruling { return Ruling{Outcome: detect.False, Fault: &f} }

// Abstain declines to judge the claim. The rule lists the reason in its Abstains.
func Abstain(reason *detect.Reason) Ruling { return Ruling{Outcome: detect.Abstained, Reason: reason} }

// NotOne is the ruling for what turns out, once resolved, to be no claim of the
// rule's kind, as when another rule answers for it. It is neither counted nor shown.
func NotOne() Ruling { return Ruling{} }

// Guessing returns the ruling, resting on the guess.
func (r Ruling) Guessing(guess string) Ruling {
	r.Guess = guess
	return r
}

// Judged is a claim with its ruling.
type Judged struct {
	Claim
	Ruling
	Page *Page
	Rule *Rule
	// Broken says that the claim is false, and held before the change.
	Broken bool
}

// FalseText returns the part of the claim that is at fault.
func (j *Judged) FalseText() string {
	if j.Fault != nil && j.Fault.Old != "" {
		return j.Fault.Old
	}
	return j.Text
}

// Rule judges the claims of one kind.
type Rule struct {
	detect.Rule
	run func(*Page) []Judged
}

// NewRule makes a rule from two steps: read takes the claims off a page, and judge
// rules on one. Rules that share a kind of claim read it once, through [Once].
//
// A rule need not ask whether a passage speaks of the past or is wrong on purpose.
// Package abstain asks that of every false claim.
func NewRule[C kind](about detect.Rule, read func(*Page) []C, judge func(*Page, C) Ruling) *Rule {
	rule := &Rule{Rule: about}
	rule.run = func(page *Page) []Judged {
		var judged []Judged
		for _, c := range read(page) {
			if ruling := judge(page, c); ruling.Outcome != "" {
				judged = append(judged, Judged{Claim: c.claim(), Ruling: ruling, Page: page, Rule: rule})
			} else {
				page.dropped = append(page.dropped, c.claim().Text)
			}
		}
		return judged
	}
	return rule
}

// Run returns each of the page's claims of the rule's kind, with its ruling.
func (r *Rule) Run(page *Page) []Judged { return r.run(page) }
