package docsync

import (
	"slices"
	"strings"
)

// contradict reports whether two cells or figures cannot both be right. One may only say less
// than the other, and a long type can be spelled in many ways.
func contradict(a, b string) bool {
	const plainType = 2 // words
	x, y := wordsOfValue(a), wordsOfValue(b)
	listsLiterals := strings.ContainsAny(a, `'"`) && strings.ContainsAny(b, `'"`) && strings.Contains(a+b, "|")
	switch {
	case len(x) == 0 || len(y) == 0:
		return false
	case arePrimitives(x) && arePrimitives(y):
		return len(x) != len(y) || x[0] != y[0] // a union that lacks a member is no shorter spelling
	case listsLiterals:
		return !slices.Equal(literalsOf(a), literalsOf(b))
	case isNumber(a) && isNumber(b):
		return !isPartOf(fold(a), fold(b)) && !isPartOf(fold(b), fold(a))
	}
	within := func(these, those []string) bool {
		return !slices.ContainsFunc(these, func(word string) bool { return !slices.Contains(those, word) })
	}
	isNamedType := func(cell string) bool { return slices.ContainsFunc(wordsOfValue(cell), isCapitalised) }
	if within(x, y) || within(y, x) || min(len(x), len(y)) > plainType {
		return false
	}
	isAlias := isNamedType(a) && isNamedType(b) && len(x) != len(y)
	return !isAlias
}

func arePrimitives(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return word != "number" && word != "string" && word != "boolean" })
}

// isPartOf reports whether a number is a short way to write another, or some of it: 2.1 of 2.1.0,
// the day of 2025.8.6, or 07 of 2007.
func isPartOf(part, whole string) bool {
	isYear := len(whole) >= len("2007") && (strings.HasPrefix(whole, "19") || strings.HasPrefix(whole, "20"))
	if rest, ok := strings.CutPrefix(whole, part); ok && rest != "" && !isDigit(rest[0]) {
		return true
	}
	return isYear && (slices.Contains(strings.Split(whole, "."), part) || whole[len("20"):] == part)
}

// literalsOf returns the quoted members of a union, in order.
func literalsOf(cell string) []string {
	literals := mapped(quoted().FindAllString(cell, -1), func(literal string) string { return strings.Trim(literal, `'"`) })
	slices.Sort(literals)
	return literals
}

func wordsOfValue(cell string) []string {
	var all []string
	for _, word := range words(valueOf(cell)) {
		all = append(all, word)
	}
	return all
}
