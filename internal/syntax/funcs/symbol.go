package funcs

import (
	"math"
	"strings"

	"audit/internal/syntax/lex"
)

// symbol is what a token means to a [reader]. Unlike a [lex.Code] it is a small
// constant, fit for a switch. A mark of one character is that character.
type symbol uint8

const (
	symEnd     symbol = iota // of the file
	symLineEnd               // stands before the first token of a line, where that ends a statement
	symName
	symNumber
	symString
	symUnknown
)

const (
	symOperator symbol = iota + 128 // a binary one that means nothing else
	symUpdate                       // += and its like
	symStep                         // ++ and --
	symAnd
	symOr
	symUnequal
	symAtLeast
	symPower
	symDefine
	symChannel
	symReturns
	symArrow
	symEllipsis
	symMaybe // ?.

	symNull
	symValue  // a reserved word that stands for some other value
	symPrefix // a reserved word that is a unary operator
	symAlone  // a reserved word that is a whole statement

	symAs
	symAssert
	symAsync
	symCase
	symCatch
	symChan
	symClass
	symConst
	symDefault
	symDefer
	symDo
	symElif
	symElse
	symEnum
	symExport
	symExtends
	symFinally
	symFor
	symFrom
	symFunction
	symIf
	symImport
	symIn
	symInterface
	symJump
	symLambda
	symListing // a Python statement that only lists names
	symMap
	symNew
	symNot
	symPackage
	symRange
	symReturn
	symStruct
	symSwitch
	symThrow
	symTry
	symType
	symVar
	symWhile
	symWith
	symYield
)

// spellings serve all languages, since the lexer reserves only the words of the one at hand.
var spellings = [...]string{
	symName:     "implements private protected public", // TypeScript reserves them only in strict code
	symOperator: "== === !== <= << &^ // ?? instanceof is",
	symUpdate:   "+= -= *= /= %= &= |= ^= <<= &^= **= //= @= ??= &&= ||=",
	symStep:     "++ --", symAnd: "&& and", symOr: "|| or", symUnequal: "!=", symAtLeast: ">=", symPower: "**",
	symDefine: ":=", symChannel: "<-", symReturns: "->", symArrow: "=>", symEllipsis: "...", symMaybe: "?.",

	symNull: "null None", symValue: "true false True False this super",
	symPrefix: "await typeof void delete", symAlone: "pass debugger fallthrough",

	symAs: "as", symAssert: "assert", symAsync: "async", symCase: "case", symCatch: "catch except", symChan: "chan",
	symClass: "class", symConst: "const", symDefault: "default", symDefer: "defer go", symDo: "do", symElif: "elif",
	symElse: "else", symEnum: "enum", symExport: "export", symExtends: "extends", symFinally: "finally", symFor: "for",
	symFrom: "from", symFunction: "function func def", symIf: "if", symImport: "import", symIn: "in",
	symInterface: "interface", symJump: "break continue goto", symLambda: "lambda", symListing: "del global nonlocal",
	symMap: "map", symNew: "new", symNot: "not", symPackage: "package", symRange: "range", symReturn: "return",
	symStruct: "struct", symSwitch: "switch select", symThrow: "throw raise", symTry: "try", symType: "type",
	symVar: "var let", symWhile: "while", symWith: "with", symYield: "yield",
}

// symbols is indexed by a token's code, or by its kind if it has none.
var symbols = func() *[math.MaxUint16 + 1]symbol {
	table := new([math.MaxUint16 + 1]symbol)
	for c := range symOperator {
		table[c] = symUnknown
		if c > ' ' {
			table[c] = c
		}
	}
	table[0], table[lex.Ident], table[lex.Number], table[lex.String] = symEnd, symName, symNumber, symString
	for sym, words := range spellings {
		for word := range strings.FieldsSeq(words) {
			table[lex.CodeOf(word)] = symbol(sym)
		}
	}
	return table
}()

func symbolOf(t *lex.Token) symbol { return symbols[max(t.Code, lex.Code(t.Kind))] }

// symbolSet is a set that takes one load to ask.
type symbolSet [math.MaxUint8 + 1]bool

func setOf(members ...symbol) *symbolSet {
	set := new(symbolSet)
	for _, sym := range members {
		set[sym] = true
	}
	return set
}

var noSymbols = setOf()
