// Package origin recognises code that a project holds but does not shape to its own
// taste: what it took from elsewhere, and what it shows as an example.
package origin

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// IsExample reports whether the file lies in a folder of examples or experiments.
func IsExample(name string) bool {
	// In these languages "example" is also a package name, as in com/example.
	if lang := syntax.LanguageOf(name); lang == syntax.Java || lang == syntax.Kotlin {
		name, _, _ = strings.Cut("/"+name, "/src/")
		name += "/"
	}
	return exampleFolder().MatchString(name)
}

// IsMigration reports whether the function upgrades stored data by one version. Such code
// records history, and is not touched once it has run.
func IsMigration(name, function string) bool {
	return migrationFile().MatchString(name) || migrationFunction().MatchString(function)
}

var (
	migrationFile     = pattern.Rare(`(?i)(?:^|/)(?:migrations?|migrate|alembic)/(?:.*/)?[a-z]?_*\d[^/]*$`)
	migrationFunction = pattern.Rare(`(?i)(?:migrat|upgrade)\w*\d\w*$`)
	exampleFolder     = pattern.Rare(`(?i)(?:^|/)_?(?:(?:[\w.-]+[-_])?(?:examples?|samples|demos?)|` +
		`(?:examples?|playgrounds?)-[\w.-]+|playgrounds|doctests|docs_src|tutorials?)/`)
	// provenance matches a note that the code is another project's, with that project's address.
	provenance = pattern.Rare(`(?i)\b(?:(?:adapted|copied|fork(?:ed)?|ported|vendored|taken|borrowed|lifted)\b[^.]{0,60}\bfrom|` +
		`(?:fork|port|modified [\w ]{1,30}) of)\b[^.]{0,80}(?:https?://|github\.com/|golang\.org/)`)
	// holder matches the first name in a copyright line that has a year.
	holder = pattern.Lazy(`(?im)^\W*copyright\W+(?:c\W+)?\d{4}(?:\W+(?:\d{4}|present))*\W+(?:by |the )?(\pL{2,})`)
	// copyrightLine matches such a line in lower case, and the next, onto which its names may run.
	copyrightLine = pattern.Lazy(`.*copyright.*\d{4}.*\n?.*\n?`)
	// head matches the comments with which a file opens.
	head = pattern.Lazy(`\A(?:\s*(?://.*|#(?:[ !#].*)?\n|/\*(?s:.*?)\*/|"""(?s:.*?)"""))*`)
)

// IsBorrowed reports whether the function that starts on the line is another project's
// code, which is kept as it came so that it can follow its source.
func IsBorrowed(x *index.Index, f *index.File, line int) bool {
	credit := creditFact.Of(f)
	if above := commentAbove(f, line); credit.namesSource || namesSource(above) || admitsCopy(above) {
		return true
	}
	if dir := path.Dir(f.Path); dir != "." {
		const titleLines = 3
		if readme := x.File(dir + "/README.md"); readme != nil && namesSource(readme.Lines(1, titleLines)) {
			return true
		}
	}
	return credit.holder != nil && index.Shared(x, readOwners).exclude(credit.holder)
}

// credit is what the comments that open a file say of whose it is.
type credit struct {
	namesSource bool
	holder      []byte
}

var creditFact = index.Tracked(index.Fact[credit]{
	Name: "credit", Transient: true,
	Compute: func(f *index.File) (credit, error) {
		opening := headOf(f)
		return credit{namesSource(string(opening)) || admitsCopy(fileComments(f)), holderOf(opening)}, nil
	},
})

func namesSource(text string) bool { return provenance().MatchString(text) }

func headOf(f *index.File) []byte {
	const longest = 4096
	text := f.Peek()
	return head().Find(text[:min(len(text), longest)])
}

func commentAbove(f *index.File, line int) string {
	first := line
	for first > 1 && isCommentLine(f.Lines(first-1, first-1)) {
		first--
	}
	return f.Lines(first, line)
}

const spaces = " \t\n\f\r"

func isCommentLine(line string) bool {
	line = strings.TrimLeft(line, spaces)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "*") || strings.HasPrefix(line, "#")
}

func holderOf(comment []byte) []byte {
	match := holder().FindSubmatch(comment)
	if match == nil {
		return nil
	}
	return bytes.ToLower(match[1])
}

// owners is what a repository says of whose it is.
type owners struct {
	notices []byte // its licence and the like, in lower case
	signed  bool   // many of its files name holders that the notices do not, so such a name means nothing
}

func (o owners) exclude(name []byte) bool {
	return len(o.notices) > 0 && !o.signed && !o.include(name)
}

func (o owners) include(name []byte) bool {
	words := bytes.FieldsFuncSeq(o.notices, func(r rune) bool { return r < 0x80 && (r < 'a' || r > 'z') })
	for word := range words {
		if bytes.Equal(word, name) {
			return true
		}
	}
	return false
}

func readOwners(x *index.Index) (o owners) {
	var code []*index.File
	for _, f := range x.Files() {
		isNotice := func(word string) bool { return strings.HasPrefix(strings.ToLower(f.Path), word) }
		switch {
		case f.Language.IsCode():
			code = append(code, f)
		case strings.Contains(f.Path, "/"):
		case isNotice("licen"), isNotice("copying"):
			// The terms themselves have words such as "original" and "free", which name nobody.
			lines := copyrightLine().FindAll(bytes.ToLower(f.Peek()), -1)
			o.notices = append(o.notices, bytes.Join(lines, nil)...)
		case isNotice("notice"), isNotice("authors"):
			o.notices = append(o.notices, bytes.ToLower(f.Peek())...)
		}
	}
	// A sample is enough to tell a habit from an exception.
	const sampleSize, habit = 40, 0.2
	sampled, strangers := 0, 0
	for files := range slices.Chunk(code, 1+len(code)/sampleSize) {
		sampled++
		if name := creditFact.Of(files[0]).holder; name != nil && !o.include(name) {
			strangers++
		}
	}
	o.signed = float64(strangers) > habit*float64(sampled)
	return o
}
