// Package locale recognises the names of human languages in paths and addresses.
package locale

import (
	"slices"
	"strings"
)

// Two-letter codes, between spaces. The plain ones mean nothing else in a file's
// name, and include the country codes that people use in place of a language's.
// The others are also words or file types, as in user-id.md and api.cs.md.
const (
	plain = " en zh cn tw ja jp ko kr ru fr es pt de uk ua vi vn tr ar fa th nl sv cz chs cht zhcn zhtw ptbr enus "
	other = " af am az be bg bn br bs ca cs cy da el eo et eu fi fil ga gl gu he hi hk hr hu hy id is it ka kk km kn ku ky " +
		"lo lt lv mk ml mn mr ms my nb ne nn no pa pl ro si sk sl sq sr sw ta te tg tk tl ug ur uz yo yue zu "
	// Languages by name, as in README.中文.md.
	named = " 中文 简体中文 繁體中文 繁体中文 日本語 한국어 русский español français deutsch português " +
		"english chinese japanese korean russian spanish french german portuguese "
	maxParts = 3 // language, script and region
)

func listed(list, code string) bool {
	return code != "" && !strings.Contains(code, " ") && strings.Contains(list, " "+code+" ")
}

func parts(tag string) []string {
	return strings.Split(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "-")
}

// Is reports whether tag names a language, with or without a script and a
// region, in any letter case: "ja", "pt_BR", "zh-Hans-CN".
func Is(tag string) bool {
	if len(tag) > len("русский") {
		return false
	}
	p := parts(tag)
	if len(p) > maxParts || slices.ContainsFunc(p[1:], func(s string) bool { return !isQualifier(s) }) {
		return false
	}
	// Any other language shows by its spelling with a region.
	spelt := len(p) == 2 && len(tag) == len("xx-YY") && tag == p[0]+tag[2:3]+strings.ToUpper(p[1]) && isLetters(p[0])
	return listed(plain, p[0]) || listed(other, p[0]) || listed(named, p[0]) || spelt
}

func isQualifier(s string) bool {
	const noRegions = " en zh ja ko " // so guide_en_zh.md is guide_en.md in Chinese
	return len(s) == 2 && isLetters(s) && !listed(noRegions, s) || listed(" hans hant latn cyrl arab 419 ", s)
}

func isLetters(s string) bool { return strings.Trim(s, "abcdefghijklmnopqrstuvwxyz") == "" }

// IsCommon reports whether tag is a locale that could hardly be anything else.
func IsCommon(tag string) bool {
	return Is(tag) && (len(tag) > 3 || listed(plain, strings.ToLower(tag)))
}

// IsEnglish reports whether tag is a locale of English.
func IsEnglish(tag string) bool { return Is(tag) && listed(" en enus english ", parts(tag)[0]) }

// HasOwnScript reports whether tag is a locale that is not written in the Latin alphabet.
func HasOwnScript(tag string) bool {
	return Is(tag) && listed(" zh cn tw ja jp ko kr ru uk ar fa th el he hi ", parts(tag)[0])
}

// CutSuffix splits a name without its extension before the locale that ends it:
// "README" and ".zh-CN". The suffix is empty if there is none.
func CutSuffix(name string) (stem, suffix string) {
	base := strings.LastIndexByte(name, '/') + 1
	for i := base + 1; i < len(name); i++ {
		if tag := name[i+1:]; strings.IndexByte("._-", name[i]) >= 0 && Is(tag) {
			stem := name[base:i]
			conventional := strings.EqualFold(stem, "readme") || stem == strings.ToUpper(stem)
			if conventional || name[i] == '.' || listed(plain, parts(tag)[0]) || tag != strings.ToLower(tag) {
				return name[:i], name[i:]
			}
		}
	}
	return name, ""
}
