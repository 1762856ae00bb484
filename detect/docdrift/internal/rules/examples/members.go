package examples

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/internal/source"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/use"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// selection judges owner.name, and returns its value.
func (j *judge) selection(u *use.Use, owner value) value {
	if u.Is(use.Static) {
		owner.symbols = dynamic.Filter(owner.symbols, func(s *symbol) bool { return isContainer(s) && !isTrait(s) })
	}
	switch {
	case u.Is(use.OnObject) && owner.known() && !owner.instance:
		return value{}
	case len(owner.symbols) == 0 && !owner.pending:
		return j.throughWrapper(u, owner)
	}
	v := j.member(owner, u.Word, u.Noun)
	if j.isCompiled() && u.Noun == "method" {
		v.symbols = dynamic.Filter(v.symbols, isCallable)
	}
	if len(v.symbols) == 0 {
		return value{}
	}
	v.receiver = &owner
	// The dynamic resolvers see through a field to its type, but not to a type's argument.
	if field := v.symbols[0]; !isCallable(field) && !isContainer(field) && (j.isCompiled() || len(owner.typ.Args) > 0) {
		object := objectOf(lang.TypeOfMember(j.surface, owner.fullType(), field))
		if j.isCompiled() && len(v.symbols) > 1 {
			return value{}
		}
		if j.isCompiled() || object.known() {
			return object.resting(v.guess)
		}
	}
	return v
}

// throughWrapper selects from a standard type that holds one of the repository's.
func (j *judge) throughWrapper(u *use.Use, wrapper value) value {
	inner := wrapper.inner()
	if element, ok := wrapper.typ.Element(); ok {
		inner = objectOf(element).resting(wrapper.guess)
	}
	switch {
	case !inner.known():
	case j.syntax == syntax.Java && slices.Contains([]string{"get", "join", "orElseThrow"}, u.Text):
		return value{returns: &inner}
	case j.syntax == syntax.Rust && wrapper.typ.Name == "Result" && wrapper.site != nil && !isResultMethod(u.Text):
		found, _ := j.find(inner, u.Text)
		if len(found.symbols) > 0 && !found.symbols[0].Dynamic {
			j.rule(checked.Value, u.Word, claim.False(neverUnwrapped(wrapper.site.signatures[0], u.Text)), wrapper.guess)
		}
	}
	return value{}
}

// isResultMethod reports whether Rust's Result, or a common extension of it, has the method.
func isResultMethod(name string) bool {
	first, _, _ := strings.Cut(name, "_")
	return strings.HasSuffix(name, "context") || slices.Contains(strings.Fields(
		"is ok err as map inspect iter into expect unwrap and or copied cloned transpose flatten wrap"), first)
}

func neverUnwrapped(function *symbol, member string) claim.Fault {
	return claim.Fault{
		Category: claim.StaleExample, Subject: function.Name + "()." + member,
		Summary:  fmt.Sprintf("%s returns a Result, which has no %s", function.Name, member),
		Proof:    []claim.Proof{claim.Declares(function)},
		Proposal: fmt.Sprintf("Put ? after the call of %s, or handle its error.", function.Name),
	}
}

// find returns owner.name, and whether its absence would be proof.
func (j *judge) find(owner value, name string) (v value, closed bool) {
	if !owner.known() {
		return value{}, false
	}
	set := dynamic.Set{Closed: owner.own == nil || !owner.own.open}
	for _, s := range holders(owner) {
		set.Add(j.Member(s, name))
	}
	return value{symbols: set.Symbols, guess: owner.guess}, set.Closed && len(set.Others) == 0
}

func (j *judge) membersNamed(owners []*symbol, name string) []*symbol {
	var found []*symbol
	for _, s := range owners {
		found = append(found, j.Member(s, name).Symbols...)
	}
	return found
}

// member returns owner.name, and judges the claim that there is such a thing.
func (j *judge) member(owner value, name use.Word, noun string) value {
	if !owner.known() || owner.own != nil && owner.own.members[name.Text] {
		return value{}
	}
	kind := checked.Member
	if j.current.Is(use.Importing) {
		kind = checked.Import
	}
	if owner.foreign {
		j.rule(kind, name, claim.Abstain(claim.OtherPackage), nil)
		return value{}
	}
	v, closed := j.find(owner, name.Text)
	if len(v.symbols) > 0 {
		j.holds(kind, name, v.symbols[0], owner.guess)
		if owner.carried && j.hasRival(owner.symbols[0], v.symbols[0]) {
			v.guess = j.weaken(v.guess, resemblance, name.Text)
		}
		return v
	}
	if found := j.membersNamed(owner.symbols, name.Text); len(found) > 0 { // of the type that shares the value's name
		j.holds(kind, name, found[0], owner.guess)
		return value{}
	}
	if owner.own != nil {
		owner.guess = j.weaken(owner.guess, resemblance, owner.symbols[0].Name)
		owner.guess.confirmed = true
	}
	j.absentMember(kind, owner, closed, name, noun)
	return value{}
}

func (j *judge) absentMember(kind checked.Kind, owner value, closed bool, name use.Word, noun string) {
	holder := holders(owner)[0]
	isModule := holder.Kind == decl.Module
	switch {
	case isJavaPackage(holder) && !claim.Placeholder(name.Text):
		j.rule(checked.Import, name, j.missingType(holder, name.Text), nil)
		return
	case isModule && j.pluginMayAdd(holder, name.Text), !isModule && j.usesPluginNamed(name.Text), j.pluginOffers(kind, name.Text):
		j.rule(kind, name, claim.Abstain(claim.OtherPackage), owner.guess)
		return
	case isModule && j.mayMakeAtRunTime(holder, name.Text), isModule && kind == checked.Member && j.defaultHas(holder, name.Text):
		j.rule(kind, name, claim.Abstain(claim.OpenOwner), owner.guess)
		return
	case isModule && owner.carried && !j.isCompiled() && j.mayMeanAnother(holder, name.Text):
		j.rule(checked.Guessed, name, claim.Abstain(claim.UnknownOwner), nil)
		return
	case isModule && j.isCompiled():
		noun = "item"
	case isModule && noun != "export":
		noun = "member"
	}
	missing := absence{kind: kind, owner: cmp.Or(j.typeHeldBy(holder), holder), closed: closed, noun: noun, guess: owner.guess}
	missing.derived = owner.instance && owner.own == nil
	missing.members = func() []*symbol {
		members, _ := j.Members(holder)
		return members
	}
	j.absent(missing, name)
}

// defaultHas reports whether a script's default export has the member. Many loaders give that export for the module.
func (j *judge) defaultHas(module *symbol, name string) bool {
	if !j.syntax.IsScript() {
		return false
	}
	found, _ := j.find(j.defaultOf(module), name)
	return len(found.symbols) > 0 && !j.changeAltered(name)
}

// absence is an owner in which a name was not found.
type absence struct {
	kind    checked.Kind
	owner   *symbol
	members func() []*symbol // listing them may read many files
	closed  bool
	derived bool // it is an object whose class may derive from the owner
	noun    string
	guess   *guess
}

// absent judges a name that its owner does not list.
func (j *judge) absent(a absence, name use.Word) {
	abstain := func() { j.rule(a.kind, name, claim.Abstain(claim.OpenOwner), a.guess) }
	switch {
	case claim.Placeholder(name.Text):
		j.rule(a.kind, name, claim.Abstain(claim.StandIn), a.guess)
		return
	case j.added[name.Text]:
		j.rule(a.kind, name, claim.Abstain(claim.ReadersOwn), a.guess)
		return
	case !a.closed && !j.isNowhere(name.Text):
		abstain()
		return
	}
	members := a.members()
	fault := claim.Missing(nil, 0, a.owner, members, a.noun, name.Text)
	if main := dynamic.Named(members, name.Text); len(main) > 0 {
		fault.Proof = []claim.Proof{claim.Declares(main[0])}
		fault.New, fault.Sure, fault.Proposal = "", false, "It is the module's default export: import it without braces."
	}
	if fault.Sure && use.Capitalised(name.Text) != use.Capitalised(fault.New) && source.Of(j.page.Index).InCode(name.Text) {
		fault.Sure = false // a class and a function or module may differ by no more
	}
	if home := j.otherEntry(a, name.Text); home != nil {
		fault.Proof = []claim.Proof{claim.Declares(j.Member(home, name.Text).Symbols[0])}
		fault.New, fault.Sure, fault.Proposal = "", false, "Import it from "+home.Import+"."
	}
	words := claim.Words(name.Text)
	switch {
	case !a.closed && (!isPlainMisspelling(fault) || a.noun == "method" && isPlural(fault)):
		abstain()
	case isMarker(a.owner, members), j.MayHave(a.owner, name.Text):
		abstain()
	case a.derived && isAbstract(members) && !isRenaming(fault) && !j.changeAltered(name.Text):
		abstain()
	case !a.closed:
		j.rule(checked.Misspelling, name, claim.False(fault), a.guess)
	case a.owner.Kind == decl.Module && len(words) > 1 && words[len(words)-1] == "name" && !fault.Sure:
		j.rule(a.kind, name, claim.Abstain(claim.StandIn), a.guess) // such as feature_name or className
	default:
		j.rule(a.kind, name, claim.False(fault), a.guess)
	}
	last := &j.rulings[len(j.rulings)-1]
	last.mayBeAdded = last.Ruling.Outcome == detect.False
}

// isNowhere reports whether the source does not spell the name at all.
func (j *judge) isNowhere(name string) bool { return !source.Of(j.page.Index).Has(name) }

// isPlainMisspelling reports whether a name can hardly be one that an open owner has
// from elsewhere. A short name is one letter away from many others.
func isPlainMisspelling(fault claim.Fault) bool {
	const minLetters = 6
	return fault.Sure && len(fault.Old) >= minLetters
}

// isAbstract reports whether a Python class has no objects but those of subclasses, which may have any member.
func isAbstract(members []*symbol) bool {
	return slices.ContainsFunc(members, func(m *symbol) bool { return m.Decorated("abstractmethod") })
}

// isRenaming reports whether the false name and its replacement differ in no more than one of their words.
func isRenaming(fault claim.Fault) bool {
	_, _, differsByWord := claim.DifferingWord(claim.Words(fault.Old), claim.Words(fault.New))
	return fault.Sure || differsByWord
}

// isMarker reports whether a class has nothing public. It then stands in for a type that is supplied at run time.
func isMarker(owner *symbol, members []*symbol) bool {
	return owner.Language == syntax.Python && owner.Kind == decl.Type &&
		!slices.ContainsFunc(members, func(m *symbol) bool { return m.Public })
}

// fill judges the keys of a literal or annotation of a known type, and returns the object.
func (j *judge) fill(u *use.Use, typ value) value {
	object := instanceOf(typ)
	if len(object.symbols) != 1 || object.own != nil || object.foreign {
		return object
	}
	t := object.symbols[0]
	var keys dynamic.Set
	switch {
	case j.syntax == syntax.Python:
		keys = j.Shape(t.Owner, t.Name)
	case j.isCompiled():
		// No trait or base adds to a struct's fields, or to an annotation's elements.
		members, _ := j.Members(t)
		keys.Closed = true
		keys.Symbols = dynamic.Filter(members, func(s *symbol) bool {
			return s.Kind == decl.Field && j.syntax == syntax.Rust || t.Annotation && s.Kind == decl.Method && !s.Dynamic
		})
	default:
		keys.Symbols, keys.Closed = j.Members(t)
	}
	j.checkValue(use.Argument{Keys: u.Args}, keys, target{noun: u.Noun, guess: object.guess})
	object.site = &site{keys: keys, guess: object.guess}
	return object
}
