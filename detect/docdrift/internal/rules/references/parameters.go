package references

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/document/comment"
	"audit/internal/lang/languages"
	"audit/internal/lang/python"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

func documentedParams(page *claim.Page) (claims []remark) {
	entries := entriesOf(page)
	for i := range entries {
		for _, p := range entries[i].Params {
			claims = append(claims, remark{claimOf(p.Name), &entries[i]})
		}
	}
	return claims
}

// minShortForm is the length below which a name is part of another by chance.
const minShortForm = 6

// minMisread is the length from which a list that has none of a function's parameters is taken to be another's.
const minMisread = 5

// takes reports whether the comment's function has a parameter by the name.
func (r remark) takes(language syntax.Language, name string) bool {
	// Underscores mark a parameter as unused, or keep it clear of a keyword.
	isIt := func(param string) bool { return strings.Trim(param, "_") == strings.Trim(name, "_") }
	// A script's caller never writes a parameter's name, so its last words serve as well.
	if language.IsScript() && len(name) >= minShortForm {
		isIt = func(param string) bool { return strings.HasSuffix(strings.ToLower(param), strings.ToLower(name)) }
	}
	return slices.ContainsFunc(r.Owner.Params, isIt) || slices.ContainsFunc(r.Owner.Others, isIt)
}

func judgeParam(page *claim.Page, r remark) claim.Ruling {
	o, language := r.Owner, page.File.Language
	switch {
	case r.takes(language, r.Text):
		return claim.Holds(page.Path, o.Line)
	case language == syntax.Python && slices.Contains([]string{"str", "int", "bool", "float", "dict", "list"}, r.Text):
		return claim.NotOne() // the name and its type are swapped
	case isInExample(page.Document(), r.Line):
		return claim.NotOne()
	case o.Kind != comment.Function:
		return claim.Abstain(openParameters)
	}
	undescribed := slices.DeleteFunc(r.declared(), func(name string) bool {
		return name == "" || slices.ContainsFunc(r.Params, func(p comment.Param) bool { return p.Name.Text == name })
	})
	says := fmt.Sprintf("declares %s(%s)", o.Name(), strings.Join(o.Params, ", "))
	fault := noParameter(r.title(), r.Text, undescribed, claim.Proof{Path: page.Path, Line: o.Line, Says: says})
	counterpart := r.counterpart(undescribed)
	if o.Open && !r.isRenamed(page, fault.New, counterpart) {
		return claim.Abstain(openParameters)
	}
	if fault.New == "" && r.opensPhrase() && !r.tookBefore(page) {
		return claim.NotOne()
	}
	mayBeInner := language.IsScript() && fault.New == ""
	if mayBeInner && (r.describesKeys(page, undescribed) || counterpart == "" && r.describesInside(page)) {
		return claim.Abstain(openParameters)
	}
	if language == syntax.Python && fault.New == "" && r.classMayTake(page) {
		return claim.Abstain(openParameters)
	}
	if counterpart == "" && len(r.Params) >= minMisread && !r.describesAny() {
		return claim.Abstain(openParameters)
	}
	if language.IsScript() && o.Private && counterpart != "" && strings.HasPrefix(r.Text, counterpart) && r.describesAny() {
		return claim.NotOne() // it spells out a helper's abbreviation
	}
	if fault.New == "" && counterpart != "" && !strings.HasPrefix(r.Text, "<") {
		fault.New, fault.Proposal = counterpart, ""
	}
	// A script's caller who reads the wrong name for the right place comes to no harm.
	fault.Doubtful = language.IsScript() && counterpart != ""
	return claim.False(fault)
}

// opensPhrase reports whether the word may be the first of a description that has no name.
func (r remark) opensPhrase() bool {
	return slices.ContainsFunc(r.Params, func(p comment.Param) bool { return p.Phrase && p.Name.Line == r.Line })
}

// tookBefore reports whether the function had the parameter before the change under review.
func (r remark) tookBefore(page *claim.Page) bool {
	if page.Change == nil {
		return false
	}
	before := page.Change.Before.File(page.Path)
	return before != nil && slices.ContainsFunc(commentsFact.Of(before).Entries, func(e comment.Entry) bool {
		return slices.Equal(e.Owner.Path, r.Owner.Path) && slices.Contains(e.Owner.Params, r.Text)
	})
}

func isInExample(doc *document.Document, line int) bool {
	at := doc.At(line)
	return at >= 0 && doc.Blocks[at].Kind == document.Code && line <= doc.Blocks[at].EndLine
}

// declared returns the parameters that a caller gives.
func (r remark) declared() []string {
	return slices.DeleteFunc(slices.Clone(r.Owner.Params), func(name string) bool { return name == "self" || name == "cls" })
}

// counterpart returns the undescribed parameter that stands where the described one does, if the two lists are equally long.
func (r remark) counterpart(undescribed []string) string {
	declared := r.declared()
	at := slices.IndexFunc(r.Params, func(p comment.Param) bool { return p.Name.Text == r.Text })
	if len(declared) != len(r.Params) || !slices.Contains(undescribed, declared[at]) {
		return ""
	}
	return declared[at]
}

// classMayTake reports whether the comment is a class's, and the class may take the name after all: through the
// constructor that it inherits or, if the comment gives none of the constructor's, as an attribute that a subclass sets.
func (r remark) classMayTake(page *claim.Page) bool {
	s := scopeAt(page, r.Line, "", "")
	if len(s.owners) == 0 || s.owners[0].Kind != decl.Type || s.owners[0].Name != r.Owner.Name() {
		return false
	}
	class := s.owners[0]
	for _, constructor := range python.New(page.Index).Calls(class) {
		if slices.ContainsFunc(constructor.Params, func(p decl.Param) bool { return p.Variadic || p.Name == r.Text }) {
			return true
		}
	}
	attributes, _ := s.member(class, r.Text)
	return len(attributes) > 0 && !r.describesAny()
}

// describesAny reports whether the comment has one of its function's parameters.
func (r remark) describesAny() bool {
	return slices.ContainsFunc(r.Params, func(p comment.Param) bool { return slices.Contains(r.Owner.Params, p.Name.Text) })
}

// describesKeys reports whether a script's comment gives, in place of one object, several names that its file uses.
func (r remark) describesKeys(page *claim.Page, undescribed []string) bool {
	isSpelled := func(name string) bool { return source.CodeContains(page.File, " "+name+" ") }
	keys := slices.DeleteFunc(slices.Clone(r.Params), func(p comment.Param) bool {
		return slices.Contains(r.Owner.Params, p.Name.Text) || !isSpelled(p.Name.Text)
	})
	return len(undescribed) > 0 && len(keys) > len(undescribed) && isSpelled(r.Text)
}

// describesInside reports whether a script's comment may describe what its owner returns or calls.
// Either the body has the name, or it has others of the comment's while the parameters have none.
func (r remark) describesInside(page *claim.Page) bool {
	last := r.Owner.Line + usualBody
	if d := declarationOf(languages.Declarations(page.File), r.Owner); d != nil {
		last = d.EndLine
	}
	inBody := func(name string) bool {
		for line := page.File.Search(name, r.Owner.Line, last); line > 0; line = page.File.Search(name, line+1, last) {
			if len(source.Offsets(page.File.Lines(line, line), name)) > 0 {
				return true
			}
		}
		return false
	}
	if inBody(r.Text) {
		return true
	}
	return !r.describesAny() && slices.ContainsFunc(r.Params, func(p comment.Param) bool { return inBody(p.Name.Text) })
}

// usualBody is how many lines are taken for the body of a function whose end is unknown.
const usualBody = 20

// declarationOf finds a comment's owner among the declarations of its file, or returns nil.
func declarationOf(decls []decl.Decl, o comment.Owner) *decl.Decl {
	for i := range decls {
		d := &decls[i]
		if d.Name == o.Name() && d.Line <= o.Line && o.Line <= d.EndLine {
			return d
		}
		if found := declarationOf(d.Members, o); found != nil {
			return found
		}
	}
	return nil
}

// isRenamed reports whether a function that can take any name has this very parameter under another.
func (r remark) isRenamed(page *claim.Page, meant, counterpart string) bool {
	if page.File.Language == syntax.Python {
		return meant != "" && !source.Of(page.Index).InCode(r.Text)
	}
	// Of those that the last parameter gathers, the comment may name the first.
	return counterpart != "" && (!r.Owner.Gathers || counterpart != r.Owner.Params[len(r.Owner.Params)-1])
}
