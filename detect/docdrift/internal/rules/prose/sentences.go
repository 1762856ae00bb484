package prose

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

var (
	sentenceEnd = pattern.Lazy(`[.;!?]\s+`)
	choiceLead  = pattern.Lazy("(?:\\b(?:set to|one of|either|be|or|and)|`,)\\s+$")
	// "The default timeout is", which names the constant DefaultTimeout in plain words.
	defaultInWords = pattern.Lazy(`(?i)\bdefault ((?:[a-z]+ ){1,3})is\s+$`)
	// "`DefaultPort` is 8080" and "`MaxRetries` (3)".
	constantValue = pattern.Lazy("^`(?: is(?: set to)?| =) (`[^`]+`|\\d[\\w.,]*(?: [a-z]+)?)(?:$|[.,;)](?:\\s|$))")
)

// checkSentences compares the defaults in running text with the code, where the name has one owner.
func (r *reader) checkSentences() {
	for i := range r.doc.Blocks {
		if b := &r.doc.Blocks[i]; b.Kind == document.Paragraph {
			for _, sentence := range sentencesOf(b) {
				r.checkSentence(&sentence)
			}
			r.checkConstants(b)
		}
	}
	for _, g := range r.groups() {
		for _, e := range g.entries {
			if e.value.Text != "" && !r.settled[e.lineOf] && !r.belongsToAnother(g) {
				r.checkDefault(e.lineOf, e.value, r.optionsNamed(reference{steps: []step{{name: e.name}}}))
			}
		}
	}
}

// belongsToAnother reports whether a group that elected no owner has names that are
// strangers to the code, or common in it, so that the rest may match by chance.
func (r *reader) belongsToAnother(g group) bool {
	plain := slices.DeleteFunc(slices.Clone(g.entries), func(e entry) bool {
		holders := len(r.surface().holders()[keyOf(e.name)])
		return holders == 0 || holders > 3
	})
	return 2*len(plain) <= len(g.entries)
}

// sentencesOf returns those of a paragraph's sentences that speak of a default, each as a block of its own.
func sentencesOf(b *document.Block) []document.Block {
	if !strings.Contains(b.Text, "efault") {
		return nil
	}
	var sentences []document.Block
	start := 0
	for _, at := range append(sentenceEnd().FindAllStringIndex(b.Text, -1), []int{len(b.Text), len(b.Text)}) {
		// "Set `retries`. Defaults to 3." is one statement.
		if rest := b.Text[at[1]:]; rest != "" && (strings.HasPrefix(rest, "Default") || strings.HasPrefix(rest, "It defaults") || strings.HasPrefix(rest, "The default is")) {
			continue
		}
		sentence := document.Block{Line: b.TextLine(start), Inline: document.Inline{Text: b.Text[start:at[1]]}}
		for _, span := range b.Spans {
			if span.Offset -= start; span.Offset >= 0 && span.Offset < len(sentence.Text) {
				sentence.Spans = append(sentence.Spans, span)
			}
		}
		sentences, start = append(sentences, sentence), at[1]
	}
	return sentences
}

func (r *reader) checkSentence(sentence *document.Block) {
	stated, ok := claim.Default(sentence.Text)
	if !ok || r.settled[sentence.TextLine(stated.Offset)] && len(sentence.Spans) < 2 {
		return
	}
	line := sentence.TextLine(stated.Offset)
	if subject, ok := subjectOf(sentence, stated); ok {
		if options := r.optionsNamed(subject); len(subject.steps) > 1 || len(options) == 0 || !r.setsElsewhere(subject.last().name, stated, options[0]) {
			r.checkDefault(line, stated, options)
		}
	} else if match := defaultInWords().FindStringSubmatch(sentence.Text[:stated.Offset]); match != nil {
		r.checkDefault(line, stated, r.constants("default"+keyOf(match[1])))
	}
}

// setsElsewhere reports whether another file beside the option's gives its name the
// stated value. That may be the defaults of an owner that the surface does not show.
func (r *reader) setsElsewhere(name string, stated claim.Stated, o option) bool {
	return slices.ContainsFunc(r.index.Under(path.Dir(o.of.Path)), func(f *index.File) bool {
		return f.Language.IsScript() && f.Path != o.of.Path && path.Dir(f.Path) == path.Dir(o.of.Path) && r.index.AuditsPath(f) &&
			hasWord(f.Text(), name+": "+stated.Text)
	})
}

// subjectOf returns the last name before a statement in its sentence, or the sentence before.
func subjectOf(b *document.Block, stated claim.Stated) (reference, bool) {
	for _, span := range slices.Backward(b.Spans) {
		if span.Offset >= stated.Offset || isChoice(b.Text[:span.Offset]) || shapesOf(span.Text) != unknown || len(sentenceEnd().FindAllString(b.Text[span.Offset:stated.Offset], 2)) > 1 {
			continue
		}
		return parseReference(span.Text)
	}
	return reference{}, false
}

// isChoice reports whether the text leads up to one of several values, as in "set to `a`, `b` or".
func isChoice(before string) bool { return choiceLead().MatchString(before) }

// optionsNamed returns what a name may set. If it has several owners, a statement must be false of all.
func (r *reader) optionsNamed(ref reference) []option {
	var options []option
	if ref.last().called {
		return nil
	}
	if len(ref.steps) > 1 && !isOptionsName(ref.steps[0].name) {
		for _, s := range r.follow(ref).found {
			options = append(options, option{name: s.Name, of: s})
		}
		return options
	}
	var values []string
	for _, o := range r.surface().holders()[keyOf(ref.last().name)] {
		if found := o.options[keyOf(ref.last().name)]; found.param != nil || !found.of.callable() && !found.of.holds() {
			options = append(options, found)
			for _, d := range found.defaults() {
				values = append(values, claim.Show(d.Value))
			}
		}
	}
	if len(slices.Compact(values)) != 1 || !slices.ContainsFunc(options, func(o option) bool { return o.name == ref.last().name }) {
		return nil
	}
	return options
}

// constants returns the constant or variable with that key, if there is just one.
func (r *reader) constants(key string) []option {
	var options []option
	for _, o := range r.surface().holders()[key] {
		if found := o.options[key]; found.param == nil && (found.of.Kind == decl.Constant || found.of.Kind == decl.Variable) {
			options = append(options, found)
		}
	}
	options = slices.CompactFunc(options, func(a, b option) bool { return a.of == b.of })
	if len(options) != 1 {
		return nil
	}
	return options
}

// checkConstants compares the values that a paragraph gives to constants.
func (r *reader) checkConstants(b *document.Block) {
	for _, span := range b.Spans {
		match := constantValue().FindStringSubmatch(b.Text[span.Offset+len(span.Text)+1:])
		ref, ok := parseReference(span.Text)
		if match == nil || !ok || ref.last().called {
			continue
		}
		if options := r.constants(keyOf(ref.last().name)); len(options) == 1 && options[0].name == ref.last().name && options[0].of.Kind == decl.Constant {
			stated, _ := claim.Cell(strings.TrimRight(match[1], ".,"))
			r.checkDefault(span.Line, stated, options)
		}
	}
}
