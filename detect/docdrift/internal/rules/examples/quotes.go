package examples

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang/dynamic"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// quoted checks a declaration without a body against the one of the same name that
// it shows. The qualifier is what stands before the name, if anything does.
func (j *judge) quoted(d decl.Decl, qualifier string) {
	originals := j.originals(d.Name, qualifier)
	if d.Kind != decl.Type {
		j.quotedFunction(d, j.signatures(named(originals...)))
		return
	}
	for _, original := range dynamic.Filter(originals, func(s *symbol) bool { return s.Kind == decl.Type }) {
		j.quotedType(d, original)
	}
}

func (j *judge) originals(name, qualifier string) []*symbol {
	if qualifier != "" {
		owner := j.lookup(qualifier)
		found, _ := j.find(owner, name)
		return found.symbols
	}
	// Under the heading of a class, a signature is that of a method.
	for _, heading := range j.page.Document().Trail(j.fence.line) {
		for _, title := range identifiers(heading.Plain()) {
			if found := j.membersNamed(instanceOf(named(j.exported(title)...)).symbols, name); len(found) > 0 && found[0].Kind == decl.Method {
				return found
			}
		}
	}
	return j.exported(name)
}

func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" .,:()<>[]#", r) })
}

// introduced reports whether the nearest heading names the declaration.
func (j *judge) introduced(name string) bool {
	trail := j.page.Document().Trail(j.fence.line)
	return len(trail) > 0 && slices.Contains(identifiers(trail[0].Plain()), name)
}

func (j *judge) quotedType(d decl.Decl, original *symbol) {
	members, closed := j.resolver.Members(original)
	shown := slices.DeleteFunc(slices.Clone(d.Members), func(m decl.Decl) bool { return !m.Public && m.Name != "__init__" })
	shared := 0
	for _, m := range shown {
		shared += min(1, len(dynamic.Named(members, m.Name)))
	}
	// Readers have types of their own by the same names.
	if shared == 0 || 2*shared < len(shown) || shared < 2 && !j.introduced(d.Name) {
		return
	}
	for _, m := range shown {
		switch own := dynamic.Named(members, m.Name); {
		case len(own) == 0 && closed && m.Name != "constructor":
			j.missing(original, members, word{m.Name, m.Line}, "member", claim.Unlike)
		case len(own) == 0:
		case m.Kind == decl.Method && own[0].Kind == decl.Method:
			j.quotedFunction(m, j.signatures(named(own...)))
		case m.Kind == decl.Field && len(own) == 1 && own[0].Kind == decl.Field:
			j.compare(d.Name+"."+m.Name, m.Line, decl.Param{Type: m.Type, Default: m.Value}, decl.Param{Type: own[0].Type, Default: own[0].Value}, own[0])
		}
	}
}

// quotedFunction reports how a signature differs from the first, if it fits none.
func (j *judge) quotedFunction(d decl.Decl, signatures []*symbol) {
	before := len(j.faults)
	for _, s := range slices.Backward(signatures) {
		j.faults = j.faults[:before]
		if j.compareSignature(d, s); len(j.faults) == before {
			return
		}
	}
}

func (j *judge) compareSignature(d decl.Decl, s *symbol) {
	shown := slices.DeleteFunc(slices.Clone(d.Params), func(p decl.Param) bool { return p.Name == "self" || p.Name == "cls" })
	var names []string
	for _, p := range s.Params {
		names = append(names, p.Name)
	}
	elided := slices.ContainsFunc(shown, func(p decl.Param) bool { return p.Variadic || p.Name == gap })
	open := slices.ContainsFunc(s.Params, func(p decl.Param) bool { return p.Variadic })
	before := len(j.faults)
	for i, p := range shown {
		line := j.lineOf(d, p.Name)
		switch at := slices.Index(names, p.Name); {
		case p.Variadic || p.Name == gap:
		case at >= 0 && at < i && !p.Keyword && slices.Index(names, shown[at].Name) > at:
			j.wrongSignature(d, s, fmt.Sprintf("%s takes %s before %s", d.Name, p.Name, shown[at].Name))
		case at >= 0:
			j.compare(d.Name+"'s "+p.Name, line, p, s.Params[at], s)
		case !open && (s.Language == syntax.Python || i >= len(names)):
			// Only in Python can a caller see a parameter's name.
			j.report(unknownParameter(d.Name, word{p.Name, line}, names, s))
		}
	}
	if len(j.faults) == before && !elided && len(shown) < len(s.Params) && isRequired(s.Params[len(shown)], s) {
		j.wrongSignature(d, s, fmt.Sprintf("%s also needs %s", d.Name, s.Params[len(shown)].Name))
	}
	if len(d.Results) > 0 && len(s.Results) > 0 {
		j.compare(d.Name+"'s result", j.lineOf(d, ")"), decl.Param{Type: d.Results[0]}, decl.Param{Type: s.Results[0]}, s)
	}
}

// lineOf returns the fence's line on which a part of the declaration stands.
func (j *judge) lineOf(d decl.Decl, part string) int {
	for line := d.Line; line <= d.EndLine; line++ {
		if text := j.page.File.Lines(j.fence.line+line-1, j.fence.line+line-1); strings.HasPrefix(strings.TrimSpace(text), part) {
			return line
		}
	}
	return d.Line
}

func (j *judge) wrongSignature(d decl.Decl, s *symbol, summary string) {
	j.report(claim.Fault{
		Line: d.Line, Category: claim.SignatureDrift, Subject: d.Name + " signature", Summary: summary,
		Proof: []claim.Proof{claim.Declares(s)}, Proposal: "Write " + s.Signature,
	})
}

// compare holds the type and default that a page shows against those declared in s.
func (j *judge) compare(title string, line int, shown, actual decl.Param, s *symbol) {
	fault := claim.Fault{Line: line, Proof: []claim.Proof{claim.Declares(s)}}
	if j.typesDiffer(s, shown.Type, actual.Type) {
		fault.Category, fault.Subject, fault.Old, fault.New = claim.SignatureDrift, title+" type", shown.Type, strings.Join(strings.Fields(actual.Type), " ")
		fault.Summary = title + " is of type " + fault.New + ", not " + strings.Join(strings.Fields(shown.Type), " ")
		j.report(fault)
		return
	}
	stated, known := j.resolver.Fold(s, shown.Default)
	if value, ok := j.resolver.Fold(s, actual.Default); ok && known && claim.Differs(stated, value) {
		fault.Category, fault.Subject, fault.Old, fault.New = claim.DefaultDrift, title+" default", shown.Default, actual.Default
		fault.Summary = title + " defaults to " + claim.Show(value) + ", not " + shown.Default
		j.report(fault)
	}
}

// typesDiffer reports whether the type shown is made of primitives and literals, and
// either lists a literal that the real one lacks or has nothing in common with it.
func (j *judge) typesDiffer(from *symbol, shown, actual string) bool {
	stated, declared := j.resolver.Shape(from, shown), j.resolver.Shape(from, actual)
	if !stated.Closed || len(stated.Symbols) > 0 || len(stated.Others) == 0 {
		return false
	}
	lacking := slices.DeleteFunc(slices.Clone(stated.Others), func(other string) bool { return !excludes(declared, other) })
	return len(lacking) == len(stated.Others) || slices.ContainsFunc(lacking, func(other string) bool { return decl.Unquote(other) != other })
}
