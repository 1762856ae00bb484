package schema

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
)

func schemaKeyRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "schema-key", Severity: detect.Medium,
		Summary: "A configuration example has a key that the repository's JSON Schema does not allow.",
		Doc: "`max_conns` in a JSON, YAML, TOML or INI example, where the schema forbids other keys and lists `maxConns`.\n\n" +
			"A page is checked against the schemas among its artifacts in the doc-map, and then its tables are too. " +
			"Otherwise an example is checked against a file with `schema` in its name that lists most of its keys. " +
			"If the code reads the key all the same, it is the schema that lags, and the finding is low.",
		Abstains: []*detect.Reason{claim.OpenOwner, claim.StandIn},
	}, schemaKeys, func(page *claim.Page, k schemaKey) claim.Ruling {
		ruling := judgeSchemaKey(k)
		// If the code decodes the key, it is the schema that lags.
		if ruling.Outcome == detect.False && !k.mapped && !ruling.Fault.Sure && isDecoded(page, k) {
			fault := ruling.Fault
			fault.Severity, fault.New = detect.Low, ""
			fault.Proof = []claim.Proof{{Path: k.schema.file.Path, Says: "forbids " + k.dotted() + ", although the code reads it"}}
			fault.Proposal = "Add the key to the schema, or an editor will reject this example."
		}
		return ruling
	})
}

// isDecoded reports whether the type that the key's object fills has the key.
func isDecoded(page *claim.Page, k schemaKey) bool {
	return slices.ContainsFunc(objectsOf(page), func(o *object) bool {
		holdsKey := slices.ContainsFunc(o.keys, func(own key) bool { return own.Claim == k.Claim })
		return holdsKey && o.model != nil && o.model.lookup(k.Text) != nil
	})
}

// schemasFor returns the schemas among the page's artifacts, or else those that the repository's file names announce.
func schemasFor(page *claim.Page) (schemas []*schema, mapped bool) {
	for _, name := range page.Artifacts {
		schemas = appendSchema(schemas, page.Index.File(name))
	}
	if len(schemas) > 0 {
		return schemas, true
	}
	return index.Shared(page.Index, announcedSchemas), false
}

func appendSchema(schemas []*schema, f *index.File) []*schema {
	if f == nil || path.Ext(f.Path) != ".json" || f.Opaque() || schemaFact.Of(f) == nil {
		return schemas
	}
	return append(schemas, schemaFact.Of(f))
}

func announcedSchemas(x *index.Index) []*schema {
	var schemas []*schema
	for _, f := range x.Files() {
		if strings.HasSuffix(f.Path, ".json") && strings.Contains(path.Base(f.Path), "schema") && x.AuditsPath(f) {
			schemas = appendSchema(schemas, f)
		}
	}
	return schemas
}

// schemaKey is a key in a passage that is taken to follow the schema.
type schemaKey struct {
	key
	schema *schema
	mapped bool // the doc-map ties the page to the schema
}

func schemaKeys(page *claim.Page) []schemaKey {
	return claim.Once(page, func(page *claim.Page) []schemaKey {
		var keys []schemaKey
		for _, p := range passagesOf(page) {
			if p.kind == span {
				continue
			}
			schemas, mapped := schemasFor(page)
			best := bestFit(p, schemas, mapped)
			if !best.convinces() {
				continue
			}
			for _, k := range p.keys {
				// A list that nobody tied to the schema may name anything besides its keys.
				if mapped || p.kind == example || best.schema.lists(k.path) {
					keys = append(keys, schemaKey{k, best.schema, mapped})
				}
			}
		}
		return keys
	})
}

// fit is how well a passage follows a schema.
type fit struct {
	schema          *schema
	mapped          bool
	known, refused  int
	misspelt        int  // of the refused keys
	foreignAtTheTop bool // a refused key at the top resembles none of the schema's
}

func bestFit(p passage, schemas []*schema, mapped bool) fit {
	var best fit
	for _, s := range schemas {
		f := fit{schema: s, mapped: mapped}
		if !mapped && !slices.ContainsFunc(p.keys, func(k key) bool { return s.lists(k.path) }) {
			continue
		}
		for _, k := range p.keys {
			f.count(schemaKey{k, s, mapped})
		}
		if best.schema == nil || f.known > best.known || f.known == best.known && f.refused < best.refused {
			best = f
		}
	}
	return best
}

func (f *fit) count(k schemaKey) {
	if k.schema.lists(k.path) {
		f.known++
		return
	}
	ruling := judgeSchemaKey(k)
	if ruling.Outcome != detect.False {
		return
	}
	f.refused++
	if ruling.Fault.Sure {
		f.misspelt++
	}
	if ruling.Fault.New == "" && len(k.path) == 1 {
		f.foreignAtTheTop = true
	}
}

// convinces reports whether the passage is meant for the schema, and not for another file altogether.
func (f fit) convinces() bool {
	// Many formats share their first few keys, such as name and version, and differ in the next.
	const (
		fewKeys  = 3
		manyKeys = 8
	)
	switch {
	case f.schema == nil:
		return false
	case f.mapped:
		return f.known >= f.refused || f.misspelt == f.refused
	case !most(f.known, f.known+f.refused):
		return false
	case f.foreignAtTheTop:
		return f.known >= manyKeys
	}
	return f.known >= fewKeys
}

func judgeSchemaKey(k schemaKey) claim.Ruling {
	s := k.schema
	parent, _, listed := s.walk(k.path)
	if listed {
		return claim.Holds(s.file.Path, s.line(k.path))
	}
	isMisspelt := func() bool {
		_, misspelt := product.Misspelt(k.Text, parent.keys())
		return misspelt
	}
	switch {
	case k.isStandIn():
		return claim.Abstain(claim.StandIn)
	case len(k.path) == 1 && s.lines[k.Text] != nil:
		return claim.NotOne() // an excerpt from further in
	case !parent.closed() && (!k.mapped || !isMisspelt()):
		return claim.Abstain(claim.OpenOwner)
	}
	above := k.path[:len(k.path)-1]
	fault := product.Absence{
		Noun: "key", Name: k.Text, Known: parent.keys(),
		Cite: func(name string) claim.Proof {
			right := slices.Concat(above, []string{name})
			return claim.Proof{Path: s.file.Path, Line: s.line(right), Says: "declares " + strings.Join(right, ".")}
		},
	}.Fault()
	fault.Subject, fault.Summary = k.dotted(), fmt.Sprintf("%s has no key %s", path.Base(s.file.Path), k.dotted())
	return claim.False(fault)
}

func (s *schema) lists(path []string) bool {
	_, _, listed := s.walk(path)
	return listed
}
