package lang

import (
	"strings"
	"unicode"
)

// Recase spells a name in a convention that is named as serde names it, such as
// kebab-case or camelCase. An unknown convention leaves it as it is.
func Recase(name, convention string) string {
	var snake strings.Builder
	for i, c := range name {
		if unicode.IsUpper(c) && i > 0 && !unicode.IsUpper(rune(name[i-1])) && name[i-1] != '_' {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(c))
	}
	words := strings.Split(snake.String(), "_")
	switch convention {
	case "lowercase":
		return strings.ToLower(name)
	case "UPPERCASE":
		return strings.ToUpper(name)
	case "snake_case":
		return strings.Join(words, "_")
	case "kebab-case":
		return strings.Join(words, "-")
	case "SCREAMING_SNAKE_CASE":
		return strings.ToUpper(strings.Join(words, "_"))
	case "SCREAMING-KEBAB-CASE":
		return strings.ToUpper(strings.Join(words, "-"))
	case "camelCase":
		return words[0] + capitalised(words[1:])
	case "PascalCase":
		return capitalised(words)
	}
	return name
}

func capitalised(words []string) string {
	var joined []rune
	for _, word := range words {
		if letters := []rune(word); len(letters) > 0 {
			joined = append(append(joined, unicode.ToUpper(letters[0])), letters[1:]...)
		}
	}
	return string(joined)
}
