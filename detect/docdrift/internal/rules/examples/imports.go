package examples

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/java"
	"audit/internal/lang/tokens"
	"audit/internal/lang/use"
	"audit/internal/modules"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// module returns the module that a specifier names, and judges it if its package is ours.
func (j *judge) module(specifier use.Word) value {
	if module := j.Import(j.page.Path, withoutRegistry(specifier.Text)); module != nil {
		j.holds(checked.Import, specifier, module, nil)
		return named(module)
	}
	switch {
	case j.syntax == syntax.Python:
		j.submodule(specifier)
	case j.syntax.IsScript():
		j.subpath(specifier)
	}
	return value{}
}

// withoutRegistry returns the package that a browser or Deno imports from a registry. With
// a version in it, what remains names none of the repository's.
func withoutRegistry(specifier string) string {
	for _, prefix := range []string{"npm:", "https://esm.sh/", "https://esm.run/", "https://cdn.skypack.dev/"} {
		specifier = strings.TrimPrefix(specifier, prefix)
	}
	return specifier
}

// submodule finds the part of a dotted name that a package lacks.
func (j *judge) submodule(dotted use.Word) {
	parts := strings.Split(dotted.Text, ".")
	v, at := named(j.Import(j.page.Path, parts[0])), dotted
	for i, part := range parts[1:] {
		at.Text, at.Column = part, at.Column+len(parts[i])+len(".")
		if v.known() && j.awaitsPlugins(v.symbols[0]) {
			j.rule(checked.Import, at, claim.Abstain(claim.OtherPackage), nil)
			return
		}
		if found, _ := j.find(v, part); v.known() && !found.known() && j.importsStandIn(dotted.Text) {
			j.rule(checked.Import, at, claim.Abstain(claim.StandIn), nil)
			return
		}
		v = j.member(v, at, "member")
	}
}

// importsStandIn reports whether the example takes a name such as MyStore or NewStore from a module, which is then the reader's too.
func (j *judge) importsStandIn(module string) bool {
	return slices.ContainsFunc(j.example.Imports, func(i use.Imported) bool {
		return i.From == module && i.Name != "*" && (claim.Placeholder(i.Name) || claim.Words(i.Name)[0] == "new")
	})
}

// dottedPath judges a string such as "kit.stores.DiskStore", by which settings name a class.
func (j *judge) dottedPath(dotted use.Word) {
	cut := strings.LastIndexByte(dotted.Text, '.')
	name := use.Word{Text: dotted.Text[cut+1:], Line: dotted.Line, Column: dotted.Column + cut + len(".")}
	module := j.Import(j.page.Path, dotted.Text[:cut])
	// Loggers, metrics and options have dotted names too, but not in this case.
	isClass := use.Capitalised(name.Text) && name.Text != strings.ToUpper(name.Text)
	if module == nil || !isClass {
		return
	}
	switch found, closed := j.find(named(module), name.Text); {
	case found.known():
		j.holds(checked.Import, name, found.symbols[0], nil)
	case j.codeSpells(dotted.Text):
		j.rule(checked.Import, name, claim.Abstain(product.UsedInCode), nil)
	default:
		j.absentMember(checked.Import, named(module), closed, name, "member")
	}
}

// codeSpells reports whether the product has the text as a string, other than in an import.
func (j *judge) codeSpells(text string) bool {
	return slices.ContainsFunc(product.Code(j.page.Index, "."), func(f *index.File) bool {
		if !j.reads(f.Language) || !source.CodeContains(f, path.Base(text[strings.LastIndexByte(text, '.')+1:])) {
			return false
		}
		for line := range bytes.Lines(f.LinesWith(text)) {
			list := tokens.Of(f.Language, line)
			for i := range list.Tokens {
				if list.IsString(i) && list.Unquote(i) == text && !list.Is(i-1, "from", "import", "(") {
					return true
				}
			}
		}
		return false
	})
}

// mayMakeAtRunTime reports whether a module's own file has the name as the quoted key of a table, from which
// a helper may make the member. A string in a list, such as __all__, may as well be left over from a removal.
func (j *judge) mayMakeAtRunTime(module *symbol, name string) bool {
	f := j.page.Index.File(module.Path)
	if f == nil || j.isCompiled() {
		return false
	}
	for line := range bytes.Lines(f.LinesWith(name)) {
		list := tokens.Of(f.Language, line)
		for i := range list.Tokens {
			if list.IsString(i) && list.Unquote(i) == name && list.Is(i+1, ":") && (i == 0 || list.Is(i-1, "{", ",")) {
				return true
			}
		}
	}
	return false
}

// awaitsPlugins reports whether an inner package has no modules. It is a folder so that others can install theirs.
func (j *judge) awaitsPlugins(pkg *symbol) bool {
	if pkg.Kind != decl.Module || path.Base(pkg.Path) != "__init__.py" || !strings.Contains(pkg.Import, ".") {
		return false
	}
	return !slices.ContainsFunc(j.page.Index.Under(path.Dir(pkg.Path)), func(f *index.File) bool {
		return f.Language == syntax.Python && f.Path != pkg.Path
	})
}

// subpath judges a path that the package's manifest does not export.
func (j *judge) subpath(specifier use.Word) {
	packages := modules.Of(j.page.Index)
	p, subpath := packages.PackageNamedBy(specifier.Text)
	if p == nil || subpath == "" || j.Import(j.page.Path, p.Name) == nil {
		return
	}
	switch {
	case !p.Hides(subpath):
		j.rule(checked.Import, specifier, claim.Abstain(claim.OpenOwner), nil)
		return
	case claim.Placeholder(subpath) || strings.ContainsAny(subpath, "<[{*$"):
		j.rule(checked.Import, specifier, claim.Abstain(claim.StandIn), nil)
		return
	case j.codeSpells(specifier.Text): // as a bundler does for a module that it makes up
		j.rule(checked.Import, specifier, claim.Abstain(product.UsedInCode), nil)
		return
	}
	var offered []string
	for _, entry := range packages.Entries(p) {
		offered = append(offered, strings.TrimPrefix(entry.Specifier, p.Name))
	}
	fault := claim.Fault{
		Category: claim.MissingSymbol, Subject: specifier.Text, Summary: p.Name + " does not export " + subpath,
		Proof: []claim.Proof{{Path: path.Join(p.Dir, "package.json"), Says: "has no entry for " + subpath + ` under "exports"`}},
	}
	if meant, _ := claim.Nearest(subpath[1:], offered); meant != "" {
		fault.New = p.Name + meant
	} else {
		fault.Proposal = "Import it from a path that the package exports."
	}
	j.rule(checked.Import, specifier, claim.False(fault), nil)
}

func (j *judge) defaultExport(u *use.Use, owner value) value {
	switch {
	case !owner.known():
		return value{}
	case owner.symbols[0].Owner == nil:
		return j.defaultOf(owner.symbols[0])
	case u.Text == "":
		return value{}
	}
	return j.member(owner, u.Word, u.Noun)
}

// missingType judges a type that a Java package lacks. Another artifact may share the
// package, and a processor may generate the type, so it must have moved or have a namesake.
func (j *judge) missingType(pkg *symbol, name string) claim.Ruling {
	types, _ := j.Members(pkg)
	if found := dynamic.Named(types, name); len(found) > 0 {
		return claim.Holds(found[0].Path, found[0].Line)
	}
	fault := claim.Missing(nil, 0, pkg, types, "type", name)
	if moved := j.typeNamed(name); moved != nil {
		fault.Old, fault.New, fault.Sure = pkg.Name+"."+name, moved.Owner.Name+"."+name, false
		fault.Proof = []claim.Proof{claim.Declares(moved)}
	}
	_, complete := java.Of(j.page.Index).Package(pkg.Name)
	isGenerated := slices.ContainsFunc([]string{"Immutable", "Dagger", "AutoValue", "BuildConfig"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
	if !complete || fault.New == "" || isGenerated {
		return claim.Abstain(claim.OpenOwner)
	}
	return claim.False(fault)
}

// installed is the packages that a page's commands install.
type installed []string

var installCommand = pattern.Lazy(`\b(?:pip3?|pipx|uv|poetry|pdm|conda|npm|pnpm|yarn|bun|cargo) (?:install|add|i) (.*)`)

func readInstalled(page *claim.Page) installed {
	var packages installed
	for _, b := range page.Document().Blocks {
		if b.Kind != document.Code {
			continue
		}
		for _, match := range installCommand().FindAllStringSubmatch(b.Text, -1) {
			for word := range strings.FieldsSeq(match[1]) {
				if word = strings.Trim(word, `"'`); word != "" && word[0] != '-' {
					packages = append(packages, word[:1+strings.IndexAny(word[1:]+"@", "@[=<>~")])
				}
			}
		}
	}
	return packages
}

var mavenArtifact = pattern.Lazy(`<artifactId>([\w-]+)</artifactId>`)

// needsOtherArtifact reports whether a page about Java depends on an artifact that no file of the repository names.
// A type that its examples do not import may then be that artifact's.
func (j *judge) needsOtherArtifact() bool {
	return j.syntax == syntax.Java && slices.ContainsFunc(j.page.Document().Blocks, func(b document.Block) bool {
		return slices.ContainsFunc(mavenArtifact().FindAllStringSubmatch(b.Text, -1), func(match []string) bool {
			return !claim.Placeholder(match[1]) && j.isNowhere(match[1])
		})
	})
}

// isAnothersName reports whether the page imports the name from another package, or installs one by that name.
func (j *judge) isAnothersName(name string) bool {
	if _, foreign := ViewOf(j.page).Foreign(name); foreign {
		return true
	}
	return slices.ContainsFunc(claim.Once(j.page, readInstalled), func(p string) bool {
		return p == name && !isOurs(j.page.Index, j.syntax, p)
	})
}

// pluginMayAdd reports whether the page uses a package such as "ours-extra" that may add the name to a module.
func (j *judge) pluginMayAdd(module *symbol, name string) bool {
	ours, _, _ := strings.Cut(module.Import, ".")
	if p := modules.Of(j.page.Index).PackageOf(module.Path); p != nil && j.syntax.IsScript() {
		ours = p.Name
		// What is no entry point has no types that say what it holds.
		if module.Import == "" && (j.spells("'"+ours+"-") || j.spells(`"`+ours+"-")) {
			return true
		}
	}
	plugin := claim.Words(ours + "-" + name)
	return slices.ContainsFunc(claim.Once(j.page, readInstalled), func(p string) bool {
		return slices.Equal(claim.Words(p), plugin)
	})
}

// otherEntry returns the entry point that exports a name which an example imports from another, or nil.
func (j *judge) otherEntry(a absence, name string) *symbol {
	if a.kind != checked.Import || !a.closed || !j.syntax.IsScript() {
		return nil
	}
	for _, module := range j.Modules() {
		if module != a.owner && module.Import != "" && len(j.exported(export{module, name})) > 0 {
			return module
		}
	}
	return nil
}

// pluginOffers reports whether a script's page also imports the member's name from another package, which may attach it.
func (j *judge) pluginOffers(kind checked.Kind, member string) bool {
	_, foreign := ViewOf(j.page).Foreign(member)
	return foreign && kind == checked.Member && j.syntax.IsScript()
}

// usesPluginNamed reports whether a script's page imports a package that is named after
// the member, as "@kit/mongodb" is after app.mongo, and so may add it.
func (j *judge) usesPluginNamed(member string) bool {
	const minLetters = 4
	if !j.syntax.IsScript() || len(member) < minLetters {
		return false
	}
	return slices.ContainsFunc(ViewOf(j.page).Packages(), func(p string) bool {
		words := claim.Words(p)
		return len(words) > 1 && strings.HasPrefix(words[len(words)-1], member)
	})
}

// mayMeanAnother reports whether a module that an example does not itself import may not be the one that it means.
func (j *judge) mayMeanAnother(module *symbol, name string) bool {
	// The example may leave out an import from another entry point.
	if j.syntax.IsScript() && len(j.membersNamed(j.Modules(), name)) > 0 {
		return true
	}
	// On a page that never imports the package, its name may be a variable's or a file's.
	top, _, _ := strings.Cut(module.Import, ".")
	if j.syntax == syntax.Python && !ViewOf(j.page).Ours(top) && j.isOthersWord(module, name) {
		return true
	}
	// It may be an object that is named like the package.
	members, _ := j.Members(module)
	namesakes := dynamic.Filter(members, func(s *symbol) bool {
		return s.Kind == decl.Type && strings.EqualFold(s.Name, strings.ReplaceAll(module.Name, "_", ""))
	})
	return len(j.membersNamed(namesakes, name)) > 0
}

// isOthersWord reports whether the code has the name, and no change under review took it out of the module.
func (j *judge) isOthersWord(module *symbol, name string) bool {
	if change := j.page.Change; change != nil {
		if before := change.Before.File(module.Path); before != nil && len(source.Offsets(string(before.Text()), name)) > 0 {
			return false
		}
	}
	return source.Of(j.page.Index).InCode(name)
}

// hasRival reports whether another entry point of the module's package exports something
// else under the member's name. An example with no import of its own may mean either.
func (j *judge) hasRival(module, member *symbol) bool {
	if module.Kind != decl.Module || !j.syntax.IsScript() {
		return false
	}
	packages := modules.Of(j.page.Index)
	return slices.ContainsFunc(j.Modules(), func(other *symbol) bool {
		if other == module || packages.PackageOf(other.Path) != packages.PackageOf(module.Path) {
			return false
		}
		found := j.Member(other, member.Name).Symbols
		return len(found) > 0 && !slices.Contains(found, member)
	})
}
