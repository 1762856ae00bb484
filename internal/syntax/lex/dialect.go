package lex

import (
	"slices"
	"strings"
	"sync"

	"audit/internal/syntax"
)

// rules is all that sets a language's tokens apart.
type rules struct {
	keywords string
	marks    string // of more than one character, beyond commonMarks
	letters  string // punctuation that is part of a name
	specials string // characters at which own is tried
	// own reads what only this language has. It returns zero if there is none at i.
	own func(s *scanner, i int) int
	// followers are the characters after a word at which prefixed is tried, as for r"raw".
	followers string
	prefixed  func(s *scanner, start, end int) int

	hashComments, noSlashComments, nestedComments bool
	preprocessor, jsx                             bool
	bareDot                                       bool // "1." is a number
}

const (
	commonMarks = "== != <= >= && || += -= *= /= %= &= |= ^= << <<= "
	cMarks      = "++ -- -> :: ... "

	scriptKeywords = `async await break case catch class const continue debugger default delete do else enum export extends
		false finally for function if import in instanceof let new null return super switch this throw true try typeof
		var void while yield `
	cKeywords = `auto break case char const continue default do double else enum extern false float for goto if inline int
		long register return short signed sizeof static struct switch true typedef union unsigned void volatile while `
)

func scriptRules(keywords string, jsx bool) rules {
	return rules{
		keywords: scriptKeywords + keywords, marks: "++ -- === !== => ... ?. ?? ??= &&= ||= ** **=",
		letters: "$#", specials: "`{}<", own: (*scanner).script, jsx: jsx, bareDot: true,
	}
}

func cRules(keywords string) rules {
	return rules{
		keywords: cKeywords + keywords, marks: cMarks + "<=>", letters: "$", specials: "#",
		followers: `"'`, prefixed: (*scanner).cPrefixed, preprocessor: true, bareDot: true,
	}
}

func rulesOf(lang syntax.Language) rules {
	switch lang {
	case syntax.Go:
		return rules{
			keywords: `break case chan const continue default defer else fallthrough for func go goto if import interface map
				package range return select struct switch type var`,
			marks: "++ -- := <- ... &^ &^=", specials: "`", own: (*scanner).golang, bareDot: true,
		}
	case syntax.JavaScript:
		return scriptRules("", true)
	case syntax.TypeScript, syntax.TSX:
		return scriptRules("implements interface private protected public", lang == syntax.TSX)
	case syntax.Python:
		return rules{
			keywords: `False None True and as assert async await break class continue def del elif else except finally for from
				global if import in is lambda nonlocal not or pass raise return try while with yield`,
			marks: "** **= // //= -> := ... @=", own: (*scanner).python, followers: `"'`, prefixed: (*scanner).pythonPrefixed,
			hashComments: true, noSlashComments: true, bareDot: true,
		}
	case syntax.Rust:
		return rules{
			keywords: `as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod
				move mut pub ref return self Self static struct super trait true type unsafe use where while`,
			marks: "-> => :: .. ..= ...", own: (*scanner).rust, followers: `"'#`, prefixed: (*scanner).rustPrefixed,
			nestedComments: true,
		}
	case syntax.Java:
		return rules{
			keywords: `abstract assert boolean break byte case catch char class continue default do double else enum extends false
				final finally float for if implements import instanceof int interface long native new null package private
				protected public return short static super switch synchronized this throw throws transient true try void
				volatile while`,
			marks: cMarks, letters: "$", own: (*scanner).java, bareDot: true,
		}
	case syntax.C:
		return cRules("")
	case syntax.CPP:
		return cRules(`bool catch class co_await co_return co_yield constexpr decltype delete explicit friend mutable namespace
			new noexcept nullptr operator private protected public template this throw try typename using virtual`)
	case syntax.CSharp:
		return rules{
			keywords: `abstract as async await base bool break byte case catch char checked class const continue decimal default
				delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
				interface internal is lock long namespace new null object operator out override params private protected public
				readonly ref return sbyte sealed short sizeof static string struct switch this throw true try typeof uint ulong
				unchecked unsafe ushort using virtual void volatile while`,
			marks: cMarks + "=> ?. ?? ??= ..", specials: "#$@", own: (*scanner).csharp, preprocessor: true,
		}
	case syntax.Ruby:
		return rules{
			keywords: `alias and begin break case class def do else elsif end ensure false for if in module next nil not or redo
				rescue retry return self super then true undef unless until when while yield`,
			marks: "** **= === =~ !~ <=> => -> :: .. ... &. &&= ||=", specials: "`%<=?:$@", own: (*scanner).ruby,
			followers: "?!:", prefixed: (*scanner).rubySuffixed, hashComments: true, noSlashComments: true,
		}
	case syntax.PHP:
		return rules{
			keywords: `abstract and as break case catch class clone const continue default do echo else elseif endfor endforeach
				endif endswitch endwhile extends false final finally fn for foreach function global goto if implements include
				include_once instanceof interface match namespace new null or private protected public require require_once
				return static switch throw trait true try use while xor yield`,
			marks: cMarks + "=== !== <=> <> => ?-> ?? ??= .= ** **= #[", letters: "$", specials: "`<?", own: (*scanner).php,
			hashComments: true,
		}
	default:
		return rules{
			keywords: `as break catch class continue do else false finally for fun if import in interface is null object package
				return super this throw true try typealias val var when while`,
			marks: "++ -- -> :: === !== ?. ?: !! .. ..<", specials: "`", own: (*scanner).kotlin, nestedComments: true,
		}
	}
}

// class says how a token that starts with some byte is read.
type class uint8

const (
	single class = iota // a mark that starts no longer one
	space
	newline
	letter
	digit
	operator
	special
)

type entry struct {
	text string
	code Code
}

// dialect is a language's rules as look-up tables.
type dialect struct {
	rules
	class     [256]class
	inWord    [256]bool
	follower  [256]bool
	joins     [256]bool    // the second characters of marks
	operators [256][]entry // by first character, longest first
	inProse   [256]bool    // most of any string, and never a delimiter

	words []entry
	slots [wordSlots]uint8 // an open hash table of positions in words, counted from 1
}

// wordSlots leaves the table so empty that most names are dismissed at the first look.
const wordSlots = 2048

func slotOf(word []byte) uint {
	return (uint(word[0])*397 + uint(word[len(word)-1])*13 + uint(len(word))) % wordSlots
}

var dialects = func() (all [syntax.Markdown]func() *dialect) {
	for lang := range all {
		all[lang] = sync.OnceValue(func() *dialect { return compile(rulesOf(syntax.Language(lang))) })
	}
	return all
}()

func compile(r rules) *dialect {
	d := &dialect{rules: r}
	marks := strings.Fields(commonMarks + r.marks)
	slices.SortStableFunc(marks, func(a, b string) int { return len(b) - len(a) })
	for _, mark := range marks {
		d.operators[mark[0]] = append(d.operators[mark[0]], entry{mark, CodeOf(mark)})
		d.joins[mark[1]] = true
	}
	for word := range strings.FieldsSeq(r.keywords) {
		slot := slotOf([]byte(word))
		for d.slots[slot] != 0 {
			slot = (slot + 1) % wordSlots
		}
		d.words = append(d.words, entry{word, CodeOf(word)})
		d.slots[slot] = uint8(len(d.words))
	}
	for i := range d.class {
		d.class[i] = d.classOf(byte(i))
		d.inWord[i] = d.class[i] == letter || d.class[i] == digit
		d.inProse[i] = d.class[i] == letter && i != '$' || i == ' '
		d.follower[i] = strings.IndexByte(r.followers, byte(i)) >= 0
	}
	return d
}

func (d *dialect) classOf(c byte) class {
	switch {
	case c == '\n':
		return newline
	case c <= ' ':
		return space
	case isLetter(c) || strings.IndexByte(d.letters, c) >= 0:
		return letter
	case isDigit(c):
		return digit
	case strings.IndexByte(`"'/\.`+d.specials, c) >= 0 || c == '#' && d.hashComments:
		return special
	case len(d.operators[c]) > 0:
		return operator
	}
	return single
}

func (d *dialect) keyword(word []byte) Code {
	for slot := slotOf(word); d.slots[slot] != 0; slot = (slot + 1) % wordSlots {
		if e := &d.words[d.slots[slot]-1]; e.text == string(word) {
			return e.code
		}
	}
	return 0
}
