package schema

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/detect/internal/source"
)

func configKeyRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "config-key", Severity: detect.Medium,
		Summary: "A configuration example, table or span has a key that the code does not read.",
		Doc: "`group_waitt` beside `receiver` and `group_by`, where a struct has those two and the tag `yaml:\"group_wait\"`.\n\n" +
			"The keys are those of Go structs, serde types, pydantic models, dataclasses, TypeScript types " +
			"and tables of defaults. " +
			"Some keys belong to the type of their parent's field, or else to the type that has two thirds of them. " +
			"A key that is no misspelling is reported only if the code has it nowhere, and is low.\n\n" +
			"Where no type fits, a key that is nowhere in the source is reported, at low, if it misspells one that the code has " +
			"and the docs show elsewhere, or if it differs by a word from a key that no page names, of a type that they describe.",
		Abstains: []*detect.Reason{claim.UnknownOwner, claim.OpenOwner, claim.StandIn, claim.StillSpelled},
	}, configKeys, func(page *claim.Page, k configKey) claim.Ruling {
		ruling := judgeByObject(page, k)
		if ruling.Outcome == detect.Holds || ruling.Outcome == detect.False {
			return ruling
		}
		if fault, ok := misspeltKey(page, k); ok {
			return claim.False(fault)
		}
		return ruling
	})
}

// judgeByObject rules on a key by the others that stand with it.
func judgeByObject(page *claim.Page, k configKey) claim.Ruling {
	switch o := k.object; {
	case o.inMap: // the reader chooses its keys
	case o.model != nil:
		return judgeConfigKey(page, k).Guessing("keys of " + o.model.decl.Name)
	case o.kind == example:
		return judgeLooseKey(page, k)
	}
	return claim.NotOne() // a list or span that no model fits may name anything
}

// configKey is a key with the others of its object.
type configKey struct {
	key
	object *object
}

func configKeys(page *claim.Page) []configKey {
	type place struct {
		line int
		text string
	}
	taken := map[place]bool{} // a schema that lists a key settles it
	for _, k := range schemaKeys(page) {
		taken[place{k.Line, k.Text}] = k.schema.lists(k.path)
	}
	var keys []configKey
	for _, o := range objectsOf(page) {
		for _, k := range o.keys {
			if at := (place{k.Line, k.Text}); !taken[at] {
				keys, taken[at] = append(keys, configKey{k, o}), true
			}
		}
	}
	return keys
}

func judgeConfigKey(page *claim.Page, k configKey) claim.Ruling {
	o, m := k.object, k.object.model
	if s := m.lookup(k.Text); s != nil {
		return claim.Holds(s.file.Path, s.field.Line)
	}
	if k.isStandIn() {
		return claim.Abstain(claim.StandIn)
	}
	if isOwnWording(page, k) {
		return claim.Abstain(claim.UnknownOwner)
	}
	// What the passage has as well is not what this key was meant to be.
	unused := o.unusedKeys()
	fault := product.Absence{
		Owner: m.decl.Name, Noun: "key", Name: k.Text, Known: unused,
		Cite: func(name string) claim.Proof { return m.lookup(name).proof() },
	}.Fault()
	fault.Subject = k.dotted()
	if len(fault.Proof) == 0 {
		fault.Proof = []claim.Proof{{Path: m.file.Path, Line: m.decl.Line, Says: "declares " + m.decl.Name}}
	}
	words := product.WordsOf(page.Index)
	meant, misspelt := product.Misspelt(k.Text, unused)
	// A table may give a field's name in the code, or its variable, for its key.
	if misspelt && o.kind != example && product.Fold(meant) == product.Fold(k.Text) {
		return claim.Holds(m.lookup(meant).file.Path, m.lookup(meant).field.Line)
	}
	switch {
	case o.isMostlyStrange():
		return claim.Abstain(claim.UnknownOwner)
	case !words.Has(k.Text) && isTested(page, k.Text):
		return claim.Abstain(claim.StillSpelled)
	case misspelt && !words.Has(k.Text) && (product.Fold(meant) == product.Fold(k.Text) || !words.HasInAnyCase(k.Text)):
		return claim.False(fault)
	case misspelt && !words.Has(k.Text) && o.kind == example && m.lookup(meant).exact && o.isSurelyModel(false):
		return claim.False(product.Likely(page, fault)) // the other convention is that of a flag, say
	case words.HasInAnyCase(k.Text) && !isRetagged(page, k):
		return claim.Abstain(claim.StillSpelled)
	case m.open:
		return claim.Abstain(claim.OpenOwner)
	case !o.isSurelyModel(fault.New != ""):
		return claim.Abstain(claim.UnknownOwner)
	}
	return claim.False(product.Likely(page, fault))
}

// isMostlyStrange reports whether the model lacks more of the object's other keys than it has. It is then the wrong one.
func (o *object) isMostlyStrange() bool { return len(o.names())-o.known-1 > o.known }

// isTested reports whether the code of a test has a key of several words. The product may then read it in a way that we do not see.
func isTested(page *claim.Page, name string) bool {
	if !isCompound(name) || !source.Of(page.Index).InCode(name) {
		return false
	}
	if page.Change != nil && product.WordsOf(page.Change.Before).Has(name) {
		return false // the tests are as stale as the page
	}
	return slices.ContainsFunc(page.Index.Files(), func(f *index.File) bool {
		return f.Language.IsCode() && page.Index.Traits(f)&index.Test != 0 && source.CodeContains(f, " "+name+" ")
	})
}

// isRetagged reports whether the key is the name of a field whose tag gives it another key, which no page names.
// The code then has the key's words, but only as that field.
func isRetagged(page *claim.Page, k configKey) bool {
	if product.WordsOf(page.Index).Has(k.Text) || !isCompound(k.Text) {
		return false
	}
	return slices.ContainsFunc(k.object.model.settings, func(s *setting) bool {
		isField := s.exact && product.Fold(s.field.Name) == product.Fold(k.Text)
		return isField && !slices.ContainsFunc(s.names, product.ManualOf(page.Repository).HasInAnyCase)
	})
}

// isOwnWording reports whether a list calls a key by a word of its own, as a heading or a translation does.
func isOwnWording(page *claim.Page, k configKey) bool {
	const minTypes = 3 // a mistake is not made anew for so many
	if k.object.kind != listing || page.Change != nil && modelsOf(page.Change.Before).byKey[product.Fold(k.Text)] != nil {
		return false
	}
	if isCapitalised(k.Text) && !slices.ContainsFunc(k.object.model.keys(), isCapitalised) {
		return true
	}
	types := map[*model]bool{}
	for _, o := range objectsOf(page) {
		if o.kind == listing && o.model != nil && slices.Contains(o.names(), k.Text) {
			types[o.model] = true
		}
	}
	return len(types) >= minTypes
}

func isCapitalised(name string) bool { return name != "" && name[:1] != strings.ToLower(name[:1]) }

// isSurelyModel reports whether enough of the object's keys are the model's to report one that is no misspelling.
func (o *object) isSurelyModel(resemblesOne bool) bool {
	const knownPerUnknown = 3
	unknown := len(o.names()) - o.known
	if resemblesOne && o.kind == example {
		return o.known >= unknown
	}
	return o.known >= knownPerUnknown*unknown && (o.kind == example || o.model.serialised)
}
