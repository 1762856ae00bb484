package origin

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/intern"
	"audit/internal/pattern"
)

var (
	benchmarkFolder = pattern.Lazy(`(?i)^_?(?:bench(?:es|marks?)?|perf[-_]test(?:s|ing)|labs|experiments)$`)
	// scaffold matches a file of a project that is kept as a template, to be copied to its users.
	scaffold = pattern.Lazy(`(?:^|/)templates?(?:-[\w-]+)?/(?:[^/]+/)+src/.*\.(?:[cm]?[jt]sx?|vue|svelte)$`)
	// admission matches a comment that opens by saying where its code came from. It needs no address.
	admission = pattern.Rare(`(?m)^\W*(?i:(?:adapted|copied|forked|ported|vendored|borrowed) from|(?:a )?port of) \S|` +
		`^\W*(?i:copy from) \S+ [A-Z]`)
	deprecation = pattern.Rare(`(?m)@[Dd]eprecated\b|^\s*// Deprecated: |#!?\[deprecated\b|\[Obsolete\b`)
	// generation matches a notice within a function that a tool keeps up to date.
	generation   = pattern.Rare(`(?im)^\s*(?://|#|/?\*).*\b(?:auto-?generated (?:by|via|with)|do not edit manually)\b`)
	numberedStep = pattern.Lazy(`(?im)^\s*(?://|#|/?\*)\s*(?:step )?\d+(?:\.\d+)*[.:)] `)
	// preambleLine matches a line that may stand before a file's first declaration.
	preambleLine = pattern.Lazy(`^\s*(?:$|(?:package|import|from|using|use|namespace)\b)`)
	typeLine     = pattern.Lazy(`^(?:(?:public|final|abstract|internal|static) )*(?:class|interface|enum|object) `)
	annotation   = pattern.Lazy(`^(?:@\w|\[[A-Z])`)
)

// IsTooling reports whether the file is a benchmark, an experiment, a scaffold, a packaging script or in
// a hidden folder. The product does not run such code, and it often cannot import the rest.
func IsTooling(name string) bool {
	if name == "setup.py" || strings.Contains(name, "template") && scaffold().MatchString(name) {
		return true
	}
	folders := strings.Split(path.Dir(name), "/")
	// Deeper down, a folder of benchmarks may be the product.
	isBenchmark := benchmarkFolder().MatchString(folders[0])
	return isBenchmark || slices.ContainsFunc(folders, func(folder string) bool { return len(folder) > 1 && folder[0] == '.' })
}

func admitsCopy(comment string) bool { return admission().MatchString(comment) }

// isAttributeLine reports whether the line is a comment, or an annotation between it and what it describes.
func isAttributeLine(line string) bool {
	line = strings.TrimLeft(line, spaces)
	return isCommentLine(line) || (strings.HasPrefix(line, "@") || strings.HasPrefix(line, "[")) && annotation().MatchString(line)
}

// IsFrozen reports whether the function on these lines is one that nobody edits: it, its file or
// its folder's entry is deprecated, or a generator has signed it.
func IsFrozen(x *index.Index, f *index.File, line, endLine int) bool {
	first := line
	for first > 1 && isAttributeLine(f.Lines(first-1, first-1)) {
		first--
	}
	if deprecation().MatchString(f.Lines(first, line)) || deprecatedFact.Of(f) {
		return true
	}
	if generation().MatchLine(f.Lines(line, endLine)) {
		return true
	}
	if !f.Language.IsScript() {
		return false
	}
	for dir := path.Dir(f.Path); dir != "."; dir = path.Dir(dir) {
		for _, entry := range []string{"/index.ts", "/index.js"} {
			if entry := x.File(dir + entry); entry != nil && deprecatedFact.Of(entry) {
				return true
			}
		}
	}
	return false
}

var deprecatedFact = index.Fact[bool]{
	Name: "deprecated", Transient: true,
	Compute: func(f *index.File) (bool, error) { return deprecation().MatchString(fileComments(f)), nil },
}

// fileComments returns the comments that speak of the whole file: those among its imports, and
// those on the class with which it opens. One on a function speaks only of that.
func fileComments(f *index.File) string {
	const longest = 8192
	text := f.Peek()
	var kept, pending strings.Builder
	for line := range strings.Lines(intern.View(text[:min(len(text), longest)])) {
		switch {
		case isAttributeLine(line):
			pending.WriteString(line)
		case preambleLine().MatchString(line):
			kept.WriteString(pending.String())
			pending.Reset()
		case typeLine().MatchString(line):
			return kept.String() + pending.String()
		default:
			return kept.String()
		}
	}
	return kept.String()
}

// FollowsSpecification reports whether the function cites an address, and numbers its steps as that text does.
func FollowsSpecification(f *index.File, line, endLine int) bool {
	const fewestSteps = 8
	return strings.Contains(commentAbove(f, line), "://") &&
		len(numberedStep().FindAllStringIndex(f.Lines(line, endLine), fewestSteps)) == fewestSteps
}
