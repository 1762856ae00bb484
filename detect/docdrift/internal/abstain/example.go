package abstain

import (
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// side is how an example is labelled.
type side uint8

const (
	unlabelled side = iota
	wrongSide       // it is not meant to work today
	rightSide
)

var (
	wrongLabel = pattern.Lazy(`(?i)^\W*(?:before|old|was|bad|wrong|incorrect|invalid|avoid|don'?t|do not|never|not|error|broken|from|deprecated|legacy|removed|previously)\b` +
		`\s*(?:$|[:.,(!"*-]|(?:api|way|v?\d|this|do|use|usage|code|example|call|write|version|in|since)\b)|` +
		`\b(?:previously|formerly|used to (?:be|look|write|work|do|have)|no longer|instead of\W*$|rather than\W*$|(?:is|are|was|were|been) (?:deprecated|removed)|` +
		`(?:will|would|does|do|should)(?: not|n'?t) (?:work|compile|exist|build|type)|won'?t (?:work|compile|build)|(?:will|would) (?:fail|raise|throw)|` +
		`fails to compile|(?:is|are) (?:wrong|incorrect|invalid|an error)|compil\w+[- ](?:time )?(?:error|fail)|compile_fail|type ?error|attributeerror|ts-expect-error|` +
		`(?:older|earlier|previous|prior) (?:versions?|releases?)|prior to|before (?:v|version )?\d|\w+ <=? ?v?\d+\.\d+|hypothetical|pseudo-?code|imagine|proposed|not yet)|` +
		`[❌✗✘🚫⛔👎]|!code (?:--|error)|错误[的示用写]|之前|旧`)
	rightLabel  = pattern.Lazy(`(?i)^\W*(?:after|new|now|good|correct|right|to|do)\b|\b(?:becomes|now|instead\W*$)|[✅✓✔👍]|之后|正确`)
	codeComment = pattern.Lazy(`(?:^|\s)(?://+|#+|/\*+|<!--)\s(.*)`)
	errorOutput = pattern.Lazy(`^(?:\w*(?:Error|Exception): |Traceback |panic: )`)
	// The errors with which a language refuses a name or a call. Any other is about the example's data.
	misuseError = pattern.Lazy(`\b(?:Attribute|Import|ModuleNotFound|Name|Reference|Syntax|Type)Error\b`)
)

// sideOf reads the labels of a line of code, the nearest first: its own comment, those
// above it, the example's title, and the text that leads into the example.
func sideOf(doc *document.Document, at, line int) side {
	example := &doc.Blocks[at]
	lines := strings.Split(example.Text, "\n")
	lines = lines[:min(len(lines), max(1, line-example.TextLine(0)+1))]
	if own := lines[len(lines)-1]; example.Lang == "diff" && strings.HasPrefix(own, "-") {
		return wrongSide
	}
	if syntax.LanguageNamed(example.Lang).IsData() {
		lines = lastEntry(lines)
	}
	labels := commentsAbove(lines)
	_, attributes, _ := strings.Cut(strings.ReplaceAll(example.Info, ",", " "), " ")
	labels = append(labels, attributes)
	for _, label := range slices.Backward(strings.Split(example.Label, " / ")) {
		_, title, _ := strings.Cut(label, " ") // after the kind of admonition
		labels = append(labels, label, title)
	}
	if at > 0 && doc.Blocks[at-1].Kind != document.Code {
		labels = append(labels, lastSentence(&doc.Blocks[at-1]))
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

// lastEntry returns the lines from the last run of comments on, unless a blank line follows
// that run. In a file of settings a comment speaks of the keys right below it.
func lastEntry(lines []string) []string {
	isComment := func(line string) bool { return strings.IndexAny(strings.TrimSpace(line), "#/") == 0 }
	start := len(lines) - 1
	for start > 0 && strings.TrimSpace(lines[start-1]) != "" && (isComment(lines[start-1]) || !isComment(lines[start])) {
		start--
	}
	return lines[start:]
}

// commentsAbove returns the last line's own comment, and then those that have a line to themselves, upwards.
func commentsAbove(lines []string) []string {
	const reach = 60 // lines, past which a label is forgotten
	var comments []string
	for i, line := range slices.Backward(lines) {
		if len(lines)-i > reach {
			break
		}
		match := codeComment().FindStringSubmatchIndex(line)
		if match != nil && (i == len(lines)-1 || strings.TrimSpace(line[:match[0]]) == "") {
			comments = append(comments, line[match[2]:match[3]])
		}
	}
	return comments
}

func lastSentence(b *document.Block) string {
	text := strings.Join(strings.Fields(withoutCode(b.Text)), " ")
	if ends := sentenceEnd().FindAllStringIndex(text, -1); len(ends) > 0 {
		return text[ends[len(ends)-1][0]+1:]
	}
	return text
}

// showsFailure reports whether the blocks that begin with an example go on to show the exception that it causes.
func showsFailure(blocks []document.Block, falseText string) bool {
	const reach = 2 // a sentence may come between
	if syntax.LanguageNamed(blocks[0].Lang).IsShell() {
		return false // a command's error is about its input
	}
	after := blocks[1:]
	for _, b := range after[:min(len(after), reach)] {
		if b.Kind != document.Paragraph {
			isError := b.Kind == document.Code && errorOutput().MatchString(b.Text)
			return isError && (misuseError().MatchString(b.Text) || strings.Contains(b.Text, falseText))
		}
	}
	return false
}
