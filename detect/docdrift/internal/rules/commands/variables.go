package commands

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

func variableRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "environment-variable", Severity: detect.Medium,
		Summary: "A page names an environment variable that the code does not read.",
		Doc: "`SHIP_API_TOKN`, where the code reads `SHIP_API_TOKEN`. A variable that is nowhere in the source is " +
			"reported if it is a misspelling of one that is. It is also reported, at low, if it bears the project's name " +
			"and resembles one of its variables, or if it stands in a list of them. " +
			"The source must have most of the page's other variables with the same first word.\n\n" +
			"Where the code builds variables from a prefix, as with viper, envconfig, pydantic-settings, clap, figment, " +
			"config-rs or by hand, the rest of the name must be made of the names of settings.",
		Abstains: []*detect.Reason{claim.UnknownOwner, claim.OpenOwner, claim.ReadersOwn, claim.StandIn, product.OtherEdition},
	}, namedVariables, judgeVariable)
}

// namedVariable is a name in capitals. It may turn out to be a constant.
type namedVariable struct {
	claim.Claim
	isVariable bool // the page sets it, or says that it is one
	isCode     bool // it is more than a word in a sentence
}

func (v namedVariable) isStandIn() bool {
	_, afterFirstWord, _ := strings.Cut(v.Text, "_")
	return claim.Placeholder(v.Text) || claim.Placeholder(afterFirstWord)
}

var extension = pattern.Lazy(`^\.[a-z]{1,4}\b`)

var speaksOfEnvironment = pattern.Lazy(`(?i)environment|\benv\b|环境变量|環境変数`)

func namedVariables(page *claim.Page) []namedVariable {
	return claim.Once(page, func(page *claim.Page) []namedVariable {
		var named []namedVariable
		doc := page.Document()
		for i := range doc.Blocks {
			b := &doc.Blocks[i]
			if b.Kind == document.Code && !maySetVariables(b) {
				continue
			}
			found := variablesIn(doc.Blocks[i : i+1])
			if len(found) > 0 && isAboutEnvironment(doc, i) {
				for j := range found {
					found[j].isVariable = true
				}
			}
			named = append(named, found...)
		}
		return named
	})
}

func maySetVariables(b *document.Block) bool {
	language := syntax.LanguageNamed(b.Lang)
	return mayBeShell(b) || language == syntax.Dotenv || language == syntax.YAML || language == syntax.Config
}

func variablesIn(block []document.Block) []namedVariable {
	var found []namedVariable
	for text := range product.Texts(block) {
		if !strings.Contains(text.Text, "_") {
			continue
		}
		for _, at := range variableShape().FindAllStringIndex(text.Text, -1) {
			lead := text.Text[strings.LastIndexByte(text.Text[:at[0]], '\n')+1 : at[0]]
			rest := text.Text[at[1]:]
			inComment := block[0].Kind == document.Code && strings.Contains(lead, "#")
			isPattern := rest != "" && strings.ContainsAny(rest[:1], "*<{[") || strings.HasSuffix(lead, "<")
			isFile := strings.HasSuffix(lead, "/") || extension().MatchString(rest)
			if inComment || isPattern || isFile {
				continue
			}
			found = append(found, namedVariable{
				Claim:      product.ClaimAt(text, at[0], text.Text[at[0]:at[1]]),
				isVariable: strings.HasPrefix(rest, "="),
				isCode:     block[0].Kind != document.Paragraph || strings.Count(text.Text[:at[0]], "`")%2 == 1,
			})
		}
	}
	return found
}

// isAboutEnvironment reports whether the i-th block, the one before it or a heading above it says so.
func isAboutEnvironment(doc *document.Document, i int) bool {
	for text := range product.Texts(doc.Blocks[max(i-1, 0) : i+1]) {
		isRole := slices.ContainsFunc(text.Spans, func(s document.Span) bool { return s.Role == "envvar" })
		if isRole || speaksOfEnvironment().MatchString(text.Text) {
			return true
		}
	}
	return slices.ContainsFunc(doc.Trail(doc.Blocks[i].Line), func(heading *document.Block) bool {
		return speaksOfEnvironment().MatchString(heading.Text)
	})
}

const oursGuess = "the project's environment variables"

func judgeVariable(page *claim.Page, v namedVariable) claim.Ruling {
	env := environmentOf(page.Index)
	at, read := env.names[v.Text]
	switch {
	case read && v.isVariable:
		return claim.Holds(at.Path, at.Line).Guessing(oursGuess)
	case read || source.Of(page.Index).Has(v.Text):
		return claim.NotOne() // a constant, or a variable of the build
	case !v.isVariable && !v.isCode:
		return claim.NotOne()
	}
	if projectPrefix(v.Text, catalogOf(page.Index).projects) != "" && isAmongOurs(page, v, env) {
		v.isVariable = true
	}
	ruling := judgeAbsentVariable(page, v, env)
	_, afterFirstWord, _ := strings.Cut(v.Text, "_")
	switch {
	case ruling.Outcome != detect.False && !v.isVariable:
		return claim.NotOne()
	case ruling.Outcome != detect.False:
		return ruling
	case v.isStandIn():
		return claim.Abstain(claim.StandIn)
	case examplesRead(page, v.Text):
		return claim.Abstain(claim.ReadersOwn)
	case mayBeOfEdition(page, v.Line, ruling.Fault.Sure):
		return claim.Abstain(product.OtherEdition)
	case page.Change != nil && source.Of(page.Change.Before).InCode(v.Text):
		return ruling
	case product.WordsOf(page.Index).Has("_" + afterFirstWord): // as in prefix + "_PLUGINS"
		return claim.Abstain(claim.OpenOwner)
	case !pageAgrees(page, v, env):
		return claim.Abstain(claim.UnknownOwner)
	}
	return ruling
}

// pageAgrees reports whether the source has most of the page's other variables that start as this one does.
// If it does not, they are read by code that lies elsewhere, such as that of a client or an image.
func pageAgrees(page *claim.Page, v namedVariable, env *environment) bool {
	const minAbsent = 2 // one more may be the same mistake
	first, _, _ := strings.Cut(v.Text, "_")
	present, absent := map[string]bool{}, map[string]bool{}
	for _, other := range namedVariables(page) {
		switch {
		case other.Text == v.Text || !strings.HasPrefix(other.Text, first+"_"):
		case source.Of(page.Index).Has(other.Text) || env.builds(page.Index, other.Text):
			present[other.Text] = true
		case !other.isStandIn() && !examplesRead(page, other.Text) && !env.isOpenTo(other.Text):
			absent[other.Text] = true
		}
	}
	return len(absent) < minAbsent || most(len(present), len(present)+len(absent))
}

// isOpenTo reports whether the code has a prefix of the name, after which the reader may choose the rest.
func (e *environment) isOpenTo(name string) bool {
	prefix, _, _ := e.prefixOf(name, nil)
	return prefix != ""
}

// builds reports whether the name is one of the code's prefixes, and then the names of settings.
func (e *environment) builds(x *index.Index, name string) bool {
	prefix, _, ok := e.prefixOf(name, catalogOf(x).projects)
	return ok && settingWordsIn(x).spell(wordsAfter(prefix, name))
}

// judgeAbsentVariable rules on a name that the source does not spell.
func judgeAbsentVariable(page *claim.Page, v namedVariable, env *environment) claim.Ruling {
	projects := catalogOf(page.Index).projects
	first, _, _ := strings.Cut(v.Text, "_")
	absence := product.Absence{
		Owner: "The code", Noun: "environment variable", Name: v.Text,
		Known: slices.DeleteFunc(sortedKeys(env.names), func(name string) bool { return !strings.HasPrefix(name, first+"_") }),
		Cite: func(name string) claim.Proof {
			if at, ok := env.names[name]; ok {
				return at
			}
			f, line := source.Of(page.Index).Find(name)
			return claim.Proof{Path: f.Path, Line: line, Says: "uses " + name}
		},
	}
	prefix, built, isBuilt := env.prefixOf(v.Text, projects)
	if env.builds(page.Index, v.Text) {
		return claim.Holds(built.Path, built.Line).Guessing(oursGuess)
	}
	known := sortedKeys(env.names)
	if v.isVariable || projectPrefix(v.Text, projects) != "" {
		known = index.Shared(page.Index, capitalNames) // a script or the build may read it
	}
	if meant, ok := misspeltVariable(page, v.Text, known); ok {
		absence.Known = []string{meant}
		return claim.False(absence.Fault())
	}
	if !v.isVariable {
		return claim.NotOne()
	}
	if isBuilt && prefix != "" {
		return judgeBuiltVariable(page, v, prefix, built)
	}
	// An agent's skill has scripts and services of its own, which may share the project's name.
	bearsName := projectPrefix(v.Text, projects) != "" && !strings.Contains("/"+page.Path, "/skills/")
	// So may a sister project, whose variables resemble none of ours and are named only in passing.
	if bearsName && len(absence.Known) > 0 && (absence.Fault().New != "" || listOf(page, v) != nil || isSetForOurs(page, v)) {
		return claim.False(product.Likely(page, absence.Fault())).Guessing(oursGuess)
	}
	// In a list of the project's variables, one may have lost its prefix or a word.
	absence.Known = sortedKeys(env.names)
	fault := absence.Fault()
	if differsByAddedWords(v.Text, fault.New) && isAmongOurs(page, v, env) && !product.PageHas(page, fault.New) {
		return claim.False(product.Likely(page, fault))
	}
	return claim.Abstain(claim.UnknownOwner)
}

// isSetForOurs reports whether a line sets the variable and then runs one of the repository's programs.
func isSetForOurs(page *claim.Page, v namedVariable) bool {
	return slices.ContainsFunc(invocationsOf(page), func(run invocation) bool {
		program := run.words[0]
		return program.Line == v.Line && program.Column > v.Column && catalogOf(page.Index).named(program.Text) != nil
	})
}

// differsByAddedWords reports whether one name has all the words of the other.
func differsByAddedWords(a, b string) bool {
	few, many := claim.Words(a), claim.Words(b)
	if len(few) > len(many) {
		few, many = many, few
	}
	return len(few) > 0 && !slices.ContainsFunc(few, func(word string) bool { return !slices.Contains(many, word) })
}

// capitals are the names of a variable's shape in all of the source.
type capitals []string

func capitalNames(x *index.Index) capitals { return byCapitals.Of(source.Of(x)).Under("capitals") }

var byCapitals = source.NewGrouping("a name in capitals", func(word string) []string {
	if strings.Contains(word, "_") && word == strings.ToUpper(word) {
		return []string{"capitals"}
	}
	return nil
})

// misspeltVariable returns the known name from which this one differs by a typo in one word. In a
// short name that word must mean nothing, since HTTPS_PROXY is no misspelling of HTTP_PROXY.
func misspeltVariable(page *claim.Page, name string, known []string) (string, bool) {
	const minWord = 4 // a shorter one may be any abbreviation
	known = slices.DeleteFunc(slices.Clone(known), func(other string) bool { return other[0] != name[0] || len(other) > len(name)+1 })
	meant, likeness := claim.Nearest(name, known)
	words := claim.Words(name)
	given, right, differ := claim.DifferingWord(words, claim.Words(meant))
	if !differ {
		return meant, likeness == claim.Typo // in its separators
	}
	if max(len(given), len(right)) < minWord || strings.ContainsAny(given+right, "0123456789") {
		return "", false
	}
	isStrange := !product.WordsOf(page.Index).HasInAnyCase(given)
	if likeness == claim.Typo {
		return meant, given != words[0] && (len(words) > 2 || isStrange) || isStrange && min(len(given), len(right)) > minWord
	}
	return meant, isStrange && given != words[0] && differsInOneLetter(given, right)
}

func differsInOneLetter(a, b string) bool {
	differences := 0
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			differences++
		}
	}
	return len(a) == len(b) && differences == 1
}

func wordsAfter(prefix, name string) []string {
	return strings.FieldsFunc(name[len(prefix):], func(c rune) bool { return c == '_' })
}

// judgeBuiltVariable rules on a name whose rest, after a prefix of the code's, spells no setting. That
// proves something only if it is listed and the page's other names with the prefix do, as it may be a map's key.
func judgeBuiltVariable(page *claim.Page, v namedVariable, prefix string, built claim.Proof) claim.Ruling {
	const minSiblings = 2
	settings, words := settingWordsIn(page.Index), wordsAfter(prefix, v.Text)
	siblings := map[string]bool{}
	for _, other := range namedVariables(page) {
		if other.Text != v.Text && strings.HasPrefix(other.Text, prefix) {
			siblings[other.Text] = settings.spell(wordsAfter(prefix, other.Text))
		}
	}
	spelled := len(slices.DeleteFunc(sortedKeys(siblings), func(name string) bool { return !siblings[name] }))
	// Where half of the others spell nothing either, the reader chooses the names.
	isReaders := len(siblings)-spelled >= max(minSiblings, spelled)
	if isReaders || product.WordsOf(page.Index).HasInAnyCase(v.Text[len(prefix):]) {
		return claim.Abstain(claim.OpenOwner)
	}
	meant, misspelt := settings.repair(words, product.WordsOf(page.Index))
	// In SHIP_SERVERS__EU__PORT, only the last part need be a setting.
	nested := strings.LastIndex(v.Text, "__")
	endsInSetting := nested >= len(prefix) && settings.spell(wordsAfter(v.Text[:nested], v.Text))
	inCompany := spelled >= minSiblings && most(spelled, len(siblings)) && listOf(page, v) != nil
	misspelt = misspelt && (spelled > 0 || !strings.HasPrefix(meant, strings.ToLower(words[len(words)-1])))
	if !misspelt && (!inCompany || endsInSetting || isAnothersPrefix(page, prefix)) {
		return claim.Abstain(claim.OpenOwner)
	}
	fault := product.Absence{Owner: "The code", Noun: "environment variable", Name: v.Text}.Fault()
	fault.Proof = []claim.Proof{built, {Says: "no setting is named " + strings.ToLower(v.Text[len(prefix):])}}
	if misspelt {
		fault.Proposal = "Spell it after the setting " + meant + "."
	}
	return claim.False(product.Likely(page, fault)).Guessing(oursGuess)
}

// isAnothersPrefix reports whether the prefix is the name of another program that the docs run.
// The code builds such variables to set them, and does not know them all.
func isAnothersPrefix(page *claim.Page, prefix string) bool {
	name := strings.ToLower(strings.TrimRight(prefix, "_"))
	return !catalogOf(page.Index).isOurs(name) && usageOf(page.Repository).given[name] != nil
}

// listOf returns the terms of the list that defines the variable, or nil.
func listOf(page *claim.Page, v namedVariable) []product.Term {
	for _, list := range product.Lists(page) {
		if slices.ContainsFunc(list.Terms, func(t product.Term) bool { return t.Line == v.Line && t.Text == v.Text }) {
			return list.Terms
		}
	}
	return nil
}

// isAmongOurs reports whether the variable is a term of a list whose other terms the code nearly all reads.
func isAmongOurs(page *claim.Page, v namedVariable, env *environment) bool {
	terms := listOf(page, v)
	unread := len(slices.DeleteFunc(slices.Clone(terms), func(t product.Term) bool { return env.names[t.Text].Path != "" }))
	return product.NearlyAll(len(terms)-unread, unread)
}

// examplesRead reports whether the page's examples read the variable themselves.
func examplesRead(page *claim.Page, name string) bool {
	return slices.ContainsFunc(page.Document().Blocks, func(b document.Block) bool {
		return b.Kind == document.Code && slices.ContainsFunc(source.Offsets(b.Text, name), func(at int) bool {
			isSet := strings.HasPrefix(b.Text[at+len(name):], "=") || maySetVariables(&b) && at > 0 && b.Text[at-1] == '"'
			return at > 0 && strings.ContainsAny(b.Text[at-1:at], `${."'`) && !isSet
		})
	})
}
