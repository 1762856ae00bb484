package prose

import (
	"strings"

	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
)

// examples is what a page's fences tell of the names in its text.
type examples struct {
	Declared map[string]bool     // names that the page makes up
	Bound    map[string][]string // by variable, the types and calls from which it comes
	Foreign  map[string][]string // by name, the places from which it is imported
}

var (
	codeUse     = pattern.Lazy(`\b[A-Za-z_]\w*(?:\.\w+)*[({]|\b[A-Za-z_]\w*(?:\.\w+)+`)
	declaration = pattern.Lazy(`\b(?:class|type|struct|interface|enum|trait|def|fn|function\*?|func(?: \([^)]*\))?|const|let|var)\s+(\w+)|(?m)^\s*(\w+)\s*:?=[^=]`)
	assignment  = pattern.Lazy(`\b(\w+)(?:, \w+)? :?= (?:await |new |&)*([\w.]+)[({]|\bwith ([\w.]+)\(.*\) as (\w+)`)
	parameter   = pattern.Lazy(`[(,] ?(\w+):? \*?((?:\w+\.)?[A-Z]\w*)[,)]`)
	importLine  = pattern.Lazy(`(?m)^\s*(?:import\s+)?(?:(\w+)\s+)?"((?:[\w.-]+/)*([\w-]+?)(?:[/.]v\d+)?)"\s*$|` +
		`(?:import|const|let|var)\s+([\w\s,{}*]+?)\s*(?:from\s|=\s*require\()\s*['"]([^'"]+)|^(?:>>> )?from ([\w.]+) import (.*)`)
	word = pattern.Lazy(`\w+`)
)

var examplesFact = index.Fact[examples]{Name: "example-names", Compute: readExamples}

func readExamples(f *index.File) (examples, error) {
	e := examples{map[string]bool{}, map[string][]string{}, map[string][]string{}}
	for _, b := range f.Document().Blocks {
		if b.Kind == document.Code {
			e.read(b.Text)
		}
	}
	return e, nil
}

func (e examples) read(code string) {
	for _, m := range declaration().FindAllStringSubmatch(code, -1) {
		e.Declared[m[1]+m[2]] = true
	}
	for _, m := range assignment().FindAllStringSubmatch(code, -1) {
		e.Bound[m[1]+m[4]] = append(e.Bound[m[1]+m[4]], m[2]+m[3])
	}
	for _, m := range parameter().FindAllStringSubmatch(code, -1) {
		e.Bound[m[1]] = append(e.Bound[m[1]], m[2])
	}
	if !strings.Contains(code, "import") && !strings.Contains(code, "require(") {
		return
	}
	for _, m := range importLine().FindAllStringSubmatch(code, -1) {
		for _, name := range word().FindAllString(m[1]+" "+m[3]+" "+m[4]+" "+m[7], -1) {
			e.Foreign[name] = append(e.Foreign[name], m[2]+m[5]+m[6])
		}
	}
}
