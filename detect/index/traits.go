package index

import (
	"path"
	"strings"

	"audit/internal/glob"
	"audit/internal/syntax"
)

// Traits are the reasons for which a file usually yields no findings.
type Traits uint8

// The traits. Test includes fixtures; Generated includes minified code.
const (
	Test Traits = 1 << iota
	Generated
	Vendored
)

var generatedFact = Tracked(Fact[bool]{
	Name:    "generated",
	Compute: func(f *File) (bool, error) { return syntax.LooksGenerated(f.Language, f.Text()), nil },
})

// Traits returns what f's path, its text, the files around it and .gitattributes say of it.
func (x *Index) Traits(f *File) Traits {
	traits := f.traitsOfPath() | x.traitsOfPlace(f)
	if isServedLibrary(f) {
		traits |= Vendored
	}
	if traits&Generated == 0 && generatedFact.Of(f) {
		traits |= Generated
	}
	return x.applyAttributes(f.Path, traits)
}

// pathTraits returns those of f's traits that are known without reading it.
func (x *Index) pathTraits(f *File) Traits { return x.applyAttributes(f.Path, f.traitsOfPath()) }

// traitsOfPath remembers its answer, as each family and each tree asks it of every file.
func (c *content) traitsOfPath() Traits {
	const known = 1 << 8
	if c.pathTraits.Load() == 0 {
		c.pathTraits.Store(known | uint32(traitsOfPath(c.entry.Path)))
	}
	return Traits(c.pathTraits.Load() &^ known)
}

func traitsOfPath(name string) Traits {
	dir, base := path.Split(name)
	traits := traitsOfName(base)
	for folder := range strings.SplitSeq(dir, "/") {
		traits |= traitsOfFolder(folder)
	}
	return traits
}

func traitsOfFolder(folder string) Traits {
	lower := strings.ToLower(folder)
	switch strings.Trim(lower, "_") {
	case "test", "tests", "testdata", "test-data", "test_data", "spec", "fixture", "fixtures", "testfixtures",
		"mocks", "snapshots", "e2e", "cypress", "benches", "benchmarks", "androidtest", "commontest", "jvmtest", "integrationtest":
		return Test
	case "vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "node_modules",
		"bower_components", "bundled", "site-packages", ".yarn":
		return Vendored
	case "generated", "generated-sources", ".next", ".nuxt", ".svelte-kit":
		return Generated
	}
	switch {
	case lower == "dist" && folder == lower:
		return Generated
	case hasSuffix(lower, ".test", ".tests", ".unittests", "-tests", "_tests", "-test", "_test"):
		return Test
	}
	return 0
}

func traitsOfName(base string) Traits {
	stem := strings.TrimSuffix(base, path.Ext(base))
	lower := strings.ToLower(stem)
	switch lang := syntax.LanguageOf(base); {
	case !lang.IsCode():
		return 0
	case hasSuffix(lower, ".min", "-min", ".bundle", ".pb", ".pb.gw", "_pb", "_pb2", "_pb2_grpc", ".gen", ".generated",
		"_generated", ".g", ".designer"), strings.HasPrefix(lower, "zz_generated"):
		return Generated
	case isTestName(lang, stem):
		return Test
	}
	return 0
}

func isTestName(lang syntax.Language, stem string) bool {
	lower := strings.ToLower(stem)
	switch lang {
	case syntax.Go:
		return strings.HasSuffix(stem, "_test")
	case syntax.Java, syntax.Kotlin, syntax.CSharp, syntax.PHP:
		return hasSuffix(stem, "Test", "Tests", "TestCase")
	case syntax.Ruby:
		return hasSuffix(lower, "_test", "_spec") || strings.HasPrefix(lower, "test_")
	}
	if lang.IsScript() {
		return lower == "test" || hasSuffix(lower, ".test", ".spec", ".test-d", ".tst", ".cy", ".e2e", ".e2e-spec", ".bench", ".stories", "_test")
	}
	return lower == "tests" || lower == "conftest" || strings.HasPrefix(lower, "test_") || hasSuffix(lower, "_test", "_tests", "_unittest", "-test")
}

func hasSuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

// attribute is one linguist-generated or linguist-vendored rule of a .gitattributes file.
type attribute struct {
	dir   string
	files glob.Pattern
	trait Traits
	set   bool
}

func (x *Index) applyAttributes(name string, traits Traits) Traits {
	for _, a := range x.attributes() {
		if rest, ok := strings.CutPrefix(name, a.dir); !ok || !a.files.Matches(rest) {
			continue
		}
		if traits &^= a.trait; a.set {
			traits |= a.trait
		}
	}
	return traits
}

func (x *Index) readAttributes() []attribute {
	var rules []attribute
	if f := x.byPath[".gitattributes"]; f != nil {
		rules = parseAttributes("", string(f.Text())) // first, so that deeper files override it
	}
	for _, f := range x.files {
		if dir, ok := strings.CutSuffix(f.Path, "/.gitattributes"); ok {
			rules = append(rules, parseAttributes(dir+"/", string(f.Text()))...)
		}
	}
	return rules
}

func parseAttributes(dir, text string) []attribute {
	traits := map[string]Traits{"linguist-generated": Generated, "linguist-vendored": Vendored}
	var rules []attribute
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0][0] == '#' {
			continue
		}
		for _, field := range fields[1:] {
			name, value, _ := strings.Cut(field, "=")
			if trait, ok := traits[strings.TrimPrefix(name, "-")]; ok {
				rules = append(rules, attribute{dir, glob.New(fields[0]), trait, value != "false" && name[0] != '-'})
			}
		}
	}
	return rules
}
