package prose

import (
	"slices"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/syntax/decl"
)

// rename is a symbol that a change gave another name and otherwise left alone.
type rename struct {
	old string
	now symbol
}

// Renames completes the faults of a change with what it renamed. A missing symbol
// gets its new name however unlike the old one that is, and a bare name that the
// source no longer holds becomes a fault, as the rename is its second witness.
func Renames(in *claim.Input, before *index.Index, faults []claim.Fault) []claim.Fault {
	for _, r := range renamesBetween(libraryOf(before), libraryOf(in.Index), in.Changed) {
		proof := []claim.Proof{claim.Declares(r.now.Symbol), {Says: "the change renamed " + r.old + " to " + r.now.Name}}
		for i := range faults {
			if f := &faults[i]; f.Old == r.old && (f.Category == claim.MissingSymbol || f.Category == claim.StaleExample) {
				f.New, f.Sure, f.Proposal, f.Proof = r.now.Name, true, "", proof
			}
		}
		for _, page := range in.Pages {
			for _, line := range r.bareMentions(in.Index, page) {
				faults = append(faults, claim.Fault{
					Page: page, Line: line, Category: claim.MissingSymbol, Subject: r.old, Old: r.old, New: r.now.Name, Sure: true,
					Summary: "Nothing is named " + r.old + " any more", Proof: proof,
				})
			}
		}
	}
	return faults
}

func (r rename) bareMentions(x *index.Index, page *claim.Page) (lines []int) {
	if !page.Describes(r.now.Path) {
		return nil
	}
	for _, m := range mentionsIn(page.Document().Blocks) {
		if len(m.steps) != 1 || m.last().name != r.old || !m.last().called && len(claim.Words(r.old)) < 2 && !isExported(r.old) {
			continue
		}
		if reader := newReader(x, page); reader.surface().byName[r.old] == nil && !reader.examples().Declared[r.old] && !isPlatform(r.old) {
			lines = append(lines, m.line)
		}
	}
	return lines
}

func renamesBetween(before, after *library, changed []string) []rename {
	var renames []rename
	for _, module := range after.holding(changed) {
		if i := slices.IndexFunc(before.modules, func(m symbol) bool { return m.Path == module.Path && m.Name == module.Name }); i >= 0 {
			renames = append(renames, renamesIn(before.modules[i], module)...)
		}
	}
	return renames
}

// renamesIn pairs the members that are gone with those that are new, here and in the owner's types.
func renamesIn(before, after symbol) []rename {
	var renames []rename
	old, _ := before.members()
	now, _ := after.members()
	oldByName, nowByName := byName(old), byName(now)
	for _, gone := range old {
		if kept, ok := nowByName[gone.Name]; ok {
			if before.Kind == decl.Module && gone.Kind == decl.Type && kept.Kind == decl.Type {
				renames = append(renames, renamesIn(gone, kept)...)
			}
			continue
		}
		heirs := slices.DeleteFunc(slices.Clone(now), func(s symbol) bool { return oldByName[s.Name].Symbol != nil || !resembles(gone, s) })
		if len(heirs) > 1 {
			heirs = slices.DeleteFunc(heirs, func(s symbol) bool { return s.Line != gone.Line })
		}
		if len(heirs) == 1 && gone.Public && heirs[0].Public {
			renames = append(renames, rename{gone.Name, heirs[0]})
		}
	}
	return renames
}

func byName(symbols []symbol) map[string]symbol {
	named := make(map[string]symbol, len(symbols))
	for _, s := range symbols {
		named[s.Name] = s
	}
	return named
}

func resembles(a, b symbol) bool {
	return a.Kind == b.Kind && a.Path == b.Path && a.Type == b.Type && a.Value == b.Value && len(a.Members) == len(b.Members) &&
		slices.Equal(a.Params, b.Params) && slices.Equal(a.Results, b.Results)
}
