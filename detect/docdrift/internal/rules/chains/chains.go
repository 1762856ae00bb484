// Package chains checks Rust and Java examples by following each chain of names, such
// as Client::new(url)?.get(path), through the repository's declarations. It reads
// tokens, since an example is seldom a whole program, and stops at the first doubt.
package chains

import (
	"context"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/lang/java"
	"audit/internal/lang/rust"
	"audit/internal/parallel"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Check examines the Rust and Java fences of every page.
func Check(ctx context.Context, in *claim.Input) (claim.Result, error) {
	rustDialect, javaDialect := rustSyntax{rust.Of(in.Index)}, javaSyntax{java.Of(in.Index)}
	faults, err := parallel.Map(ctx, in.Pages, func(page *claim.Page) []claim.Fault {
		return slices.Concat(checkPage(page, rustDialect, syntax.Rust, "rust", "rs"), checkPage(page, javaDialect, syntax.Java, "java"))
	})
	return claim.Result{Faults: slices.Concat(faults...)}, err
}

// dialect is what differs between the languages.
type dialect interface {
	lang.Resolver
	// Named returns the only public type with a simple name.
	Named(name string) *lang.Symbol
	// declare reads an example's imports, and hides the names that it defines.
	declare(r *reader)
	// bind notes the variables that are introduced at the token, and returns where to read on.
	bind(r *reader, at int) int
	// start returns the value of a chain that begins with more than a known name, and its end.
	start(r *reader, at int) (value, int)
	// suffix reads what may follow a value besides a member, and returns where that ends.
	suffix(r *reader, v value, at int) (value, int)
}

// reader goes through a page's examples in one language. Names carry over from one to the next.
type reader struct {
	dialect
	tokens
	page *claim.Page

	names     map[string]value // a zero value hides one of the repository's names
	confirmed map[*lang.Symbol]bool
	faults    []suspicion
	depth     int
}

// suspicion is a fault that may rest on a guess at what an unimported name means.
type suspicion struct {
	claim.Fault
	guess *lang.Symbol
}

func checkPage(page *claim.Page, d dialect, language syntax.Language, labels ...string) []claim.Fault {
	fences := slices.DeleteFunc(slices.Clone(page.Document().Blocks), func(b document.Block) bool { return b.Kind != document.Code || !slices.Contains(labels, b.Lang) })
	if len(fences) == 0 || len(d.Modules()) == 0 {
		return nil
	}
	r := &reader{dialect: d, page: page, names: map[string]value{}, confirmed: map[*lang.Symbol]bool{}}
	for i := range fences {
		if trail := page.Document().Trail(fences[i].Line); i > 0 && slices.ContainsFunc(trail, func(h *document.Block) bool { return h.Level <= 2 && h.Line > fences[i-1].Line }) {
			r.leaveSection()
		}
		r.tokens = tokenize(language, &fences[i])
		d.declare(r)
		r.read(0, len(r.list))
	}
	var faults []claim.Fault
	for _, s := range r.faults {
		if s.guess == nil || r.confirmed[s.guess] || s.Sure || isDistinctive(s.guess, s.New != "") {
			faults = append(faults, s.Fault)
		}
	}
	return faults
}

// importAll brings in the types and modules of an owner, which may be nil.
func (r *reader) importAll(owner *lang.Symbol) {
	if owner == nil {
		return
	}
	members, _ := r.Members(owner)
	for _, m := range members {
		if _, hidden := r.names[m.Name]; m.Public && !hidden && (m.Kind == decl.Type || m.Kind == decl.Module) {
			r.names[m.Name] = value{symbol: m}
		}
	}
}

func (r *reader) leaveSection() {
	for name, v := range r.names {
		v.distant = v.instance
		r.names[name] = v
	}
}

// read checks the chains between two tokens.
func (r *reader) read(from, to int) {
	const maxDepth = 50
	if r.depth++; r.depth < maxDepth {
		for at := from; at < to; {
			if next := r.bind(r, at); next > at {
				at = next
				continue
			}
			_, next := r.chain(at)
			at = max(next, at+1)
		}
	}
	r.depth--
}

// assign gives a variable the value of the expression at the token, if that is one whole chain.
func (r *reader) assign(name string, at int) int {
	v, end := r.chain(at)
	if r.names[name] = (value{}); r.text(end) == ";" && v.instance {
		r.names[name] = value{symbol: v.symbol, instance: true, guess: v.guess}
	}
	return end
}

// hide forgets the names between two tokens, as a pattern or parameter list rebinds them.
func (r *reader) hide(from, to int) {
	for at := from; at < to; at++ {
		if r.names[r.text(at)].instance {
			r.names[r.text(at)] = value{}
		}
	}
}

// meaning returns what a name stands for. One that the page neither imports nor defines
// is guessed to be the repository's type of that name.
func (r *reader) meaning(name string) value {
	if v, known := r.names[name]; known || !isCapitalised(name) || isStandard(name) {
		return v
	}
	t := r.Named(name)
	return value{symbol: t, guess: t}
}

// isDistinctive reports whether a type's name is unlikely to be another library's: it is
// the project's own, or has several words and a member like the missing one.
func isDistinctive(t *lang.Symbol, hasNamesake bool) bool {
	module := t.Owner
	for module.Import == "" {
		module = module.Owner
	}
	outer := strings.FieldsFunc(module.Import, func(c rune) bool { return c == '.' || c == ':' })
	return hasNamesake && (len(claim.Words(t.Name)) > 1 || slices.Contains(outer[:min(len(outer), 2)], strings.ToLower(t.Name)))
}

func isCapitalised(name string) bool { return name != "" && name[0] >= 'A' && name[0] <= 'Z' }

// isStandard reports whether an example would take the name from its language unless it said otherwise.
func isStandard(name string) bool {
	return slices.Contains([]string{
		"String", "Object", "Integer", "System", "List", "Map", "Set", "Optional", "Stream", "Streams", "File", "Files", "Path", "Paths", "Arrays", "Collections",
		"Objects", "Thread", "Duration", "Instant", "Date", "Pattern", "Logger", "Type", "Error", "Result", "Option", "Vec", "Box", "Command", "Default", "Self",
	}, name)
}
