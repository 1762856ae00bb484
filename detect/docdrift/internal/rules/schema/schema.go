// Package schema checks the configuration examples in a document against a JSON
// Schema of the repository.
package schema

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/parallel"
	"audit/internal/pattern"
)

// Check reports the keys that a schema does not have. A page is held to the schemas
// among its artifacts, or else to those that the repository's file names announce.
func Check(ctx context.Context, in *claim.Input) (claim.Result, error) {
	announced := sync.OnceValue(func() []*schema { return announcedSchemas(in.Index) })
	faults, err := parallel.Map(ctx, in.Pages, func(page *claim.Page) []claim.Fault {
		var mapped []*schema
		for _, name := range page.Artifacts {
			mapped = appendSchema(mapped, in.Index.File(name))
		}
		if len(mapped) > 0 {
			return checkPage(page, func() []*schema { return mapped }, true)
		}
		return checkPage(page, announced, false)
	})
	return claim.Result{Faults: slices.Concat(faults...)}, err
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

func checkPage(page *claim.Page, schemas func() []*schema, mapped bool) []claim.Fault {
	var faults []claim.Fault
	blocks := page.Document().Blocks
	for i := range blocks {
		switch b := &blocks[i]; {
		case b.Kind == document.Table && mapped:
			faults = append(faults, checkTable(page, b, schemas())...)
		case b.Kind == document.Code && isData(b.Lang) && len(schemas()) > 0:
			keys := keysOf(b.Lang, b.Text)
			for k := range keys {
				keys[k].line += b.TextLine(0)
			}
			faults = append(faults, example{page, keys, mapped}.check(schemas())...)
		}
	}
	return faults
}

func isData(lang string) bool {
	return slices.Contains([]string{"json", "jsonc", "json5", "yaml", "yml", "toml"}, lang)
}

var dottedKey = pattern.Lazy(`^\w[\w.-]*$`)

// checkTable reads the first column as dotted keys.
func checkTable(page *claim.Page, table *document.Block, schemas []*schema) []claim.Fault {
	var keys []key
	for _, row := range table.Rows[1:] {
		if len(row.Cells) == 0 {
			continue
		}
		if name := strings.ReplaceAll(row.Cells[0].Plain(), "[]", ""); dottedKey().MatchString(name) {
			keys = append(keys, key{strings.Split(name, "."), row.Line})
		}
	}
	return example{page, keys, true}.check(schemas)
}

// example is a set of keys that may be meant for a schema.
type example struct {
	page   *claim.Page
	keys   []key
	mapped bool // the doc-map ties the page to the schema
}

// check holds the example to the schema that knows most of its keys. The example may
// be about another file altogether, so what a schema knows must outweigh what it does not.
func (e example) check(schemas []*schema) []claim.Fault {
	var faults []claim.Fault
	best := 0
	for _, s := range schemas {
		known, found := e.against(s)
		if known < best || known == best && len(found) >= len(faults) {
			continue
		}
		best, faults = known, found
	}
	typos := !slices.ContainsFunc(faults, func(f claim.Fault) bool { return !f.Sure })
	// Many formats share their first few keys, and differ in the next.
	alien := slices.ContainsFunc(faults, func(f claim.Fault) bool { return f.New == "" && !strings.Contains(f.Subject, ".") })
	if best >= 2*len(faults) && (e.mapped || best >= 3 && !alien || best >= 8) || e.mapped && (best >= len(faults) || typos) {
		return faults
	}
	return nil
}

func (e example) against(s *schema) (known int, faults []claim.Fault) {
	for _, k := range e.keys {
		name := k.path[len(k.path)-1]
		switch parent, _, listed := s.walk(k.path); {
		case listed:
			known++
		case name == "" || strings.ContainsAny(name[:1], "$<.") || claim.Placeholder(name):
		case len(k.path) == 1 && s.hasNested(name): // an excerpt from further in
		default:
			if fault, ok := e.fault(s, k, parent); ok {
				faults = append(faults, fault)
			}
		}
	}
	return known, faults
}

// fault describes a key that the schema does not list. Where the schema tolerates other
// keys, the doc-map and a key of nearly that name must both speak against it.
func (e example) fault(s *schema, k key, parent shape) (claim.Fault, bool) {
	above, name := k.path[:len(k.path)-1], k.path[len(k.path)-1]
	meant, likeness := claim.Nearest(name, parent.keys())
	if !parent.closed() && (!e.mapped || likeness != claim.Typo) {
		return claim.Fault{}, false
	}
	dotted := strings.Join(k.path, ".")
	fault := claim.Fault{
		Page: e.page, Line: k.line, Category: claim.MissingSymbol, Subject: dotted, Old: name, New: meant, Sure: likeness == claim.Typo,
		Summary: fmt.Sprintf("%s has no key %s", path.Base(s.file.Path), dotted),
	}
	if likeness == claim.Unlike {
		allowed := parent.keys()
		fault.Proof = []claim.Proof{{Path: s.file.Path, Line: s.line(above), Says: "allows only keys such as " + strings.Join(allowed[:min(len(allowed), 8)], ", ")}}
		fault.Proposal = "Use a key that the schema allows."
	} else {
		right := slices.Concat(above, []string{meant})
		fault.Proof = []claim.Proof{{Path: s.file.Path, Line: s.line(right), Says: "declares " + strings.Join(right, ".")}}
	}
	return fault, true
}

// hasNested reports whether the schema lists the key at any depth.
func (s *schema) hasNested(name string) bool {
	return strings.Contains(string(s.file.Text()), `"`+name+`":`)
}
