package funcs

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"audit/internal/syntax"
)

var corpus = flag.String("corpus", "", "a folder of real code on which to check the readers and the sieve")

var usual = Metrics{Cognitive: 15, Cyclomatic: 20, Nesting: 4, Lines: 100, Params: 6}

func describe(found []*Function) []string {
	var all []string
	for _, fn := range found {
		all = append(all, fmt.Sprintf("%s %d-%d %v %d %x", fn.Name, fn.Line, fn.EndLine, fn.Metrics, fn.Statements, fn.Shape))
	}
	return all
}

// compare fails if the sieve changes what is found in source that parses. It
// returns all the functions, and the bytes that were left to parse.
func compare(t *testing.T, name string, text []byte, limits Metrics) (all []*Function, parsed int, err error) {
	t.Helper()
	code := sourceOf(name, text)
	all, err = code.whole().parse(everything)
	if err != nil {
		return nil, 0, err
	}
	want := describe(slices.DeleteFunc(slices.Clone(all), func(fn *Function) bool { return !fn.Over(limits) }))
	found, err := Find(code.lang, code.src, Options{Limits: limits})
	if got := describe(found); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s, limits %v: %v\nsifted %q\nwhole  %q", name, limits, err, got, want)
	}
	e, _ := code.excerpt(limits)
	return all, len(e.text), nil
}

// A bound that is one too low shows only at a limit that a function just exceeds,
// so each metric of each function is tried as the only limit in reach.
func TestSieveLosesNothing(t *testing.T) {
	for name, grammar := range grammars {
		if hasReader(syntax.LanguageOf(name)) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			size, parsed := 0, 0
			for seed := range uint64(25) {
				source := []byte(grammar.expand(rand.New(rand.NewPCG(seed, 1)), "FILE", 0))
				all, left, err := compare(t, name, source, usual)
				size, parsed = size+len(source), parsed+left
				for _, limits := range justBelow(all) {
					_, _, _ = compare(t, name, source, limits)
				}
				if err != nil || t.Failed() {
					t.Fatalf("seed %d: %v\n%s", seed, err, source)
				}
			}
			if parsed >= size {
				t.Errorf("the sieve left all %d bytes to parse", size)
			}
		})
	}
}

func justBelow(all []*Function) []Metrics {
	const far = 1 << 20
	var limits []Metrics
	for _, fn := range all[:min(len(all), 4)] {
		limits = append(limits,
			Metrics{fn.Cognitive - 1, far, far, far, far}, Metrics{far, fn.Cyclomatic - 1, far, far, far},
			Metrics{far, far, fn.Nesting - 1, far, far}, Metrics{far, far, far, fn.Lines - 1, far}, Metrics{far, far, far, far, fn.Params - 1})
	}
	return slices.DeleteFunc(limits, func(m Metrics) bool { return min(m.Cognitive, m.Cyclomatic, m.Nesting, m.Lines, m.Params) < 1 })
}

// Run it with: go test ./internal/syntax/funcs -run SieveOnCorpus -v -corpus DIR
func TestSieveOnCorpus(t *testing.T) {
	files, size, parsed := 0, 0, 0
	eachFile(t, func(lang syntax.Language) bool { return cuesOf(lang) != nil }, func(name string, source []byte) {
		if _, left, err := compare(t, name, source, usual); err == nil {
			_, _, _ = compare(t, name, source, Metrics{Cognitive: 5, Cyclomatic: 6, Nesting: 2, Lines: 25, Params: 3})
			files, size, parsed = files+1, size+len(source), parsed+left
		}
	})
	t.Logf("%d files that parse, %d bytes, of which %d are left to parse", files, size, parsed)
}

func FuzzFind(f *testing.F) {
	for name, source := range sameFunction {
		f.Add(name, source)
	}
	f.Fuzz(func(t *testing.T, name, source string) {
		lang := syntax.LanguageOf(name)
		if !lang.IsCode() {
			return
		}
		found, _ := Find(lang, []byte(source), Options{Limits: Metrics{1, 2, 1, 3, 1}})
		for _, fn := range found {
			if fn.Line < 1 || fn.EndLine < fn.Line || fn.EndLine > strings.Count(source, "\n")+1 {
				t.Errorf("%s stands at lines %d-%d", fn.Name, fn.Line, fn.EndLine)
			}
		}
	})
}
