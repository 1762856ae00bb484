package vanished

import (
	"bytes"
	"path"
	"strings"

	"audit/internal/pattern"
	"audit/internal/syntax/lex"
)

var (
	variableName = pattern.Lazy(`^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$`)
	structTag    = pattern.Lazy(`\w:"([\w.-]+)`)
	longFlag     = pattern.Lazy(`^(?:-\w[,| ]+)?--([\w-]+)`)
	keyName      = pattern.Lazy(`^[A-Za-z][\w.-]*$`)
	// The code that declares or reads one of the program's own flags, commands or keys.
	// A flag in other company is more likely passed to another program.
	ownContext = pattern.Lazy(`(?i)flag|option|add_argument|add_parser|#\[(?:arg|clap|command|serde)|command\(|\buse:|\bname:|\blong\b|alias|` +
		`property|setting|config|default|getenv|\w*key\w* *[:=]|\bcase |== *$|=== *$`)
)

// spelledIn returns the flags, variables and keys that a string declares.
func spelledIn(src []byte, t lex.Token) []declaration {
	const longestName = 200
	if t.End-t.Start > longestName {
		return nil
	}
	literal := string(t.Text(src))
	text := strings.Trim(literal, "\"'`")
	var names []string
	as := spelled
	switch {
	case variableName().MatchString(text):
		names = []string{text}
	case strings.HasPrefix(literal, "`") && structTag().MatchString(literal):
		for _, match := range structTag().FindAllStringSubmatch(literal, -1) {
			names = append(names, match[1])
		}
	case longFlag().MatchString(text):
		names, as = longFlag().FindStringSubmatch(text)[1:], sortOfString(src, t)
	case keyName().MatchString(text):
		names, as = []string{text}, sortOfString(src, t)
	}
	var found []declaration
	for _, name := range names {
		for part := range strings.SplitSeq(name, ".") {
			if as == spelled || isDistinctive(part) {
				found = append(found, declaration{part, int(t.Line), as})
			}
		}
	}
	return found
}

func sortOfString(src []byte, t lex.Token) sort {
	if ownContext().Match(leadUpTo(src, t)) {
		return spelled
	}
	return quoted
}

// leadUpTo returns the token's line before it or, for a string that opens its line, the line above as well.
func leadUpTo(src []byte, t lex.Token) []byte {
	const longestLead = 200
	lead := src[max(0, t.Start-longestLead):t.Start]
	start := bytes.LastIndexByte(lead, '\n')
	if t.First && start > 0 {
		start = bytes.LastIndexByte(lead[:start], '\n')
	}
	return lead[start+1:]
}

var (
	recipe         = pattern.Lazy(`^([A-Za-z][\w-]*)[^:=\n]*:(?:$|[^=])`)
	taskfileTask   = pattern.Lazy(`^  ([A-Za-z][\w-]*):`)
	assignment     = pattern.Lazy(`^(?:export +|# *)?([A-Z][A-Z\d_]+)=`)
	objectProperty = pattern.Lazy(`^\s+"([A-Za-z][\w-]*)": *\{`)
	packageScript  = pattern.Lazy(`^\s+"([A-Za-z][\w-]*)": *"`)
	objectEdge     = pattern.Lazy(`[{}][ ,]*$`)
)

// declaredInData returns the tasks, variables and keys that a file other than code declares.
func declaredInData(name string, text []byte) []declaration {
	base := strings.ToLower(path.Base(name))
	declares := recipe
	switch {
	case strings.Contains(base, "makefile"), strings.HasSuffix(base, ".mk"), strings.HasSuffix(base, "justfile"):
	case strings.HasPrefix(base, "taskfile."):
		declares = taskfileTask
	case strings.HasPrefix(base, ".env"), strings.HasSuffix(base, ".env"):
		declares = assignment
	case strings.Contains(base, "schema") && strings.HasSuffix(base, ".json"):
		declares = objectProperty
	case base == "package.json":
		declares = packageScript
	default:
		return nil
	}
	var found []declaration
	inForce := base != "package.json"
	for i, line := range strings.Split(string(text), "\n") {
		if base == "package.json" && objectEdge().MatchString(line) {
			inForce = strings.Contains(line, `"scripts"`)
		}
		if match := declares().FindStringSubmatch(line); match != nil && inForce {
			found = append(found, declaration{match[1], i + 1, spelled})
		}
	}
	return found
}
