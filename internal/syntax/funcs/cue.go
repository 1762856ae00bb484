package funcs

import (
	"math"
	"strings"
	"sync"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// cue is what a keyword or a mark may mean to the sieve.
type cue uint8

const (
	noCue cue = iota
	cueOpen
	cueClose
	cueComma
	cueAngle // may open a list whose commas end no expression
	cueIf
	cueElse
	cueLoop
	cueDo
	cueSwitch
	cueCase
	cueCatch
	cueJump
	cueLogic
	cueTernary
	// The rest open functions.
	cueClosure
	cueArrow    // C#: a closure or a case
	cueBars     // Rust: a logical or, or a closure with no parameters
	cueBareList // opens a closure whose parameters have no brackets
)

// cues is all that the sieve knows of one language.
type cues struct {
	of     [math.MaxUint16 + 1]cue // by [lex.Code]
	types  []string                // the words that declare something whose body holds only members
	goesOn map[string]bool         // the words that never start a statement
}

func newCues(types, goOn string, table map[cue]string) func() *cues {
	return sync.OnceValue(func() *cues {
		c := &cues{types: strings.Fields(types), goesOn: map[string]bool{}}
		for word := range strings.FieldsSeq("else catch finally " + goOn) {
			c.goesOn[word] = true
		}
		shared := map[cue]string{cueOpen: "( [ {", cueClose: ") ] }", cueComma: ",", cueAngle: "<", cueIf: "if", cueElse: "else"}
		for _, table := range []map[cue]string{shared, table} {
			for cue, words := range table {
				for word := range strings.FieldsSeq(words) {
					c.of[lex.CodeOf(word)] = cue
				}
			}
		}
		return c
	})
}

// cuesOf returns nil for a language that has a [reader], or is parsed whole. In Ruby, PHP and
// Kotlin no token is sure to end a block or a statement, and in C and C++ a macro
// can stand for anything.
func cuesOf(lang syntax.Language) *cues {
	if build := allCues()[lang]; build != nil {
		return build()
	}
	return nil
}

var allCues = sync.OnceValue(func() map[syntax.Language]func() *cues {
	likeC := func(more map[cue]string) map[cue]string {
		for cue, words := range map[cue]string{
			cueLoop: "for foreach while", cueDo: "do", cueSwitch: "switch", cueCase: "case", cueCatch: "catch",
			cueJump: "break continue goto", cueLogic: "&& ||", cueTernary: "?",
		} {
			more[cue] += " " + words
		}
		return more
	}
	return map[syntax.Language]func() *cues{
		syntax.Java: newCues("class interface", "instanceof", likeC(map[cue]string{cueClosure: "->"})),
		syntax.CSharp: newCues("class struct interface namespace",
			"as is and or when switch with from where select group orderby join let into",
			likeC(map[cue]string{cueArrow: "=>", cueClosure: "delegate"})),
		syntax.Rust: newCues("impl trait mod", "as in where", map[cue]string{
			cueLoop: "for while loop", cueSwitch: "match", cueCase: "=>", cueJump: "break continue",
			cueLogic: "&&", cueBars: "||", cueBareList: "|",
		}),
	}
})
