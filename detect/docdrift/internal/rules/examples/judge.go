package examples

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/lang/dynamic"
	"audit/internal/modules"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// judge holds the uses in one page's examples against the declarations.
type judge struct {
	index    *index.Index
	page     *claim.Page
	resolver *dynamic.Resolver
	modules  []*symbol // see described
	madeUp   map[string]bool

	fence  fence
	scopes scopes
	muted  int // above zero in code that does not parse, or that expects to fail
	faults []claim.Fault
}

func newJudge(x *index.Index, page *claim.Page, resolver *dynamic.Resolver, fences []fence) *judge {
	return &judge{index: x, page: page, resolver: resolver, madeUp: madeUp(fences), scopes: scopes{{}}}
}

func (j *judge) begin(f fence) { j.fence = f }

// quietly runs walk for the names that it binds.
func (j *judge) quietly(walk func()) {
	j.muted++
	walk()
	j.muted--
}

// report files a fault whose Line counts from the top of the fence.
func (j *judge) report(fault claim.Fault) {
	if j.muted == 0 && !j.fence.failed[fault.Line] {
		fault.Page, fault.Line = j.page, fault.Line+j.fence.line-1
		j.faults = append(j.faults, fault)
	}
}

// word is a name where it stands in a fence.
type word struct {
	text string
	line int
}

func wordOf(n tree.Node) word { return word{decl.Unquote(n.Text()), n.Line()} }

// find returns owner.name, and whether its absence would be proof.
func (j *judge) find(owner value, name string) (v value, closed bool) {
	if !owner.known() {
		return value{}, false
	}
	set := dynamic.Set{Closed: true}
	for _, s := range holders(owner) {
		set.Add(j.resolver.Member(s, name))
	}
	return value{symbols: set.Symbols, doubt: owner.doubt}, set.Closed && len(set.Others) == 0
}

// holders drops the type that shares its name with a value.
func holders(v value) []*symbol {
	if values := dynamic.Filter(v.symbols, func(s *symbol) bool { return s.Kind != decl.Type && s.Kind != decl.Module }); len(values) > 0 {
		return values
	}
	return v.symbols
}

// member returns owner.name, and reports the name if the owner cannot have it.
func (j *judge) member(owner value, name word, noun string) value {
	v, closed := j.find(owner, name.text)
	if len(v.symbols) > 0 && owner.carried && j.hasRival(owner.symbols[0], v.symbols[0]) {
		v.doubt = claim.Typo
	}
	if len(v.symbols) > 0 || !closed || j.madeUp[name.text] {
		return v
	}
	if len(owner.symbols) > 1 && len(j.membersNamed(owner.symbols, name.text)) > 0 {
		return v
	}
	holder := holders(owner)[0]
	if holder.Kind == decl.Module && j.mayMeanAnother(owner, holder, name.text) {
		return v
	}
	members, _ := j.resolver.Members(holder)
	if typ := j.resolver.TypeOf(holder); typ != nil && holder.Kind != decl.Function && holder.Kind != decl.Method && len(holder.Members) == 0 {
		holder = typ
	}
	if holder.Kind == decl.Module && noun != "export" {
		noun = "member"
	}
	j.missing(holder, members, name, noun, owner.doubt)
	return v
}

// mayMeanAnother reports whether a name that the module lacks could still be right.
func (j *judge) mayMeanAnother(owner value, module *symbol, name string) bool {
	// The fence may leave out an import of its own, and a plugin may add to the module.
	if module.Language.IsScript() && (owner.carried && len(j.membersNamed(j.resolver.Modules(), name)) > 0 || j.loadsPlugin(module)) {
		return true
	}
	// With no import in sight, it may be an object that is named like the package.
	return (owner.carried || owner.guessed) && len(j.membersNamed(j.namesakes(module), name)) > 0
}

// hasRival reports whether another entry point of the module's package exports something
// else under the member's name. A fence with no import of its own may mean either.
func (j *judge) hasRival(module, member *symbol) bool {
	if module.Kind != decl.Module || !module.Language.IsScript() {
		return false
	}
	packages := modules.Of(j.index)
	return slices.ContainsFunc(j.resolver.Modules(), func(other *symbol) bool {
		if other == module || packages.PackageOf(other.Path) != packages.PackageOf(module.Path) {
			return false
		}
		found := j.resolver.Member(other, member.Name).Symbols
		return len(found) > 0 && !slices.Contains(found, member)
	})
}

// namesakes returns the module's classes whose names are its own but for case and underscores.
func (j *judge) namesakes(module *symbol) []*symbol {
	members, _ := j.resolver.Members(module)
	return dynamic.Filter(members, func(s *symbol) bool {
		return s.Kind == decl.Type && strings.EqualFold(s.Name, strings.ReplaceAll(module.Name, "_", ""))
	})
}

// loadsPlugin reports whether the fence names a package such as "ours-extra".
func (j *judge) loadsPlugin(module *symbol) bool {
	p, code := modules.Of(j.index).PackageOf(module.Path), j.fence.root.Text()
	return p != nil && module.Import == "" && (strings.Contains(code, "'"+p.Name+"-") || strings.Contains(code, `"`+p.Name+"-"))
}

func (j *judge) membersNamed(owners []*symbol, name string) []*symbol {
	var found []*symbol
	for _, s := range owners {
		found = append(found, j.resolver.Member(s, name).Symbols...)
	}
	return found
}

// missing reports a name that a closed owner lacks.
func (j *judge) missing(owner *symbol, members []*symbol, name word, noun string, doubt claim.Likeness) {
	if j.muted > 0 || claim.Placeholder(name.text) {
		return
	}
	fault := claim.Missing(j.page, name.line, owner, members, noun, name.text)
	if main := dynamic.Named(members, name.text); len(main) > 0 {
		fault.Proof = []claim.Proof{claim.Declares(main[0])}
		fault.New, fault.Sure, fault.Proposal = "", false, "It is the module's default export: import it without braces."
	}
	// A name such as feature_name or className stands for any.
	words := claim.Words(name.text)
	if owner.Kind == decl.Module && len(words) > 1 && words[len(words)-1] == "name" {
		doubt = claim.Typo
	}
	if overcomes(fault, doubt) && !j.resolver.MayHave(owner, name.text) {
		j.report(fault)
	}
}

func overcomes(fault claim.Fault, doubt claim.Likeness) bool {
	return fault.Sure || doubt == claim.Unlike || doubt == claim.Related && fault.New != ""
}

// path follows a dotted name from a value.
func (j *judge) path(v value, dotted string, line int) value {
	for name := range strings.SplitSeq(dotted, ".") {
		v = j.member(v, word{name, line}, "member")
	}
	return v
}

// signatures returns the ways in which a value can be called, or none if unsure.
func (j *judge) signatures(callee value) []*symbol {
	if !callee.known() {
		return nil
	}
	if callee.instance {
		callee = named(slices.Concat(j.membersNamed(callee.symbols, decl.CallSignature), j.membersNamed(callee.symbols, "__call__"))...)
	}
	var all []*symbol
	for _, s := range holders(callee) {
		signatures := j.resolver.Calls(s)
		if len(signatures) == 0 && s.Kind != decl.Type && s.Kind != decl.Module {
			return nil
		}
		all = append(all, signatures...)
	}
	return all
}

// call checks a call, and returns its result.
func (j *judge) call(c call) value {
	signatures := j.signatures(c.callee)
	if len(signatures) > 0 && !c.broken {
		j.checkArguments(c, signatures)
	}
	if !c.callee.known() {
		return value{}
	}
	if classes := instanceOf(named(holders(c.callee)...)); classes.known() && !c.callee.instance {
		classes.doubt = c.callee.doubt
		return classes
	}
	// Whichever overload applies, the result has no members but those of one of these.
	var either value
	for i, signature := range signatures {
		v := j.result(c, signature)
		if len(v.symbols) == 0 || i > 0 && (v.instance != either.instance || v.pending != either.pending) {
			return value{}
		}
		v.symbols = slices.Concat(either.symbols, dynamic.Filter(v.symbols, func(s *symbol) bool { return !slices.Contains(either.symbols, s) }))
		either = v
	}
	return either
}

func (j *judge) result(c call, signature *symbol) value {
	result := j.resolver.Result(signature)
	v := named(result.Type)
	switch {
	case result.Receiver:
		v = c.receiver
	case c.constructs && result.Type == nil && len(signature.Members) > 0 && len(signature.Results) == 0:
		v = named(signature) // a function with a prototype
	}
	v.instance = v.known() && (v.symbols[0].Kind == decl.Type || c.constructs)
	v.pending, v.manager, v.doubt = result.Awaited, result.Entered, c.callee.doubt
	return v
}
