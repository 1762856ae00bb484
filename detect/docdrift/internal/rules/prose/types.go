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
	switch typ = strings.ToLower(strings.TrimLeft(typ, "*&")); {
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

// checkType reports an entry whose type none of the options can have.
func (r *reader) checkType(e entry, options []option) {
	if e.called || slices.ContainsFunc(options, func(o option) bool { return !r.typesDiffer(e.typ, o) }) {
		return
	}
	o := options[0]
	r.faults = append(r.faults, claim.Fault{
		Page: r.page, Line: e.typeLine, Category: claim.SignatureDrift, Subject: o.title() + " type", Old: e.typ, New: o.typ, Sure: o.of.Language == syntax.Go,
		Summary: o.title() + " is of type " + o.typ + ", not " + e.typ, Proof: []claim.Proof{claim.Declares(o.of.Symbol)},
	})
}

func (r *reader) typesDiffer(stated string, o option) bool {
	if o.param == nil && o.of.Kind != decl.Field || o.param != nil && o.param.Variadic {
		return false
	}
	// Two types of other packages. One of the repository's own might be an alias of the other.
	if o.of.Language == syntax.Go && foreignType().MatchString(stated) && foreignType().MatchString(o.typ) {
		_, statedName, _ := strings.Cut(stated, ".")
		_, actualName, _ := strings.Cut(o.typ, ".")
		return statedName != actualName && len(r.surface().named(statedName, symbol.holds)) == 0 && o.of.by.Resolve(o.of.Symbol, o.typ) == nil
	}
	a, b := shapesOf(stated), shapesOf(o.typ)
	return a != 0 && b != 0 && a&b == 0
}
