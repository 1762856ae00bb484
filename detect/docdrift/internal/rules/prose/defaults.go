package prose

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/detect/internal/origin"
	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// statement is a value that a page gives as an option's default.
type statement struct {
	claim.Claim
	stated  claim.Stated
	options []option // each that it may be about; none if that is unknown
	guess   string
	isSure  bool // it names its owner, or the defaults beside it show the owner
}

func stating(line int, stated claim.Stated, options []option) statement {
	return statement{Claim: claim.Claim{Line: line, Text: stated.Text}, stated: stated, options: options}
}

// readDefaults returns one statement for each value, with the surest owner that a reading gives it.
func readDefaults(page *claim.Page) []statement {
	r := readerOf(page)
	var all []statement
	seen := map[claim.Claim]int{}
	for _, s := range slices.Concat(r.signatureDefaults(), r.listedDefaults(), r.sentenceDefaults(), r.ownerlessDefaults()) {
		i, repeated := seen[s.Claim]
		switch {
		case !repeated:
			seen[s.Claim] = len(all)
			all = append(all, s)
		case len(all[i].options) == 0 && all[i].guess == "":
			all[i] = s
		}
	}
	return all
}

// signatureDefaults reads the values in a signature that is a heading. Elsewhere they may be arguments.
func (r *reader) signatureDefaults() []statement {
	var all []statement
	for _, sig := range readSignatures(r.page) {
		if len(sig.functions) != 1 || !sig.heading {
			continue
		}
		options := ownerOf(sig.functions[0]).options
		for _, arg := range sig.args {
			if o, ok := options[keyOf(arg.name)]; ok && arg.isKeyword() {
				s := stating(sig.Line, claim.Stated{Text: arg.value, Code: true}, []option{o})
				s.isSure = true
				all = append(all, s)
			}
		}
	}
	return all
}

// listedDefaults reads the entries whose group has an owner.
func (r *reader) listedDefaults() []statement {
	var all []statement
	var tallied *group // the entries of a group come together
	var agree, differ int
	for _, l := range readListed(r.page) {
		if l.value.Text == "" {
			continue
		}
		options := l.group.optionsOf(l.entry)
		if len(options) == 0 {
			options = r.optionMeantBy(l)
		}
		if len(options) == 0 {
			continue
		}
		if l.group != tallied {
			tallied = l.group
			agree, differ = tallied.tally()
		}
		// Words such as host and port fit many an owner, but seldom with the same values.
		isBorneOut := agree >= differ || differ == 1 && isCompound(l.name)
		if !l.group.named && (l.group.votes < landslide && r.fitsAnother(l.entry, options) || !isBorneOut) {
			options = nil
		}
		s := stating(l.valueLine, l.value, options)
		s.guess, s.isSure = l.group.guess(), agree > differ || l.group.named && agree > 0
		all = append(all, s)
	}
	return all
}

// tally counts the group's defaults that are those of its owner, and those that are not.
func (g *group) tally() (agree, differ int) {
	for _, e := range g.entries {
		options := g.optionsOf(e)
		if e.value.Text == "" || len(options) == 0 || len(options[0].defaults()) == 0 {
			continue
		}
		if contradicts(e.value, options[0], options[0].defaults()[0].Value) {
			differ++
		} else {
			agree++
		}
	}
	return agree, differ
}

// optionMeantBy returns the option for which an entry is a misspelling or a former, shorter name.
func (r *reader) optionMeantBy(l listed) []option {
	fault := judgeListed(r.page, l).Fault
	if fault == nil || !fault.Sure && !strings.HasPrefix(fault.New, l.name) {
		return nil
	}
	return []option{l.group.owners[0].options[keyOf(fault.New)]}
}

// fitsAnother reports whether some other owner has an option of the entry's name and default.
func (r *reader) fitsAnother(e entry, own []option) bool {
	return slices.ContainsFunc(r.surface().holders(keyOf(e.name)), func(o owner) bool {
		other := o.options[keyOf(e.name)]
		agrees := func(d lang.Default) bool { return !contradicts(e.value, other, d.Value) }
		return !slices.Contains(own, other) && slices.ContainsFunc(other.defaults(), agrees)
	})
}

// ownerlessDefaults reads the other entries by their names alone.
func (r *reader) ownerlessDefaults() []statement {
	var all []statement
	for _, g := range r.groups() {
		if !slices.ContainsFunc(g.entries, func(e entry) bool { return e.value.Text != "" }) {
			continue
		}
		// If most names are strangers to the code, or common in it, the rest may match by chance.
		distinctive := 2*count(g.entries, r.isDistinctive) > len(g.entries)
		for _, e := range g.entries {
			if e.value.Text == "" {
				continue
			}
			var options []option
			if distinctive && !e.called && !slices.ContainsFunc(r.surface().holders(keyOf(e.name)), g.isInside) {
				options = r.optionsCalled(e.name)
			}
			all = append(all, stating(e.valueLine, e.value, options))
		}
	}
	return all
}

func (r *reader) isDistinctive(e entry) bool {
	holders := len(r.surface().holders(keyOf(e.name)))
	return holders > 0 && holders <= fewHolders
}

// optionsCalled returns the options of that name, if all that have a default agree on it.
// Any function may take a namesake, so the page must name one of their owners.
func (r *reader) optionsCalled(name string) []option {
	var options []option
	values := map[string]bool{}
	isNamed := false
	for _, o := range r.surface().holders(keyOf(name)) {
		found := o.options[keyOf(name)]
		isSetter := found.of.callable() && isCompound(name) && len(found.defaults()) > 0
		if !found.isSetting() && !isSetter {
			continue
		}
		isNamed = isNamed || r.mayMean(o, found)
		options = append(options, found)
		for _, d := range found.defaults() {
			values[claim.Show(d.Value)] = true
		}
	}
	// The front page need not name the only owner that there is.
	isNamed = isNamed || len(options) == 1 && path.Dir(r.page.Path) == "."
	if !isNamed || len(values) != 1 || !slices.ContainsFunc(options, func(o option) bool { return o.name == name }) {
		return nil
	}
	return options
}

// mayMean reports whether anything but its name ties the owner's option to the page.
func (r *reader) mayMean(o owner, found option) bool {
	switch {
	case len(found.defaults()) == 0:
		return false
	case found.param == nil && found.of.Kind != decl.Variable && isCompound(found.name):
		return true // fields and constants are what manuals describe, and several words seldom match by chance
	}
	return product.PageHas(r.page, o.Name) || r.isBeside(o.symbol)
}

// isBeside reports whether the symbol is declared in the page's own folder.
func (r *reader) isBeside(s symbol) bool { return path.Dir(s.Path) == path.Dir(r.page.Path) }

// judgeDefault rules that a statement is false if none of its options can have the value.
func judgeDefault(page *claim.Page, s statement) claim.Ruling {
	if len(s.options) == 0 {
		return claim.Abstain(claim.UnknownOwner)
	}
	for _, o := range s.options {
		defaults := o.defaults()
		if len(defaults) == 0 {
			return claim.Abstain(claim.UnknownValue)
		}
		for _, d := range defaults {
			if !contradicts(s.stated, o, d.Value) {
				return claim.Holds(d.Path, d.Line).Guessing(s.guess)
			}
		}
	}
	actual, title := s.options[0].defaults()[0], s.options[0].title()
	r := readerOf(page)
	if s.options[0].namesItself(actual.Value) || r.hasSupport(s, actual) {
		return claim.Abstain(claim.UnknownValue)
	}
	if r.isExamplesOwn(s.options[0]) {
		return claim.Abstain(claim.UnknownOwner)
	}
	value := claim.Show(actual.Value)
	fault := claim.Fault{
		Category: claim.DefaultDrift,
		Subject:  title,
		Summary:  title + " defaults to " + value + ", not " + s.Text,
		Proof:    []claim.Proof{{Path: actual.Path, Line: actual.Line, Says: "has " + cmp.Or(actual.Text, value)}},
		New:      value,
	}
	// A value that is set in another file may be one of several that the option gets.
	fault.Doubtful = !s.isSure || actual.Path != s.options[0].of.Path && actual.Value.Kind == lang.String
	return claim.False(fault).Guessing(s.guess)
}

// namesItself reports whether the value is the option's own name, as that of a choice or of a setting's key is.
func (o option) namesItself(value lang.Value) bool {
	return o.param == nil && value.Kind == lang.String && strings.HasSuffix(keyOf(value.Text), keyOf(o.name))
}

// isExamplesOwn reports whether the page stands beside an example whose code has an option of the name.
func (r *reader) isExamplesOwn(o option) bool {
	dir := path.Dir(r.page.Path)
	isBeside := func(f *index.File) bool { return path.Dir(f.Path) == dir }
	return origin.IsExample(r.page.Path) && !r.isBeside(o.of) && slices.ContainsFunc(r.filesWith(o.name), isBeside)
}

// hasSupport reports whether the source bears a statement out, against a value that was found away from the declaration.
func (r *reader) hasSupport(s statement, actual lang.Default) bool {
	o := s.options[0]
	if o.param != nil {
		return false
	}
	if f := r.index.File(o.of.Path); f != nil && actual.Path != o.of.Path {
		// The declaration's own comment may end with the same statement.
		above := strings.NewReplacer("*/", "", "*", "").Replace(f.Lines(max(1, o.of.Line-2), o.of.Line))
		if own, ok := claim.Default(above); ok && own.Text == s.stated.Text {
			return true
		}
	}
	return product.MayBeAnothers(r.index, o.of.Symbol, actual, s.stated.Text)
}

func contradicts(stated claim.Stated, o option, actual lang.Value) bool {
	if actual.Kind == lang.String && stated.Text == actual.Text {
		return false // the quotes are part of the value
	}
	// An expression such as 5 * time.Minute, or the name of a constant.
	if strings.ContainsAny(stated.Text, "*<.") || stated.Code && isCompound(stated.Text) {
		if value, ok := o.of.by.Fold(o.of.Symbol, stated.Text); ok {
			return claim.Differs(value, actual)
		}
	}
	return stated.Contradicts(actual)
}

// isSetBeside reports whether another script in the option's folder gives its name the
// stated value. That may be the default of an owner that the surface does not show.
func (r *reader) isSetBeside(o option, stated claim.Stated) bool {
	for _, f := range r.filesWith(o.name) {
		isBeside := f.Language.IsScript() && f.Path != o.of.Path && path.Dir(f.Path) == path.Dir(o.of.Path)
		if isBeside && r.index.AuditsPath(f) && len(f.LinesWith(o.name+": "+stated.Text)) > 0 {
			return true
		}
	}
	return false
}
