package schema

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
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
			"A key that is no misspelling is reported only if the code has it nowhere, and is low.",
		Abstains: []*detect.Reason{claim.UnknownOwner, claim.OpenOwner, claim.StandIn, claim.StillSpelled},
	}, configKeys, func(page *claim.Page, k configKey) claim.Ruling {
		if k.object.model == nil {
			return judgeLooseKey(page, k)
		}
		return judgeConfigKey(page, k).Guessing("keys of " + k.object.model.decl.Name)
	})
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
		if o.inMap || o.model == nil && o.kind != example {
			continue // a list or span that no model fits may name anything
		}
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
	if o.kind == listing && isTitle(k.Text) && !slices.ContainsFunc(m.keys(), isTitle) {
		return claim.Abstain(claim.UnknownOwner) // a heading may call a key by a word of its own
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
	case misspelt && !words.Has(k.Text) && (product.Fold(meant) == product.Fold(k.Text) || !words.HasInAnyCase(k.Text)):
		return claim.False(fault)
	case misspelt && !words.Has(k.Text) && o.kind == example && m.lookup(meant).exact && o.isSurelyModel(false):
		return claim.False(product.Likely(page, fault)) // the other convention is that of a flag, say
	case words.HasInAnyCase(k.Text):
		return claim.Abstain(claim.StillSpelled)
	case m.open:
		return claim.Abstain(claim.OpenOwner)
	case !o.isSurelyModel(fault.New != ""):
		return claim.Abstain(claim.UnknownOwner)
	}
	return claim.False(product.Likely(page, fault))
}

// isTitle reports whether the name is one capitalised word.
func isTitle(name string) bool {
	return name != "" && name[:1] != strings.ToLower(name[:1]) && name[1:] == strings.ToLower(name[1:]) && !isCompound(name)
}

// isSurelyModel reports whether enough of the object's keys are the model's to report one that is no misspelling.
func (o *object) isSurelyModel(resemblesOne bool) bool {
	const knownPerUnknown = 3
	unknown := len(o.names()) - o.known
	if resemblesOne && o.kind == example {
		return o.known >= unknown
	}
	return o.known >= knownPerUnknown*unknown && (o.kind == example || o.model.serialised)
}

// judgeLooseKey rules on a key of an example that no type fits. The code may read such
// keys one by one: it does if it spells out all the others.
func judgeLooseKey(page *claim.Page, k configKey) claim.Ruling {
	words := product.WordsOf(page.Index)
	if k.isStandIn() || !isCompound(k.Text) || words.HasInAnyCase(k.Text) || source.Of(page.Index).Has(k.Text) {
		return claim.Abstain(claim.UnknownOwner)
	}
	compounds := 0
	others := slices.DeleteFunc(k.object.names(), func(name string) bool { return name == k.Text })
	for _, name := range others {
		if !words.Has(name) {
			return claim.Abstain(claim.UnknownOwner)
		}
		if isCompound(name) {
			compounds++
		}
	}
	similar := slices.DeleteFunc(words.StartingLike(k.Text), func(word string) bool { return slices.Contains(others, word) })
	_, misspelt := product.Misspelt(k.Text, similar)
	fault := product.Absence{
		Owner: "The code", Noun: "key", Name: k.Text, Known: similar,
		Cite: func(name string) claim.Proof {
			f, line := source.Of(page.Index).Find(name)
			return claim.Proof{Path: f.Path, Line: line, Says: "has " + name}
		},
	}.Fault()
	fault.Subject = k.dotted()
	if misspelt && len(others) >= minKnown-1 || len(similar) > 0 && compounds >= minKnown {
		return claim.False(product.Likely(page, fault))
	}
	return claim.Abstain(claim.UnknownOwner)
}
