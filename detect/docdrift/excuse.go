package docdrift

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	// Headings over what was, or what may be one day.
	otherTimes = pattern.Lazy(`(?i)\b(?:deprecat\w+|removed|removals?|legacy|obsolete|roadmap|planned|future|todos?|proposals?|proposed|change ?log|` +
		`release notes|version history|anti-?patterns?|common mistakes|skipped|unsupported|unimplemented|not (?:yet )?(?:implemented|supported)|out of scope|non-goals)\b|^(?:before|old|previous(?:ly)?|history|changes|v?\d+\.\d+\.\d+)\b(?:$|\s*[:(-]| (?:api|way|v?\d|usage|syntax|code|style|versions?))|已?废弃|已弃用|更新日志`)
	// A notice under a heading that all below it is gone.
	retirement = pattern.Lazy(`(?i)\b(?:this|these) (?:\w+ ){0,2}(?:is|are|was|were|has|have)\b[^\n]{0,100}\b(?:removed (?:in|from|since|as of)|no longer (?:available|supported|exists?))|\bfor historical (?:reference|purposes|reasons) only`)
	// Labels of code that is not meant to work today.
	wrongLabel = pattern.Lazy(`(?i)^\W*(?:before|old|was|bad|wrong|incorrect|invalid|avoid|don'?t|do not|never|not|error|broken|from)\b\s*(?:$|[:.,(!"*-]|(?:api|way|v?\d|this|do|use|usage|code|example|call|write|version)\b)|` +
		`\b(?:previously|formerly|used to|no longer|deprecated|legacy|removed|instead of\W*$|rather than\W*$|(?:will|would|does|do|should)(?: not|n'?t) (?:work|compile|exist|build|type)|won'?t (?:work|compile|build)|` +
		`(?:will|would) (?:fail|raise|throw)|fails to compile|(?:is|are) (?:wrong|incorrect|invalid|an error)|compil\w+[- ](?:time )?(?:error|fail)|compile_fail|type ?error|attributeerror|ts-expect-error|` +
		`(?:older|earlier|previous|prior) (?:versions?|releases?)|prior to|before (?:v|version )?\d|\w+ <=? ?v?\d+\.\d+|hypothetical|pseudo-?code|imagine|proposed|not yet)|[❌✗✘🚫⛔👎]|!code (?:--|error)|错误|之前|旧`)
	rightLabel = pattern.Lazy(`(?i)^\W*(?:after|new|now|good|correct|right|to|do)\b|\b(?:becomes|now|instead\W*$)|[✅✓✔👍]|之后|正确`)
	// Sentences which say that a thing is absent, gone or yet to come.
	absence = pattern.Lazy(`(?i)\b(?:no longer|removed?|dropped|deleted|deprecat\w+|renamed|replace[ds]|superseded|supersedes|gone|obsolete|legacy|old|older|previous(?:ly)?|formerly|earlier|used to|` +
		`(?:there(?: is|'s| are)|has|have|provides?|offers?|exposes?|with) no|(?:not|n't|never) (?:\w+ )?(?:exists?|have|provided?|offer(?:ed)?|support(?:ed)?|exposed?|export(?:ed)?|available|implement(?:ed)?|accept(?:ed)?|use|call|a|an)|` +
		`not yet|unsupported|unimplemented|planned|in (?:the|a) future|will be added|would|could be added|hypothetical|instead of|rather than|unlike|lacks?|missing|was|were|before (?:v|version )?\d|prior to|typo|misspel\w+)\b|` +
		"` *(?:→|->|=>) *`|" + `~~|不再|已?移除|已删除|废弃|弃用|没有|不存在|不支持`)
	// What leads up to the replacement in such a sentence.
	replacement = pattern.Lazy("(?i)(?:(?:^|[.,;:(] *|please |should |must )use|renamed(?: \\S+)? to|replaced (?:by|with)|in favou?r of|is now(?: called)?|superseded by|→|->|=>)\\s+(?:the )?`[^`]*$")
	// And what directly denies a name.
	denial      = pattern.Lazy("(?i)\\b(?:no|not|nor|without)\\s+`[^`]*$")
	sentenceEnd = pattern.Lazy(`[.!?]\s+[A-Z` + "`" + `]|。`)
	codeComment = pattern.Lazy(`(?:^|\s)(?://+|#+|/\*+|<!--)\s(.*)`)
)

// excuses reports whether the false claim is not meant as a claim about today's code.
func (t tenses) excuses(f claim.Fault) bool {
	doc := f.Page.Document()
	at := doc.At(f.Line)
	if t.superseded(f.Page) || slices.ContainsFunc(doc.Comments, func(c document.Comment) bool { return hides(c, f) }) {
		return true
	}
	if f.Category == claim.BrokenLink || at < 0 {
		return false
	}
	names, retired := []string{f.Page.Path, doc.Meta["title"]}, false
	for _, heading := range doc.Trail(f.Line) {
		names, retired = append(names, heading.Plain()), retired || otherTimes().MatchString(withoutCode(heading.Text)) || hasNotice(doc, heading)
	}
	guide := slices.ContainsFunc(names, isGuide)
	if v := newest(strings.Join(names, "\n")); guide && v > 0 && v < t.guides {
		return true
	}
	if block := &doc.Blocks[at]; block.Kind != document.Code {
		before, sentence := sentenceAround(f, block)
		return !replacement().MatchString(before) && (guide || retired || absence().MatchString(withoutCode(sentence)) || denial().MatchString(before))
	}
	if showsFailure(doc.Blocks[at+1:]) {
		return true
	}
	side := sideOf(f.Page, at, f.Line)
	// A migration guide shows old code unless it says otherwise; a tour of what is new does not.
	return side == wrongSide || side == unlabelled && (retired || slices.ContainsFunc(names, migration().MatchString))
}

var errorOutput = pattern.Lazy(`^(?:\w*(?:Error|Exception): |Traceback |panic: )`)

// showsFailure reports whether the blocks after an example go on to show the error that it causes.
func showsFailure(after []document.Block) bool {
	for _, b := range after[:min(len(after), 2)] {
		if b.Kind != document.Paragraph {
			return b.Kind == document.Code && errorOutput().MatchString(b.Text)
		}
	}
	return false
}

func hasNotice(doc *document.Document, heading *document.Block) bool {
	next := doc.At(heading.Line) + 1
	return next < len(doc.Blocks) && doc.Blocks[next].Kind != document.Code && retirement().MatchString(doc.Blocks[next].Text) &&
		!strings.Contains(doc.Blocks[next].Text, "will be removed")
}

var codeSpan = pattern.Lazy("`[^`]*`")

// withoutCode empties the code spans, whose names say nothing of the sentence's tense.
func withoutCode(text string) string { return codeSpan().ReplaceAllString(text, "``") }

// hides reports whether the claim stands inside the comment.
func hides(c document.Comment, f claim.Fault) bool {
	return c.Line <= f.Line && f.Line <= c.EndLine && f.Old != "" && strings.Contains(c.Text, f.Old)
}

// sentenceAround returns the sentence or table row that holds the claim, and the part of it before the claim.
func sentenceAround(f claim.Fault, block *document.Block) (before, sentence string) {
	text, from := block.Text, 0
	if block.Kind == document.Table {
		text = block.Rows[0].Cells[0].Text + " | " + f.Page.File.Lines(f.Line, f.Line)
		// A long description may mention the past without the row being about it.
		return "", describedRow().ReplaceAllString(text, "|")
	}
	for range f.Line - block.Line {
		from += strings.IndexByte(text[from:], '\n') + 1
	}
	if found := wholeWords(text[from:], f.Old); len(found) > 0 {
		from += found[0]
	}
	start, end := 0, len(text)
	for _, at := range sentenceEnd().FindAllStringIndex(text, -1) {
		if at[1]-1 <= from {
			start = at[0] + 1
		} else {
			end = min(end, at[0])
		}
	}
	flat := strings.ReplaceAll(text, "\n", " ")
	return strings.TrimLeft(flat[start:max(start, from)], " "), flat[start:max(start, end)]
}

var describedRow = pattern.Lazy(`\|[^|]{80,}`)

type side uint8

const (
	unlabelled side = iota
	wrongSide
	rightSide
)

// sideOf reads the labels of a line of code, the nearest first: its own comment, those
// above it, the fence's title, and the text that leads into the fence.
func sideOf(page *claim.Page, at, line int) side {
	const reach = 60 // lines, for a label's sake
	doc := page.Document()
	fence := &doc.Blocks[at]
	var labels []string
	for _, code := range slices.Backward(strings.Split(page.File.Lines(max(fence.TextLine(0), line-reach), line), "\n")) {
		match := codeComment().FindStringSubmatchIndex(code)
		if own := len(labels) == 0; match != nil && (own || strings.TrimSpace(code[:match[0]]) == "") {
			labels = append(labels, code[match[2]:match[3]])
		} else if own {
			labels = append(labels, "")
		}
	}
	_, info, _ := strings.Cut(strings.ReplaceAll(fence.Info, ",", " "), " ")
	labels = append(labels, strings.Trim(strings.TrimPrefix(info, "title="), `"'[]`))
	if at > 0 && doc.Blocks[at-1].Kind != document.Code {
		labels = append(labels, leadIn(&doc.Blocks[at-1]))
	}
	for _, label := range labels {
		switch {
		case wrongLabel().MatchString(label):
			return wrongSide
		case rightLabel().MatchString(label):
			return rightSide
		}
	}
	return unlabelled
}

var tagLabel = pattern.Lazy(`(?:label|title|value)="([^"]*)"|<summary>([^<]*)|^(?:!!!|\?\?\?\+?|===|:::+) ?\w* ?["\[]([^"\]]*)`)

// leadIn returns the last sentence of a block, or the label of a tab or an admonition.
func leadIn(b *document.Block) string {
	if tabs := tagLabel().FindAllStringSubmatch(b.Text, -1); len(tabs) > 0 {
		return strings.Join(tabs[len(tabs)-1][1:], "")
	}
	text := strings.Join(strings.Fields(withoutCode(b.Text)), " ")
	if ends := sentenceEnd().FindAllStringIndex(text, -1); len(ends) > 0 {
		return text[ends[len(ends)-1][0]+1:]
	}
	return text
}
