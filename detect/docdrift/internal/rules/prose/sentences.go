package prose

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

var (
	sentenceEnd = pattern.Lazy(`[.;!?]\s+`)
	// "Set `retries`. Defaults to 3." is one statement.
	continuation = pattern.Lazy(`^(?:Default|It defaults|The default (?:value )?is)`)
	// What leads up to one of several values, as in "set to `a`, `b` or".
	choiceLead = pattern.Lazy("(?:\\b(?:set to|one of|either|be|or|and)|`,)\\s+$")
	// "The default timeout is", which names the constant DefaultTimeout in plain words.
	defaultInWords = pattern.Lazy(`(?i)\bdefault ((?:[a-z]+ ){1,3})is\s+$`)
	// What makes a name the subject of its sentence: "the default of" before it, or a verb after.
	subjectLead = pattern.Lazy(`(?i)\bdefault (?:value )?(?:of|for)\s+$`)
	subjectVerb = pattern.Lazy(`^(?:,?\s+which)?\s+\(?(?:defaults?|is|has)\b`)
	// "`DefaultPort` is 8080". Later in a sentence, this is usually a condition.
	sentenceStart = pattern.Lazy(`(?:^|[.!?]\s+)(?:The (?:constant )?)?$`)
	constantValue = pattern.Lazy("^` is (`[^`]+`|\\d[\\w.,]*(?: [a-z]+)?)(?:$|[.,;)](?:\\s|$))")
)

// sentenceDefaults reads the defaults and the constants' values in running text.
func (r *reader) sentenceDefaults() []statement {
	var all []statement
	for i := range r.doc.Blocks {
		b := &r.doc.Blocks[i]
		if b.Kind != document.Paragraph {
			continue
		}
		for _, sentence := range sentencesOf(b) {
			if stated, ok := claim.Default(sentence.Text); ok && !r.isNestedEntry(b.Line) {
				s := stating(sentence.TextLine(stated.Offset), stated, r.optionsIn(&sentence, stated))
				subject, _ := subjectOf(&sentence, stated)
				s.isSure = subject.qualified() && !isOptionsName(subject.first())
				all = append(all, s)
			}
		}
		all = append(all, r.constantValues(b)...)
	}
	return all
}

// isNestedEntry reports whether the line opens an entry under another, whose default is read with its list.
func (r *reader) isNestedEntry(line int) bool {
	return slices.ContainsFunc(r.groups(), func(g *group) bool {
		return g.parent != "" && slices.ContainsFunc(g.entries, func(e entry) bool { return e.line == line })
	})
}

// sentencesOf returns the sentences of a paragraph that speaks of a default, each as a block of its own.
func sentencesOf(b *document.Block) []document.Block {
	if !strings.Contains(b.Text, "efault") {
		return nil
	}
	var ends []int
	for _, at := range sentenceEnd().FindAllStringIndex(b.Text, -1) {
		if !continuation().MatchString(b.Text[at[1]:]) {
			ends = append(ends, at[1])
		}
	}
	var sentences []document.Block
	start := 0
	for _, end := range append(ends, len(b.Text)) {
		sentence := document.Block{Line: b.TextLine(start), Inline: document.Inline{Text: b.Text[start:end]}}
		for _, span := range b.Spans {
			if start <= span.Offset && span.Offset < end {
				span.Offset -= start
				sentence.Spans = append(sentence.Spans, span)
			}
		}
		sentences = append(sentences, sentence)
		start = end
	}
	return sentences
}

// optionsIn returns what the sentence states the default of.
func (r *reader) optionsIn(sentence *document.Block, stated claim.Stated) []option {
	subject, ok := subjectOf(sentence, stated)
	if !ok {
		if match := defaultInWords().FindStringSubmatch(sentence.Text[:stated.Offset]); match != nil {
			// Any package may have a DefaultTimeout.
			return slices.DeleteFunc(r.constantKeyed("default"+keyOf(match[1])), func(o option) bool {
				return !isCompound(match[1]) && !r.isBeside(o.of) && (o.of.isTopLevel() || !product.PageHas(r.page, o.of.Owner.Name))
			})
		}
		return nil
	}
	if subject.last().called || r.citesConstant(sentence, subject.last().name) {
		return nil
	}
	if subject.qualified() && !isOptionsName(subject.first()) {
		var options []option
		for _, s := range r.follow(subject).found {
			options = append(options, option{name: s.Name, of: s})
		}
		return options
	}
	options := r.optionsCalled(subject.last().name)
	if len(options) > 0 && r.isSetBeside(options[0], stated) {
		return nil
	}
	return options
}

// citesConstant reports whether a comment's sentence has the name of a constant, but not as its
// subject. A default is then that of the parameter or field which the comment describes.
func (r *reader) citesConstant(sentence *document.Block, name string) bool {
	if r.page.Content == nil || strings.ToUpper(name) != name {
		return false
	}
	return !slices.ContainsFunc(sentence.Spans, func(span document.Span) bool {
		end := min(len(sentence.Text), span.Offset+len(span.Text)+len("``"))
		isSubject := subjectLead().MatchString(sentence.Text[:span.Offset]) || subjectVerb().MatchString(sentence.Text[end:])
		return isSubject && strings.HasSuffix(span.Text, name)
	})
}

// subjectOf returns the last name before a statement in its sentence, or the sentence before.
func subjectOf(b *document.Block, stated claim.Stated) (reference, bool) {
	for _, span := range slices.Backward(b.Spans) {
		switch {
		case span.Offset >= stated.Offset:
		case len(sentenceEnd().FindAllString(b.Text[span.Offset:stated.Offset], 2)) > 1:
			return reference{}, false
		case choiceLead().MatchString(b.Text[:span.Offset]), shapesOf(span.Text) != unknown: // a value or a type
		default:
			return parseReference(span.Text)
		}
	}
	return reference{}, false
}

// constantKeyed returns the constant or variable with that key, if there is just one.
func (r *reader) constantKeyed(key string) []option {
	var options []option
	for _, o := range r.surface().holders(key) {
		found := o.options[key]
		if found.param == nil && (found.of.Kind == decl.Constant || found.of.Kind == decl.Variable) {
			options = append(options, found)
		}
	}
	options = slices.CompactFunc(options, func(a, b option) bool { return a.of == b.of })
	if len(options) != 1 {
		return nil
	}
	return options
}

// constantValues reads the values that a paragraph gives to constants.
func (r *reader) constantValues(b *document.Block) []statement {
	var all []statement
	for _, span := range b.Spans {
		match := constantValue().FindStringSubmatch(b.Text[min(span.Offset+len(span.Text)+1, len(b.Text)):])
		if match == nil || !sentenceStart().MatchString(b.Text[:span.Offset]) {
			continue
		}
		ref, ok := parseReference(span.Text)
		if !ok || ref.last().called {
			continue
		}
		options := r.constantKeyed(keyOf(ref.last().name))
		if len(options) == 1 && options[0].name == ref.last().name && options[0].of.Kind == decl.Constant {
			stated, _ := claim.Cell(strings.TrimRight(match[1], ".,"))
			s := stating(span.Line, stated, options)
			s.isSure = true
			all = append(all, s)
		}
	}
	return all
}
