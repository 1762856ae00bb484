package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/lang"
	"audit/internal/pattern"
)

func defaultRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "config-default", Severity: detect.Low,
		Summary: "A configuration key's default is not the one that the schema or the code gives it.",
		Doc: "A table of keys has `30` in its column of defaults for `timeout`, where the JSON Schema has `\"default\": 60`. " +
			"Without a schema, the default is the field's initialiser or its `default` tag, " +
			"the value in a table of defaults such as `DEFAULTS = {...}`, or a constant such as `DefaultTimeout`.",
		Abstains: []*detect.Reason{claim.UnknownValue},
	}, statedDefaults, judgeDefault)
}

func undocumentedKeyRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "undocumented-key", Severity: detect.Low,
		Summary: "A table or list gives nearly all keys of a configuration type, and lacks one.",
		Doc: "The list has at least six of the type's keys, and lacks at most three, and no more than one for every six. " +
			"A key that is hidden or deprecated is no omission, nor is one that any page names.",
	}, omittedKeys, judgeOmission)
}

// statedDefault is a value that a table or list gives as a key's default.
type statedDefault struct {
	claim.Claim
	key    key
	stated claim.Stated
	actual lang.Value // null if it is not known
	at     claim.Proof
}

func statedDefaults(page *claim.Page) []statedDefault {
	var found []statedDefault
	seen := map[int]bool{} // lines
	add := func(k key, actual func(stated string) (lang.Value, claim.Proof)) {
		if k.about == "" || seen[k.Line] {
			return
		}
		seen[k.Line] = true
		stated, ok := claim.Default(k.about)
		if !ok {
			return
		}
		d := statedDefault{key: k, stated: stated}
		d.Line, d.Text = k.Line+strings.Count(k.about[:stated.Offset], "\n"), strings.Trim(stated.Text, `"'`)
		d.actual, d.at = actual(d.Text)
		found = append(found, d)
	}
	for _, k := range schemaKeys(page) {
		add(k.key, func(string) (lang.Value, claim.Proof) {
			return k.schema.defaultOf(k.path), claim.Proof{Path: k.schema.file.Path, Line: k.schema.line(k.path), Says: "declares " + k.dotted()}
		})
	}
	for _, o := range objectsOf(page) {
		for _, k := range o.keys {
			if s := o.listedSetting(k); s != nil {
				add(k, func(stated string) (lang.Value, claim.Proof) { return s.defaultFor(page, stated) })
			}
		}
	}
	if page.Content == nil {
		found = append(found, slices.DeleteFunc(describedDefaults(page), func(d statedDefault) bool { return seen[d.Line] })...)
	}
	return found
}

// defaultFor returns the setting's own default, or else that of a constant named for it, unless the code has the stated one too.
func (s *setting) defaultFor(page *claim.Page, stated string) (lang.Value, claim.Proof) {
	if own := s.defaultValue(); own.Kind != lang.Null {
		return own, s.proof()
	}
	named, at, ok := product.NamedDefault(page.Index, s.field.Name, s.file.Path)
	if !ok || claim.Literal(stated) != named && product.GivesValue(page.Index, s.field.Name, stated) {
		return lang.Value{}, s.proof()
	}
	return named, at
}

// listedSetting returns the setting that a key of a list stands for, if the list is of a type that is decoded.
func (o *object) listedSetting(k key) *setting {
	if o.kind != listing || o.model == nil || !o.model.serialised && !o.model.isTable {
		return nil
	}
	return o.model.lookup(k.Text)
}

// defaultOf returns a key's default, or null if it has none that is a plain value.
func (s *schema) defaultOf(path []string) lang.Value {
	_, alternatives, _ := s.walk(path)
	for _, n := range alternatives {
		if n == nil || n.Default == nil {
			continue
		}
		var text string
		if json.Unmarshal(n.Default, &text) == nil {
			return lang.Value{Kind: lang.String, Text: text}
		}
		if value := claim.Literal(string(n.Default)); value.Kind != lang.String {
			return value
		}
	}
	return lang.Value{}
}

func judgeDefault(_ *claim.Page, d statedDefault) claim.Ruling {
	if d.actual.Kind == lang.Null {
		return claim.Abstain(claim.UnknownValue)
	}
	if !d.stated.Contradicts(d.actual) {
		return claim.Holds(d.at.Path, d.at.Line)
	}
	return claim.False(claim.Fault{
		Category: claim.DefaultDrift, Subject: d.key.dotted() + " default", Proof: []claim.Proof{d.at},
		Summary: fmt.Sprintf("%s defaults to %s, not %s", d.key.dotted(), claim.Show(d.actual), d.stated.Text),
		New:     strings.Trim(claim.Show(d.actual), `"`),
	})
}

// omittedKey is a key that a list should have. Its claim stands at the list's last entry.
type omittedKey struct {
	claim.Claim
	model   *model
	setting *setting
}

func omittedKeys(page *claim.Page) []omittedKey {
	var omitted []omittedKey
	for _, o := range objectsOf(page) {
		if o.kind != listing || o.model == nil || !o.model.serialised {
			continue
		}
		lacking := slices.DeleteFunc(slices.Clone(o.model.settings), func(s *setting) bool {
			isListed := slices.ContainsFunc(o.keys, func(k key) bool { return o.model.byKey[product.Fold(k.Text)] == s })
			return isListed || s.isUnadvertised()
		})
		if !product.NearlyAll(o.known, len(lacking)) {
			continue
		}
		for _, s := range lacking {
			if !isDocumented(page.Repository, s) {
				omitted = append(omitted, omittedKey{claim.Claim{Line: o.keys[len(o.keys)-1].Line, Text: s.names[0]}, o.model, s})
			}
		}
	}
	return omitted
}

var unadvertised = pattern.Lazy(`(?i)deprecat|obsolete|legacy|\b(?:internal|hidden|undocumented|experimental|unused)\b`)

// isUnadvertised reports whether the code marks the setting as none for the docs, be it only in a remark beside it.
func (s *setting) isUnadvertised() bool {
	remarks := strings.Join(claim.Words(s.names[0]), " ") + " " + s.field.Doc + " " + s.file.Lines(s.field.Line, s.field.Line)
	return s.field.Hidden || s.field.Deprecated || strings.HasPrefix(s.names[0], "_") || unadvertised().MatchString(remarks)
}

func isDocumented(repo *claim.Repository, s *setting) bool {
	return slices.ContainsFunc(repo.Documents(), func(page *claim.Page) bool {
		return slices.ContainsFunc(s.names, func(name string) bool { return product.PageHas(page, name) })
	})
}

func judgeOmission(page *claim.Page, o omittedKey) claim.Ruling {
	added := page.Change != nil && !slices.ContainsFunc(modelsOf(page.Change.Before).byName[o.model.decl.Name], func(m *model) bool {
		return m.lookup(o.Text) != nil
	})
	return claim.False(product.Omission(o.model.decl.Name, "key", o.Text, o.setting.proof(), added))
}
