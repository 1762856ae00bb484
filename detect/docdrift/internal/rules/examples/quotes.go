package examples

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/internal/document"
	"audit/internal/lang/use"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// difference is one way in which a quotation is not its original.
type difference struct {
	at    use.Word
	fault claim.Fault
}

// quoted checks a declaration without a body against the one of the same name that
// it shows. The qualifier is what stands before the name, if anything does.
func (j *judge) quoted(d decl.Decl, qualifier string) {
	originals, first := j.originals(d.Name, qualifier), len(j.rulings)
	if d.Kind != decl.Type {
		j.quotedFunction(d, j.signatures(named(originals...)))
	}
	for _, original := range originals {
		if d.Kind == decl.Type && original.Kind == decl.Type {
			j.quotedType(d, original)
		}
	}
	rulings := j.rulings[first:]
	isFalse := func(p pending) bool { return p.Ruling.Outcome == detect.False }
	if qualifier != "" || !slices.ContainsFunc(rulings, isFalse) || !j.mayQuoteAnother(d, originals) {
		return
	}
	for i, p := range rulings {
		if isFalse(p) {
			rulings[i].Ruling = withdrawn(p.Ruling, claim.UnknownOwner)
		}
	}
}

// mayQuoteAnother reports whether the product has a namesake of the originals that
// shares more members or parameters with the quotation than they do.
func (j *judge) mayQuoteAnother(d decl.Decl, originals []*symbol) bool {
	shown := partsOf(&d)
	likeness := func(symbols []*symbol) int {
		most := 0
		for _, s := range symbols {
			lacking := slices.DeleteFunc(slices.Clone(shown), func(part string) bool { return slices.Contains(partsOf(s.Decl), part) })
			most = max(most, len(shown)-len(lacking))
		}
		return most
	}
	return likeness(j.namesakes(d.Name)) > likeness(originals)
}

// partsOf returns the names of a declaration's own members and parameters.
func partsOf(d *decl.Decl) []string {
	var names []string
	for _, m := range d.Members {
		names = append(names, m.Name)
	}
	for _, p := range d.Params {
		names = append(names, p.Name)
	}
	return names
}

func (j *judge) originals(name, qualifier string) []*symbol {
	if qualifier != "" {
		found, _ := j.find(j.lookup(qualifier), name)
		return found.symbols
	}
	// Under the heading of a class, a signature is that of a method.
	for _, title := range headingWords(j.page.Document().Trail(j.example.line)) {
		classes := instanceOf(named(j.exportsNamed(title)...)).symbols
		if found := j.membersNamed(classes, name); len(found) > 0 && found[0].Kind == decl.Method {
			return found
		}
	}
	return j.exportsNamed(name)
}

// introduced reports whether the nearest heading names the declaration.
func (j *judge) introduced(name string) bool {
	trail := j.page.Document().Trail(j.example.line)
	return slices.Contains(headingWords(trail[:min(1, len(trail))]), name)
}

func headingWords(headings []*document.Block) []string {
	var words []string
	for _, heading := range headings {
		words = append(words, strings.FieldsFunc(heading.Plain(), func(r rune) bool {
			return strings.ContainsRune(" .,:()<>[]#", r)
		})...)
	}
	return words
}

func (j *judge) quotedType(d decl.Decl, original *symbol) {
	members, closed := j.Members(original)
	byName := map[string][]*symbol{}
	for _, m := range members {
		byName[m.Name] = append(byName[m.Name], m)
	}
	shown := slices.DeleteFunc(slices.Clone(d.Members), func(m decl.Decl) bool { return !m.Public && m.Name != "__init__" })
	shared := 0
	for _, m := range shown {
		shared += min(1, len(byName[m.Name]))
	}
	// Readers have types of their own by the same names.
	if shared == 0 || 2*shared < len(shown) || shared < 2 && !j.introduced(d.Name) {
		return
	}
	missing := absence{
		kind: checked.Quote, owner: original, closed: closed, noun: "member", members: func() []*symbol { return members },
	}
	for _, m := range shown {
		at := use.Word{Text: m.Name, Line: m.Line}
		switch own := byName[m.Name]; {
		case len(own) == 0 && m.Name == "constructor":
		case len(own) == 0:
			j.absent(missing, at)
		case m.Kind == decl.Method && own[0].Kind == decl.Method:
			j.quotedFunction(m, j.signatures(named(own...)))
		case m.Kind == decl.Field && len(own) == 1 && own[0].Kind == decl.Field:
			said, actual := decl.Param{Type: m.Type, Default: m.Value}, decl.Param{Type: own[0].Type, Default: own[0].Value}
			j.ruleOnQuote(at, own[0], j.compare(d.Name+"."+m.Name, at, said, actual, own[0]))
		default:
			j.holds(checked.Quote, at, own[0], nil)
		}
	}
}

func (j *judge) ruleOnQuote(at use.Word, original *symbol, differences []difference) {
	if len(differences) == 0 {
		j.holds(checked.Quote, at, original, nil)
	}
	for _, d := range differences {
		j.rule(checked.Quote, d.at, claim.False(d.fault), nil)
	}
}

// quotedFunction reports how a signature differs from the first, if it fits none.
func (j *judge) quotedFunction(d decl.Decl, signatures []*symbol) {
	at := use.Word{Text: d.Name, Line: d.Line}
	for i, s := range slices.Backward(signatures) {
		if differences := j.compareSignature(d, s); len(differences) == 0 || i == 0 {
			j.ruleOnQuote(at, s, differences)
			return
		}
	}
}

func (j *judge) compareSignature(d decl.Decl, s *symbol) []difference {
	shown := slices.DeleteFunc(slices.Clone(d.Params), func(p decl.Param) bool { return p.Name == "self" || p.Name == "cls" })
	names := paramNames(s)
	isGap := func(p decl.Param) bool { return p.Variadic || p.Name == use.Gap }
	open := slices.ContainsFunc(s.Params, isGap)
	var differences []difference
	for i, p := range shown {
		word := use.Word{Text: p.Name, Line: j.lineOf(d, p.Name)}
		switch at := slices.Index(names, p.Name); {
		case isGap(p):
		case at >= 0 && at < i && !p.Keyword && slices.Index(names, shown[at].Name) > at:
			summary := fmt.Sprintf("%s takes %s before %s", d.Name, p.Name, shown[at].Name)
			differences = append(differences, wrongSignature(d, s, summary))
		case at >= 0:
			differences = append(differences, j.compare(d.Name+"'s "+p.Name, word, p, s.Params[at], s)...)
		case !open && (s.Language == syntax.Python || i >= len(names)):
			// Only in Python can a caller see a parameter's name.
			differences = append(differences, difference{word, unknownParameter(d.Name, p.Name, names, s)})
		}
	}
	isShort := len(shown) < len(s.Params) && !slices.ContainsFunc(shown, isGap)
	if len(differences) == 0 && isShort && isRequired(s.Params[len(shown)], s) {
		differences = append(differences, wrongSignature(d, s, d.Name+" also needs "+s.Params[len(shown)].Name))
	}
	if len(d.Results) > 0 && len(s.Results) > 0 {
		at := use.Word{Text: d.Results[0], Line: j.lineOf(d, ")")}
		said, actual := decl.Param{Type: d.Results[0]}, decl.Param{Type: s.Results[0]}
		differences = append(differences, j.compare(d.Name+"'s result", at, said, actual, s)...)
	}
	return differences
}

// lineOf returns the example's line that starts with a part of the declaration, or else its first.
func (j *judge) lineOf(d decl.Decl, part string) int {
	for line := d.Line; line <= min(d.EndLine, len(j.starts)); line++ {
		if strings.HasPrefix(strings.TrimLeft(j.example.Text[j.starts[line-1]:], " \t"), part) {
			return line
		}
	}
	return d.Line
}

func wrongSignature(d decl.Decl, s *symbol, summary string) difference {
	return difference{use.Word{Text: d.Name, Line: d.Line}, claim.Fault{
		Category: claim.SignatureDrift, Subject: d.Name + " signature", Summary: summary,
		Proof: []claim.Proof{claim.Declares(s)}, Proposal: "Write " + s.Signature,
	}}
}

// compare checks the type and default that a page shows against those declared in s.
func (j *judge) compare(title string, at use.Word, shown, actual decl.Param, s *symbol) []difference {
	fault := claim.Fault{Proof: []claim.Proof{claim.Declares(s)}}
	if j.typesDiffer(s, shown.Type, actual.Type) {
		oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		fault.Category, fault.Subject = claim.SignatureDrift, title+" type"
		fault.Old, fault.New = shown.Type, oneLine(actual.Type)
		fault.Summary = title + " is of type " + fault.New + ", not " + oneLine(shown.Type)
		return []difference{{at, fault}}
	}
	stated, known := j.Fold(s, shown.Default)
	if value, ok := j.Fold(s, actual.Default); ok && known && claim.Differs(stated, value) {
		fault.Category, fault.Subject = claim.DefaultDrift, title+" default"
		fault.Old, fault.New = shown.Default, actual.Default
		fault.Summary = title + " defaults to " + claim.Show(value) + ", not " + shown.Default
		return []difference{{at, fault}}
	}
	return nil
}

// typesDiffer reports whether the type shown is made of primitives and literals, and
// either lists a literal that the real one lacks or has nothing in common with it.
func (j *judge) typesDiffer(from *symbol, shown, actual string) bool {
	stated, declared := j.Shape(from, shown), j.Shape(from, actual)
	if !stated.Closed || len(stated.Symbols) > 0 || len(stated.Others) == 0 {
		return false
	}
	lacking := slices.DeleteFunc(slices.Clone(stated.Others), func(other string) bool { return !excludes(declared, other) })
	isLiteral := func(other string) bool { return decl.Unquote(other) != other }
	return len(lacking) == len(stated.Others) || slices.ContainsFunc(lacking, isLiteral)
}
