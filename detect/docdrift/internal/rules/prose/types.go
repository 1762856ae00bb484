package prose

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// shapes is a set of the broad sorts of value. Pages write types loosely, so two
// types contradict each other only if they have no shape in common.
type shapes uint8

const (
	text shapes = 1 << iota
	flag
	number
	duration
	list
	mapping
	function

	unknown = ^shapes(0)
)

var (
	alternatives = pattern.Lazy(`\s*(?:\\?\||\bor\b)\s*`)
	wrapper      = pattern.Lazy(`^(?:typing\.)?(?:Optional|Option|Readonly|Final)[\[<](.*)[\]>]$`)
	numberType   = pattern.Lazy(`^(?:u?int\d*|integer|long|short|float\d*|double|number|[iuf](?:8|16|32|64|size)|bigint)$`)
	listType     = pattern.Lazy(`^\[\d*\]|\[\]$|^(?:typing\.)?(?:readonly)?(?:list|array|sequence|vec|set|tuple)\b`)
	mappingType  = pattern.Lazy(`^(?:typing\.)?(?:map|dict|mapping|record|hashmap)\b`)
	functionType = pattern.Lazy(`^(?:typing\.)?(?:func|function|callable)\b|^\(.*\) *=>`)
	foreignType  = pattern.Lazy(`^\*?[a-z]\w*\.[A-Z]\w*$`)
)

func shapesOf(typ string) shapes {
	typ = strings.TrimSpace(typ)
	if match := wrapper().FindStringSubmatch(typ); match != nil {
		return shapesOf(match[1])
	}
	if parts := alternatives().Split(typ, -1); len(parts) > 1 {
		var union shapes
		for _, part := range parts {
			union |= shapesOf(part)
		}
		return union
	}
	typ = strings.ToLower(strings.TrimLeft(typ, "*&"))
	switch {
	case slices.Contains([]string{"undefined", "null", "none", "nil"}, typ):
		return 0
	case typ == "string", typ == "str", strings.HasPrefix(typ, "'"), strings.HasPrefix(typ, `"`):
		return text
	case slices.Contains([]string{"bool", "boolean", "true", "false"}, typ):
		return flag
	case typ == "time.duration":
		return duration
	case numberType().MatchString(typ):
		return number
	case functionType().MatchString(typ):
		return function
	case listType().MatchString(typ):
		return list
	case mappingType().MatchString(typ):
		return mapping
	}
	return unknown
}

func readTypes(page *claim.Page) []listed {
	var typed []listed
	for _, l := range readListed(page) {
		if l.typ != "" && !l.called {
			l.Claim = claim.Claim{Line: l.typeLine, Text: l.typ}
			typed = append(typed, l)
		}
	}
	return typed
}

func judgeType(page *claim.Page, l listed) claim.Ruling {
	r := readerOf(page)
	options := l.group.optionsOf(l.entry)
	// Where names are spelled otherwise, as in a settings file, so may values be.
	if len(options) == 0 || !l.group.exact || !l.group.clear {
		return claim.Abstain(claim.UnknownOwner)
	}
	o := options[0]
	if slices.ContainsFunc(options, func(o option) bool { return !r.typesDiffer(l.typ, o) }) {
		known := shapesOf(l.typ) != unknown && shapesOf(o.typ) != unknown
		if !known && l.typ != o.typ {
			return claim.Abstain(claim.UnknownValue)
		}
		return holds(o.of)
	}
	// A few plain words, such as ratio and direction, fit many an owner.
	if !l.group.named && !l.group.isLandslide() && !isCompound(l.name) && !r.changeWrote(o.of.Path, o.of.Line) {
		return claim.Abstain(claim.UnknownOwner)
	}
	return claim.False(claim.Fault{
		Category: claim.SignatureDrift,
		Subject:  o.title() + " type",
		Summary:  o.title() + " is of type " + o.typ + ", not " + l.typ,
		Proof:    []claim.Proof{claim.Declares(o.of.Symbol)},
		New:      o.typ,
	}).Guessing(l.group.guess())
}

// changeWrote reports whether the change under review wrote the line into a file that was there.
func (r *reader) changeWrote(name string, line int) bool {
	if r.page.Change == nil || !slices.Contains(r.page.Change.Paths, name) {
		return false
	}
	before, after := r.page.Change.Before.File(name), r.index.File(name)
	return before != nil && after != nil && !strings.Contains(string(before.Text()), after.Lines(line, line))
}

func (r *reader) typesDiffer(stated string, o option) bool {
	if o.param == nil && o.of.Kind != decl.Field || o.param != nil && o.param.Variadic {
		return false
	}
	if strings.ToUpper(stated) == stated {
		return false // a column's type, as SQL writes it
	}
	// Two types of other packages. One of the repository's own might be an alias of the other.
	if o.of.Language == syntax.Go && foreignType().MatchString(stated) && foreignType().MatchString(o.typ) {
		_, statedName, _ := strings.Cut(stated, ".")
		_, actualName, _ := strings.Cut(o.typ, ".")
		isOurs := len(r.surface().named(statedName, symbol.hasMembers)) > 0
		return statedName != actualName && !isOurs && o.of.by.Resolve(o.of.Symbol, o.typ) == nil
	}
	a, b := shapesOf(stated), shapesOf(o.typ)
	return a != 0 && b != 0 && a&b == 0
}
