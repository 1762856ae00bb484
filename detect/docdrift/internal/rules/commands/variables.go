package commands

import (
	"context"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/parallel"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// variables are the names in capitals that occur outside the documents.
type variables struct {
	first map[string]*index.File // where each occurs, in the product if it does there
	names []string               // of those in the product, sorted
	built []string               // the prefixes from which names are put together
}

func findVariables(ctx context.Context, x *index.Index) *variables {
	files := slices.DeleteFunc(slices.Clone(x.Files()), func(f *index.File) bool { return f.Language.IsDocument() || f.Opaque() })
	found, _ := parallel.Map(ctx, files, variablesFact.Of) // the check reports a context that has ended
	vars := &variables{first: map[string]*index.File{}}
	inProduct := map[string]bool{}
	for i, traces := range found {
		product := files[i].Language != syntax.Unknown && isProduct(files[i])
		if product {
			vars.built = append(vars.built, traces.Prefixes...)
		}
		for _, name := range traces.Names {
			if vars.first[name] == nil || product && !inProduct[name] {
				vars.first[name], inProduct[name] = files[i], product
			}
		}
	}
	vars.names = slices.DeleteFunc(sortedKeys(inProduct), func(name string) bool { return !inProduct[name] })
	return vars
}

// traces are what a file of any kind shows of environment variables.
type traces struct{ Names, Prefixes []string }

var (
	variableShape = pattern.Lazy(`\b[A-Z][A-Z0-9]+(?:_[A-Z0-9]+)+\b`)
	prefixSetting = pattern.Lazy(`(?i)(?:prefix|envconfig\.\w+|autoenv|\.env)\w*['"]?\s*(?:[(=,]|:=?)[\s\w&=]{0,20}['"](\w+?)_?['"]`)
)

var variablesFact = index.Fact[traces]{Name: "variables", Compute: func(f *index.File) (traces, error) {
	var t traces
	text := string(f.Peek())
	for name := range strings.FieldsFuncSeq(text, func(c rune) bool { return c != '_' && (c < 'A' || c > 'Z') && (c < '0' || c > '9') }) {
		switch {
		case len(name) < 3 || name[0] < 'A' || name[0] == '_' || !strings.Contains(name, "_"):
		case strings.HasSuffix(name, "_"):
			t.Prefixes = append(t.Prefixes, name)
		default:
			t.Names = append(t.Names, name)
		}
	}
	for line := range strings.Lines(text) {
		if !containsAny(line, "env", "Env", "ENV") {
			continue
		}
		if match := prefixSetting().FindStringSubmatch(line); match != nil {
			t.Prefixes = append(t.Prefixes, strings.ToUpper(match[1])+"_")
		}
		if containsAny(line, "AutomaticEnv", "BaseSettings", "envPrefix:", "Environment::with_prefix") {
			t.Prefixes = append(t.Prefixes, "") // each setting has a variable
		}
	}
	slices.Sort(t.Names)
	slices.Sort(t.Prefixes)
	return traces{slices.Compact(t.Names), slices.Compact(t.Prefixes)}, nil
}}

// checkVariables checks the environment variables that bear the project's name, or nearly a known one's.
func (v *visit) checkVariables() {
	// An agent's skill has scripts and services of its own, which may share the project's name.
	skill := strings.Contains("/"+v.page.Path, "/skills/")
	for _, w := range namedVariables(v.doc) {
		prefix, _, _ := strings.Cut(w.Text, "_")
		ours := !skill && v.catalog().projects[strings.ToLower(prefix)]
		if claim.Placeholder(w.Text[len(prefix):]) || !ours && !v.isEnvironment(w) {
			continue
		}
		vars := v.variables()
		if vars.first[w.Text] != nil || slices.ContainsFunc(vars.built, func(built string) bool { return strings.HasPrefix(w.Text, built) }) {
			continue
		}
		family := slices.DeleteFunc(slices.Clone(vars.names), func(name string) bool { return !strings.HasPrefix(name, prefix+"_") })
		// Without both the project's name and the look of a variable, it must be a slip for a known one.
		meant, likeness := claim.Nearest(w.Text, family)
		slip := likeness == claim.Typo && !strings.ContainsAny(meant+w.Text, "0123456789") && len(w.Text) > len(prefix)+4
		if len(family) == 0 || v.isReaders(w.Text) || !slip && (!ours || !v.isEnvironment(w)) {
			continue
		}
		v.missing(w, "The code", "environment variable", family, func(name string) claim.Proof {
			before, _, _ := strings.Cut(string(vars.first[name].Text()), name)
			return claim.Proof{Path: vars.first[name].Path, Line: 1 + strings.Count(before, "\n"), Says: "uses " + name}
		})
	}
}

func namedVariables(doc *document.Document) []word {
	var found []word
	scan := func(text string, line int) {
		for part := range strings.Lines(text) {
			if code, _, _ := strings.Cut(part, "#"); strings.Contains(code, "_") {
				for _, name := range variableShape().FindAllString(code, -1) {
					found = append(found, word{name, line})
				}
			}
			line++
		}
	}
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		if b.Kind != document.Code || isShell(b.Lang) || isPlain(b.Lang) || b.Lang == "env" || b.Lang == "dotenv" {
			scan(b.Text, b.TextLine(0))
		}
		for _, row := range b.Rows {
			for _, cell := range row.Cells {
				scan(cell.Text, row.Line)
			}
		}
	}
	return found
}

// isEnvironment tells a variable from a constant of the same look.
func (v *visit) isEnvironment(w word) bool {
	line := v.page.File.Lines(w.Line, w.Line)
	return !containsAny(line, w.Text+"*", w.Text+"<", w.Text+"{") && (strings.Contains(line, w.Text+"=") || containsAny(v.context(w.Line), "environment", "env var", "环境变量"))
}

// isReaders reports whether the page's examples read the variable themselves.
func (v *visit) isReaders(name string) bool {
	return slices.ContainsFunc(v.doc.Blocks, func(b document.Block) bool {
		return b.Kind == document.Code && containsAny(b.Text, "$"+name, "${"+name, "."+name, `"`+name+`"`, "'"+name+"'")
	})
}
