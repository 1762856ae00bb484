package references

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/document/comment"
	"audit/internal/lang"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// strength is how a reference was ruled on, which decides the rule that answers for it.
type strength uint8

const (
	proved strength = iota // by the members of its owner
	likely                 // by a likeness to another name
)

// reference claims that a symbol exists. Two rules share it, so it comes with its ruling.
type reference struct {
	claim.Claim
	ruling   claim.Ruling
	strength strength
}

func ofStrength(s strength) func(*claim.Page, reference) claim.Ruling {
	return func(_ *claim.Page, r reference) claim.Ruling {
		if r.strength != s {
			return claim.NotOne()
		}
		return r.ruling
	}
}

// describedRole is the role of a reference that stands for the name in a directive's signature.
const describedRole = "described"

// isDirective reports whether the role is that of a directive, which needs the very owner that it names.
func isDirective(role string) bool {
	return role == describedRole || role == "members" || role == "module" || strings.HasPrefix(role, "auto") && role != "autoref"
}

func referencesOf(page *claim.Page) []reference {
	return claim.Once(page, func(page *claim.Page) (all []reference) {
		refs := slices.Clip(page.Document().References)
		for _, s := range page.Document().Signatures {
			refs = append(refs, signatureReference(s))
		}
		for _, ref := range refs {
			names := pathOf(ref.Target)
			if ref.Kind != document.ToSymbol || names == nil {
				continue
			}
			s := scopeAt(page, ref.Line, ref.Module, ref.Class)
			r := reference{Claim: claim.Claim{Line: ref.Line, Column: ref.Column, Text: withoutArguments(ref.Target)}}
			r.ruling, r.strength = s.judge(ref, names)
			all = append(all, r)
		}
		return all
	})
}

var dottedPath = pattern.Lazy(`^[.#]?[A-Za-z_$][\w$]*(?:(?:[.#~]|::)[A-Za-z_$][\w$]*)*$`)

func withoutArguments(target string) string {
	name, _, _ := strings.Cut(target, "(")
	return name
}

// pathOf returns the names in a target, or nil if it is no path.
func pathOf(target string) []string {
	if target = withoutArguments(target); !dottedPath().MatchString(target) {
		return nil
	}
	return strings.FieldsFunc(target, func(c rune) bool { return strings.ContainsRune(".#~:", c) })
}

func (s *scope) judge(ref document.Reference, names []string) (claim.Ruling, strength) {
	if ref.Role == comment.Word {
		return s.judgeWord(names[0], ref.Line), likely
	}
	l := s.find(ref, names)
	if l.complete() {
		if s.language == syntax.Java {
			return s.judgeArguments(ref.Target, l.symbols), proved
		}
		return claim.Holds(l.symbols[0].Path, l.symbols[0].Line), proved
	}
	name := l.rest[0]
	if claim.Placeholder(name) {
		return claim.Abstain(claim.StandIn), proved
	}
	var ruling claim.Ruling
	var by strength
	if len(l.symbols) == 0 {
		ruling, by = s.judgeOwnerless(ref, names)
	} else {
		ruling, by = s.judgeMember(ref, l)
	}
	if ruling.Outcome == detect.False && s.isManualsOwn(ref, name, names[len(names)-1], len(l.symbols) == 0) {
		return claim.Abstain(describedOnly), proved
	}
	return ruling, by
}

// isManualsOwn reports whether the manual knows that the code lacks the name, which is the
// first of a path that was not found: it describes the name itself, or excuses the link.
func (s *scope) isManualsOwn(ref document.Reference, name, last string, isOwnerless bool) bool {
	switch {
	case ref.Role == describedRole:
		return s.isDisclaimed(ref.Line)
	case isDirective(ref.Role):
		return false
	case s.language == syntax.Python && isExcused(s.page.Index, withoutArguments(ref.Target)):
		return true
	}
	return described(s.page)[name] && (isOwnerless || described(s.page)[last])
}

// isExcused reports whether Sphinx's settings quote the target, as they do in nitpick_ignore.
func isExcused(x *index.Index, target string) bool {
	return slices.ContainsFunc(x.Files(), func(f *index.File) bool {
		if path.Base(f.Path) != "conf.py" {
			return false
		}
		return len(f.LinesWith(`"`+target+`"`)) > 0 || len(f.LinesWith(`'`+target+`'`)) > 0
	})
}

var disclaimer = pattern.Lazy(`(?i)^\W*(?:not (?:yet )?(?:implemented|supported)|unimplemented)\b`)

// isDisclaimed reports whether the description under a directive opens by saying that there is no such thing.
func (s *scope) isDisclaimed(line int) bool {
	doc := s.page.Document()
	next := doc.At(line) + 1
	return next < len(doc.Blocks) && disclaimer().MatchString(doc.Blocks[next].Text)
}

func (s *scope) inCode(name string) bool { return source.Of(s.page.Index).InCode(name) }

// judgeArguments rules on the list of types in a Javadoc link, which some overload must take.
func (s *scope) judgeArguments(target string, overloads []*lang.Symbol) claim.Ruling {
	first := overloads[0]
	name, list, called := strings.Cut(strings.TrimSuffix(target, ")"), "(")
	if !called || first.Kind == decl.Type || strings.Contains(list, "<") {
		return claim.Holds(first.Path, first.Line)
	}
	types := strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
	// A subtype may stand for a parameter's type, so only one that exists nowhere is surely wrong.
	unknown := slices.IndexFunc(types, func(written string) bool {
		names := strings.FieldsFunc(strings.Fields(written + " int")[0], func(c rune) bool { return strings.ContainsRune(".[]", c) })
		return len(names) == 1 && names[0] != "Object" && !s.inCode(names[0])
	})
	for _, o := range overloads {
		if o.Dynamic || o.Kind == decl.Field || len(o.Params) == len(types) && unknown < 0 {
			return claim.Holds(o.Path, o.Line)
		}
	}
	if _, closed := s.resolver.Members(first.Owner); !closed && unknown < 0 {
		return claim.Abstain(claim.OpenOwner)
	}
	method := name[strings.IndexByte(name, '#')+1:]
	return claim.False(claim.Fault{
		Category: claim.SignatureDrift, Subject: fmt.Sprintf("%s.%s(%s)", first.Owner.Name, method, strings.Join(strings.Fields(list), "")),
		Summary:  fmt.Sprintf("%s has no %s(%s)", first.Owner.Name, method, list),
		Proof:    []claim.Proof{claim.Declares(first)},
		Proposal: "Give the parameter types of an overload that exists.",
	})
}
