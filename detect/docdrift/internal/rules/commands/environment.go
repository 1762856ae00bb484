package commands

import (
	"context"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/intern"
	"audit/internal/lang/cli"
	"audit/internal/parallel"
	"audit/internal/pattern"
)

// environment is what the product's code shows of environment variables.
type environment struct {
	names    map[string]claim.Proof // in capitals, where code that deals with the environment has them
	prefixes map[string]claim.Proof // from which names are put together; "" if a setting's name alone is one
}

// traces are what one file shows of environment variables, each with its line.
type traces struct {
	Names, Prefixes map[string]int `index:"lines"`
}

var (
	variableShape = pattern.Lazy(`\b[A-Z][A-Z0-9]+(?:_+[A-Z0-9]+)+\b`)
	// As in "SHIP_" + name, f"SHIP_{name}" or "SHIP_%s".
	openPrefix = pattern.Lazy("[\"'`]([A-Z][A-Z0-9_]*_)(?:[\"'`{%]|[$#]\\{)")
	// As in SetEnvPrefix("ship"), env_prefix="ship_", Process("ship", &c), with_prefix("SHIP") or prefixed("SHIP_").
	prefixSetting = pattern.Rare(`(?i)(?:prefix|envconfig\.\w+|autoenv|DefaultEnvars|env\.Provider|yargs\S*\.env|^\s*\.env)\w*['"]?\s*` +
		`(?:[(=,]|:=?)[\s\w&=]{0,20}['"]([a-z][\w-]*?)_*['"]`)
	// Libraries that give each setting a variable, under a prefix that we may not see.
	buildsNames = pattern.Rare(`AutomaticEnv|BaseSettings|DefaultEnvars|auto_envvar_prefix|envconfig\.|env\.Parse|envPrefix:|` +
		`Environment::|Env::(?:raw|prefixed)|envy::|[(,]\s*env\s*[,)]\s*(?:\]|\w+\s*=|long|short)`)
)

var tracesOf = index.Tracked(index.Fact[traces]{Name: "environment", Compute: func(f *index.File) (traces, error) {
	t := traces{Names: map[string]int{}, Prefixes: map[string]int{}}
	text := intern.View(f.Text())
	if cli.Mentions(f.Text(), "env", "Env", "ENV", "BaseSettings") {
		for i, line := range slices.Backward(strings.Split(text, "\n")) {
			t.readLine(line, i+1)
		}
	}
	return t, nil
}})

func (t *traces) readLine(line string, number int) {
	if strings.Contains(line, "_") {
		for word := range source.Split(line) {
			if isVariable(word) {
				t.Names[strings.Clone(word)] = number // or it would keep its whole file in memory
			}
		}
	}
	if strings.Contains(line, "_") && mayOpenPrefix(line) {
		for _, match := range openPrefix().FindAllStringSubmatch(line, -1) {
			t.Prefixes[strings.Clone(match[1])] = number
		}
	}
	if !cli.Mentions([]byte(line), "env", "Env", "ENV", "BaseSettings", ".with_prefix") {
		return
	}
	if match := prefixSetting().FindStringSubmatch(line); match != nil {
		t.Prefixes[asPrefix(match[1])] = number
	}
	if buildsNames().MatchString(line) {
		t.Prefixes[""] = number
	}
}

// isVariable reports whether all of a word has the [variableShape], at a fraction of that pattern's cost.
func isVariable(word string) bool {
	isOther := func(c rune) bool { return c != '_' && (c < 'A' || c > 'Z') && (c < '0' || c > '9') }
	if word[0] < 'A' || word[0] > 'Z' || strings.ContainsFunc(word, isOther) {
		return false
	}
	return strings.IndexByte(word, '_') >= len("AB") && !strings.HasSuffix(word, "_")
}

// mayOpenPrefix spares most lines the search for an [openPrefix].
func mayOpenPrefix(line string) bool {
	for i := 1; i < len(line); i++ {
		if line[i-1] == '_' && strings.ContainsAny(line[i:i+1], "\"'`{%$#") {
			return true
		}
	}
	return false
}

func asPrefix(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_" }

var settingWordsOf = index.Tracked(index.Fact[[]string]{Name: "setting-words", Compute: func(f *index.File) ([]string, error) {
	var words []string
	for name := range settingNames(f.Text()) {
		for key := range strings.SplitSeq(string(name), ".") {
			words = append(words, product.Fold(key))
		}
	}
	slices.Sort(words)
	return slices.Compact(words), nil
}})

func environmentOf(x *index.Index) *environment {
	return index.Shared(x, func(x *index.Index) *environment {
		env := &environment{names: map[string]claim.Proof{}, prefixes: map[string]claim.Proof{}}
		files := product.Code(x, ".")
		// The work is bounded, and its result is shared by runs with different contexts.
		found, _ := parallel.Map(context.Background(), files, tracesOf.Of)
		for i, t := range slices.Backward(found) {
			for name, line := range t.Names {
				env.names[name] = claim.Proof{Path: files[i].Path, Line: line, Says: "uses " + name}
			}
			for prefix, line := range t.Prefixes {
				env.prefixes[prefix] = claim.Proof{Path: files[i].Path, Line: line, Says: "builds variables from the names of settings"}
			}
		}
		return env
	})
}

// settingWords are the folded names of fields and quoted keys, from which variables may be built.
type settingWords map[string]bool

func settingWordsIn(x *index.Index) settingWords {
	return index.Shared(x, func(x *index.Index) settingWords {
		all := settingWords{}
		found, _ := parallel.Map(context.Background(), product.Code(x, "."), settingWordsOf.Of)
		for _, word := range slices.Concat(found...) {
			all[word] = true
		}
		return all
	})
}

// spell reports whether the words, in order, are the names of settings, each within the one before.
func (s settingWords) spell(words []string) bool {
	reached := make([]bool, len(words)+1) // whether the words before each position are
	reached[0] = true
	for end := 1; end <= len(words); end++ {
		for start := range end {
			name := product.Fold(strings.Join(words[start:end], ""))
			isIndex := strings.Trim(name, "0123456789") == ""
			reached[end] = reached[end] || reached[start] && (s[name] || isIndex)
		}
	}
	return reached[len(words)]
}

// repair returns the setting of which some of the words are a misspelling, if the others spell.
func (s settingWords) repair(words []string, code *product.Words) (string, bool) {
	known := sortedKeys(s)
	isStrange := func(word string) bool { return !code.HasInAnyCase(word) }
	for length := len(words); length > 0; length-- {
		for start := 0; start+length <= len(words); start++ {
			end := start + length
			part := strings.ToLower(strings.Join(words[start:end], ""))
			if !s.spell(words[:start]) || !s.spell(words[end:]) || !slices.ContainsFunc(words[start:end], isStrange) {
				continue
			}
			if meant, ok := product.Misspelt(part, known); ok {
				return meant, true
			}
		}
	}
	return "", false
}

// prefixOf returns the longest prefix from which the code may have built the name.
func (e *environment) prefixOf(name string, projects map[string]bool) (prefix string, at claim.Proof, ok bool) {
	for known, proof := range e.prefixes {
		if strings.HasPrefix(name, known) && (!ok || len(known) > len(prefix)) {
			prefix, at, ok = known, proof, true
		}
	}
	if ok && prefix == "" { // the library's prefix is then most likely the program's name
		prefix = projectPrefix(name, projects)
		ok = prefix == "" || !e.spellsOut(prefix)
	}
	return prefix, at, ok
}

// spellsOut reports whether the code has so many whole names with the prefix that it hardly builds others.
func (e *environment) spellsOut(prefix string) bool {
	const many = 15
	return len(slices.DeleteFunc(sortedKeys(e.names), func(name string) bool { return !strings.HasPrefix(name, prefix) })) >= many
}

// projectPrefix returns the start of a variable's name that is the name of one of the projects, or "".
func projectPrefix(name string, projects map[string]bool) string {
	for end := len(name) - 1; end > 0; end-- {
		if name[end] != '_' {
			continue
		}
		start := strings.ToLower(name[:end])
		if projects[start] || projects[strings.ReplaceAll(start, "_", "-")] {
			return name[:end+1]
		}
	}
	return ""
}
