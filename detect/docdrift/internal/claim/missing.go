package claim

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// Declares cites a symbol's declaration.
func Declares(s *lang.Symbol) Proof {
	return Proof{Path: s.Path, Line: s.Line, Says: "declares " + cmp.Or(s.Signature, string(s.Kind)+" "+s.Name)}
}

// Missing is the fault of naming a member that an owner, whose members these are, lacks.
// The noun says what the page took it for, such as "method".
func Missing(page *Page, line int, owner *lang.Symbol, members []*lang.Symbol, noun, name string) Fault {
	title := owner.Name
	if title == "index" && owner.Kind == decl.Module {
		title = path.Base(path.Dir(owner.Path))
	}
	fault := Fault{
		Page: page, Line: line, Category: MissingSymbol, Old: name,
		Subject: title + "." + name, Summary: fmt.Sprintf("%s has no %s %s", title, noun, name),
	}
	var names []string
	byName := map[string]*lang.Symbol{}
	for _, m := range members {
		if m.Public && byName[m.Name] == nil {
			names, byName[m.Name] = append(names, m.Name), m
		}
	}
	if meant, likeness := Nearest(name, names); likeness != Unlike {
		fault.New, fault.Sure, fault.Proof = meant, likeness == Typo, []Proof{Declares(byName[meant])}
		return fault
	}
	const shown = 8
	listed := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		listed += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	kind := owner.Kind
	if kind != decl.Module {
		kind = decl.Type
	}
	fault.Proof = []Proof{{Path: owner.Path, Line: owner.Line, Says: fmt.Sprintf("declares %s %s, which has %s", kind, owner.Name, cmp.Or(listed, "no public members"))}}
	return fault
}
