package commands

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/lang"
)

func flagDefaultRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "flag-default", Severity: detect.Medium,
		Summary: "A flag's default is not the one that the program declares.",
		Doc: "\"`--retries`: how often to try. Defaults to `5`\", where the code has `Int(\"retries\", 3, ...)`. " +
			"The default may also stand in a table's column, below the flag's heading or in a quoted help text. " +
			"If the declaration has no default, a constant such as `DEFAULT_RETRIES` or a number in its help text stands in, " +
			"and the finding is low.",
		Abstains: []*detect.Reason{claim.UnknownOwner, claim.UnknownValue},
	}, statedDefaults, judgeDefault)
}

// statedDefault is a value that a passage gives as a flag's default.
type statedDefault struct {
	claim.Claim
	flag   mention
	stated claim.Stated
}

func statedDefaults(page *claim.Page) []statedDefault {
	var found []statedDefault
	for _, m := range slices.Concat(mentionsOf(page), headedParagraphs(page)) {
		stated, ok := claim.Default(m.text)
		if ok && isAbout(page, m, stated) {
			at := claim.Claim{Line: m.first + strings.Count(m.text[:stated.Offset], "\n"), Text: strings.Trim(stated.Text, `"'`)}
			found = append(found, statedDefault{at, m, stated})
		}
	}
	return found
}

// headedParagraphs returns the paragraphs that describe a flag below its heading or term, each as a mention of that flag.
func headedParagraphs(page *claim.Page) []mention {
	var found []mention
	doc := page.Document()
	for _, m := range mentionsOf(page) {
		at := doc.At(m.Line)
		if m.list != inItems || at < 0 || !isOnlyFlags(&doc.Blocks[at]) || hasRival(page, m) {
			continue
		}
		term := &doc.Blocks[at]
		for _, b := range doc.Blocks[at+1:] {
			// A list or an example starts on something narrower, such as one of the flag's values.
			if b.Kind != document.Paragraph || b.Item || b.Level < term.Level && term.Kind != document.Heading || opensWithFlag(b.Text) {
				break
			}
			m.text, m.first = b.Text, b.Line
			found = append(found, m)
		}
	}
	return found
}

// isOnlyFlags reports whether a block names flags, perhaps with their values, and says nothing of them.
func isOnlyFlags(b *document.Block) bool {
	const maxValues = 2
	values := slices.DeleteFunc(strings.Fields(b.Plain()), opensWithFlag)
	return opensWithFlag(b.Text) && len(values) <= maxValues
}

func opensWithFlag(text string) bool { return strings.HasPrefix(strings.TrimPrefix(text, "`"), "-") }

// hasRival reports whether the mention's text could as well be about another flag.
func hasRival(page *claim.Page, m mention) bool {
	return slices.ContainsFunc(mentionsOf(page), func(other mention) bool {
		isPeer := m.list == inProse || other.list != inProse
		return other.first == m.first && other.Text != m.Text && isPeer && !areAliases(page, m, other)
	})
}

// isAbout reports whether the statement can only be of this flag: the entry defines it,
// or the sentence names nothing else.
func isAbout(page *claim.Page, m mention, stated claim.Stated) bool {
	defines := m.list != inProse
	if hasRival(page, m) {
		return false
	}
	sentence := m.text[:stated.Offset]
	sentence = sentence[strings.LastIndex(sentence, ". ")+1:]
	spans := strings.Count(sentence, "`") / 2
	if strings.Contains(sentence, m.Text) {
		return defines || spans == 1
	}
	return defines && spans == 0
}

func areAliases(page *claim.Page, a, b mention) bool {
	p := subjectOf(page).program
	return p != nil && slices.ContainsFunc(p.declarationsOf(a.Text), func(f flag) bool { return slices.Contains(f.Names, b.Text) })
}

func judgeDefault(page *claim.Page, d statedDefault) claim.Ruling {
	s, m := subjectOf(page), d.flag
	if s.program == nil || !s.program.declares(m.Text) {
		return claim.NotOne() // the flag itself is in question
	}
	if !s.owns[m.list] && (!sectionNames(page, m.Line, s.name) || s.mayBeAnothers(page, m)) {
		return claim.Abstain(claim.UnknownOwner)
	}
	declared := s.program.declarationsOf(m.Text)
	actual := declared[0].Default
	differ := slices.ContainsFunc(declared, func(f flag) bool { return f.Default != actual })
	switch {
	case differ:
		return claim.Abstain(claim.UnknownValue)
	case actual.Kind == lang.Null:
		return judgeIndirectDefault(page, d, declared)
	case !d.stated.Contradicts(actual):
		return claim.Holds(declared[0].path, declared[0].Line)
	}
	return claim.False(d.fault(actual, declared[0].proof()))
}

// judgeIndirectDefault rules on a flag that gets its default after it is parsed. Its help text
// or a constant of its name may still say what that is.
func judgeIndirectDefault(page *claim.Page, d statedDefault, declared []flag) claim.Ruling {
	name := bare(declared[0].longName())
	var values []lang.Value
	var at claim.Proof
	for _, f := range declared {
		if f.Advertised.Kind != lang.Null {
			values, at = append(values, f.Advertised), f.proof()
		}
	}
	if value, constant, ok := product.NamedDefault(page.Index, name, declared[0].path); ok {
		values, at = append(values, value), constant
	}
	if values = slices.Compact(values); len(values) != 1 {
		return claim.Abstain(claim.UnknownValue)
	}
	actual := values[0]
	switch {
	case !d.stated.Contradicts(actual):
		return claim.Holds(at.Path, at.Line)
	case product.GivesValue(page.Index, name, d.Text):
		return claim.Abstain(claim.UnknownValue)
	}
	fault := d.fault(actual, at)
	fault.Doubtful = true
	return claim.False(fault)
}

func (d statedDefault) fault(actual lang.Value, at claim.Proof) claim.Fault {
	if actual.Kind == lang.String {
		actual = claim.Literal(actual.Text)
	}
	return claim.Fault{
		Category: claim.DefaultDrift, Subject: d.flag.Text + " default",
		Summary: fmt.Sprintf("%s defaults to %s, not %s", d.flag.Text, claim.Show(actual), d.stated.Text),
		Proof:   []claim.Proof{at},
		New:     strings.Trim(claim.Show(actual), `"`),
	}
}

// sectionNames reports whether the section names the program on the way to the line.
func sectionNames(page *claim.Page, line int, name string) bool {
	for text := range product.Texts(product.Section(page.Document(), line)) {
		if strings.Contains(strings.ToLower(text.Text), strings.ToLower(name)) {
			return true
		}
	}
	return false
}
