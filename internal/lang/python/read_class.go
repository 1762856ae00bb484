package python

import (
	"slices"
	"strings"

	"audit/internal/lang/nodes"
	"audit/internal/syntax/decl"
)

// class completes a class whose bases, if it has any, are in the bracket at open.
func (r *reader) class(d *decl.Decl, s statement, open int) {
	d.Kind = decl.Type
	for base := range r.Split(r.Inside(open), ",") {
		written := r.OneLine(base)
		switch name := decl.CalleeName(written); {
		case r.Is(base.Start+1, "="):
			d.Dynamic = d.Dynamic || r.Is(base.Start, "metaclass") && !strings.HasSuffix(name, "ABCMeta")
			continue
		case name == "Generic" || name == "Protocol":
			d.TypeParams = append(d.TypeParams, r.params(r.Find(base, "["))...)
		}
		d.Bases = append(d.Bases, written)
	}
	d.Members = slices.DeleteFunc(r.declarations(s.body, true), func(m decl.Decl) bool {
		return m.Decorated("setter", "deleter") && strings.HasPrefix(m.Decorators[0], m.Name+".") // the getter speaks for them
	})
	d.Dynamic = d.Dynamic || r.damaged(s.body) || s.last == len(r.Tokens)-1 && r.endsInString() ||
		declares(d.Members, "__getattr__") || declares(d.Members, "__getattribute__")
	for inner := range r.scope(s.body) {
		if r.Is(r.keyword(inner), "def") {
			r.selfAttributes(d, inner)
		} else {
			d.Dynamic = d.Dynamic || r.writesLocals(inner.span)
		}
	}
}

// selfAttributes adds to a class's Locals the attributes that a method sets on the instance or class.
// Only in the constructor is the value of interest, where it may stand for a parameter.
func (r *reader) selfAttributes(class *decl.Decl, method statement) {
	name := r.keyword(method) + 1
	receiver := r.Text(r.Find(method.span, "(") + 1)
	constructs := r.Is(name, "__init__")
	for s := range r.everything(method.body) {
		for _, b := range r.bindings(s) {
			object := b.target.Start
			// In __new__ the instance goes by any name.
			isInstance := r.Is(object, "self", receiver) || r.Is(name, "__new__")
			if !isInstance || !r.Is(object+1, ".") || b.target.End != object+3 {
				continue
			}
			d := r.assigned(s, b, decl.Field)
			d.Late = !constructs || r.Column(s.Start) != r.Column(method.body[0].Start)
			if param, _ := r.fallback(b.value); param != "" {
				d.Value = param
			} else if _, fallback := r.keyLookup(b.value.Start); !fallback.Empty() && fallback.End+1 == b.value.End {
				d.Value = r.Slice(fallback)
			}
			class.Locals = append(class.Locals, d)
		}
	}
	// Unpickling restores only what was there.
	for i := method.End; i <= method.last && !class.Dynamic && !r.Is(name, "__setstate__"); i++ {
		class.Dynamic = r.setsAnyAttribute(i, receiver)
	}
}

// setsAnyAttribute reports whether the code at i can give an instance attributes whose names are not written out.
func (r *reader) setsAnyAttribute(i int, receiver string) bool {
	if r.Is(i, "__dict__") {
		return r.Is(i+1, "=", "|=") || r.Is(i+1, "[") && r.Is(r.Next(i+1), "=") ||
			r.Is(i+1, ".") && r.Is(i+2, "update", "setdefault")
	}
	if !r.Is(i, "setattr", "__setattr__", "update_wrapper", "vars") || !r.Is(i+1, "(") {
		return false
	}
	// What is made in a class method is most likely an instance.
	return r.Is(i+2, "self", "type") || r.Is(i-1, ".") || receiver != "self"
}

// function completes a function whose parameters are in the bracket at open.
func (r *reader) function(d *decl.Decl, s statement, open int, inClass bool) {
	d.Async, d.Overload = r.Is(s.Start, "async"), d.Decorated("overload")
	d.Params = r.params(open)
	if arrow := r.Next(open); r.Is(arrow, "->") {
		d.Results = []string{r.OneLine(span{Start: arrow + 1, End: s.End})}
	} else {
		d.Value = r.soleResult(s.body)
	}
	r.readFallbacks(d.Params, s.body)
	if last := len(d.Params) - 1; last >= 0 && d.Params[last].Variadic && d.Params[last].Keyword {
		r.readKeywords(d, &d.Params[last], span{Start: s.End, End: s.last + 1})
	}
	d.Deprecated = d.Deprecated || slices.ContainsFunc(s.body, r.warnsOfDeprecation)
	if !inClass {
		return
	}
	d.Kind = decl.Method
	if len(d.Params) > 0 && !d.Params[0].Variadic && !d.Decorated("staticmethod") {
		d.Params = d.Params[1:]
	}
	if d.Decorated("property", "cached_property", "setter", "getter", "deleter") {
		if len(d.Results) > 0 && !d.Decorated("setter", "deleter") {
			d.Type = d.Results[0]
		}
		d.Kind, d.Params, d.Value, d.Results = decl.Field, nil, "", nil
	}
}

func (r *reader) warnsOfDeprecation(s statement) bool {
	warns := r.Is(s.Start, "warn") || r.Reads(s.Start, "warnings", ".", "warn")
	return warns && strings.Contains(r.Slice(s.span), "Deprecat")
}

func (r *reader) params(open int) []decl.Param {
	var params []decl.Param
	keywordOnly, inLambda := false, false
	for written := range r.Split(r.Inside(open), ",") {
		// The commas between a lambda and its colon part the lambda's own parameters.
		if inLambda {
			inLambda = r.Find(written, ":") == written.End
			continue
		}
		lambda := span{Start: r.Find(written, "lambda"), End: written.End}
		inLambda = lambda.Start < written.End && r.Find(lambda, ":") == written.End

		name := r.Skip(written.Start, "*", "**")
		if !r.IsIdent(name) { // a separator
			keywordOnly = keywordOnly || r.Is(written.Start, "*")
			continue
		}
		equals := r.Find(written, "=")
		p := decl.Param{
			Name: r.Text(name), Type: r.OneLine(span{Start: name + 2, End: equals}),
			Default:  r.OneLine(span{Start: equals + 1, End: written.End}),
			Variadic: name > written.Start, Keyword: keywordOnly || r.Is(written.Start, "**"),
		}
		p.Optional = p.Default != "" || p.Variadic
		keywordOnly = keywordOnly || p.Variadic
		params = append(params, p)
	}
	return params
}

// soleResult returns the expression that a body returns, if every return agrees on it.
func (r *reader) soleResult(body []statement) string {
	result := ""
	for s := range r.scope(body) {
		if r.Find(s.span, "yield") < s.End {
			return ""
		}
		if !r.Is(s.Start, "return") || s.End == s.Start+1 {
			continue
		}
		returned := r.Slice(span{Start: s.Start + 1, End: s.End})
		if result != "" && result != returned {
			return ""
		}
		result = returned
	}
	return nodes.Bounded(result)
}

// readFallbacks notes what the top level of a body puts in place of parameters that were not given.
func (r *reader) readFallbacks(params []decl.Param, body []statement) {
	for _, s := range body {
		name, value := r.statementFallback(s)
		i := slices.IndexFunc(params, func(p decl.Param) bool { return p.Name == name })
		if i >= 0 && params[i].Fallback == "" {
			params[i].Fallback, params[i].FallbackLine = r.Slice(value), r.Line(value.Start)
		}
	}
}

// statementFallback reads "if x is None: x = 5", and an assignment of a [reader.fallback].
func (r *reader) statementFallback(s statement) (name string, value span) {
	if !r.Is(s.Start, "if") {
		if bound := r.bindings(s); len(bound) == 1 {
			return r.fallback(bound[0].value)
		}
		return "", span{}
	}
	name, unset := r.tested(span{Start: s.Start + 1, End: s.End})
	if !unset || len(s.body) != 1 {
		return "", span{}
	}
	bound := r.bindings(s.body[0])
	if len(bound) != 1 || strings.TrimLeft(r.Text(bound[0].target.End-1), "_") != name {
		return "", span{}
	}
	return name, bound[0].value
}

// tested returns the name that a condition tests for being given, and whether it holds when that is unset.
func (r *reader) tested(condition span) (name string, unset bool) {
	first := condition.Start
	switch length := condition.End - first; {
	case length == 1, length == 4 && r.Reads(first+1, "is", "not", "None"):
		return r.Text(first), false
	case length == 2 && r.Is(first, "not"):
		return r.Text(first + 1), true
	case length == 3 && r.Reads(first+1, "is", "None"):
		return r.Text(first), true
	}
	return "", false
}

// fallback reads "x or 5", "x if x is not None else 5" and "5 if x is None else x".
func (r *reader) fallback(e span) (name string, value span) {
	if e.End > e.Start+2 && r.IsIdent(e.Start) && r.Is(e.Start+1, "or") {
		return r.Text(e.Start), span{Start: e.Start + 2, End: e.End}
	}
	test, otherwise := r.Find(e, "if"), r.Find(e, "else")
	name, unset := r.tested(span{Start: test + 1, End: otherwise})
	given, value := span{Start: e.Start, End: test}, span{Start: otherwise + 1, End: e.End}
	if unset {
		given, value = value, given
	}
	if name == "" || r.Slice(given) != name {
		return "", span{}
	}
	return name, value
}

// keyLookup reads mapping.get("key", fallback) at i, or the same with pop or setdefault.
func (r *reader) keyLookup(i int) (key int, fallback span) {
	if !r.Is(i+1, ".") || !r.Is(i+2, "get", "pop", "setdefault") || !r.Is(i+3, "(") || !r.IsString(i+4) {
		return 0, span{}
	}
	return i + 4, span{Start: i + 6, End: r.Inside(i + 3).End}
}

// readKeywords notes the keys that a body takes out of its **kwargs, and the one
// function that receives them if the body does nothing else with them.
func (r *reader) readKeywords(function *decl.Decl, kwargs *decl.Param, body span) {
	keys := decl.Decl{Name: kwargs.Name, Kind: decl.Type, Line: function.Line, Dynamic: true}
	var calls []int // the brackets that are open
	uses := 0
	for i := body.Start; i < body.End; i++ {
		if nesting := r.Nesting(i); nesting > 0 {
			calls = append(calls, i)
		} else if nesting < 0 {
			calls = calls[:max(0, len(calls)-1)]
		}
		if !r.Is(i, kwargs.Name) {
			continue
		}
		uses++
		if key, fallback := r.keyLookup(i); key > 0 {
			d := r.name(key, decl.Field)
			d.Name, d.Value, d.Optional = r.Unquote(key), r.Slice(fallback), true
			d.Signature = nodes.Brief(r.Slice(span{Start: i, End: r.Next(i + 3)}))
			keys.Members = append(keys.Members, d)
		} else if r.Is(i-1, "**") && len(calls) > 0 {
			kwargs.PassedTo = r.callee(calls[len(calls)-1])
		}
	}
	if uses != 1 {
		kwargs.PassedTo = ""
	}
	if len(keys.Members) > 0 {
		function.Options = []decl.Decl{keys}
	}
}

// callee returns the dotted name that the bracket at open calls, or "".
func (r *reader) callee(open int) string {
	start := open - 1
	for r.Is(start-1, ".") {
		start -= 2
	}
	if !r.Is(open, "(") || !r.IsIdent(start) {
		return ""
	}
	return r.Slice(span{Start: start, End: open})
}
