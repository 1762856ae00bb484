package fragmentation

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/imports"
	"audit/internal/modules"
	"audit/internal/syntax"
)

// The reasons for which a satellite stays a file of its own. Each follows its name in a sentence.
const (
	entryPoint   = "is an entry point"
	publicAPI    = "is public API"
	byConvention = "has a name or place that convention gives it"
	variant      = "is a variant for one platform or build"
	tied         = "has a directive or initialiser that applies to the whole file"
	loadedApart  = "is loaded on demand or under a condition"
	runForEffect = "is imported for its side effects"
	testedApart  = "has tests of its own"
	component    = "is a component"
	otherPackage = "belongs to another package"
	substantial  = "is large enough to stand for an idea of its own"
	sibling      = "is one of a set of sibling implementations"
	onePerFile   = "is in a folder that keeps one small thing in each file"
	filedApart   = "is filed under another part of the design"
	frontDoor    = "is the index of a folder that stays"
	example      = "belongs to an example or template, which is laid out to teach"
	catalogued   = "is one of a catalogue of data files"
	onePerPart   = "is one of many parts of its consumer that each have a file"
	noRoom       = "would make the merged file too long"
)

// reasonToKeep returns why f should stay apart from its consumer, or "".
func (g *graph) reasonToKeep(f, consumer *index.File, tested bool) string {
	s := summary.Of(f)
	switch {
	case s.Traits&imports.Program != 0 || g.isEntry(f):
		return entryPoint
	case s.Traits&imports.Conditional != 0 || g.isVariant(f):
		return variant
	case g.linksOf(f).pinned != "":
		return g.linksOf(f).pinned
	case g.isPublic(f):
		return publicAPI
	case s.Traits&imports.Pinned != 0:
		return tied
	case tested || s.Traits&imports.Tested != 0 || g.x.File(strings.TrimSuffix(f.Path, ".go")+"_test.go") != nil:
		return testedApart
	case s.Traits&imports.Markup != 0 || f.Language == syntax.Vue || f.Language == syntax.Svelte:
		return component
	case g.packageOf(f) != g.packageOf(consumer):
		return otherPackage
	case isExample(f):
		return example
	case isConventional(f):
		return byConvention
	case !g.isTiny(f):
		return substantial
	case isFiledApart(f, consumer):
		return filedApart
	case isIndex(f) && g.frontsOthers(f, consumer):
		return frontDoor
	}
	return ""
}

// frontsOthers reports whether an index shares its folder with files that would outlast a merge.
func (g *graph) frontsOthers(f, consumer *index.File) bool {
	return slices.ContainsFunc(g.x.Under(dirOf(f)), func(other *index.File) bool {
		if other == f || ecosystem(other) != ecosystem(f) || g.isTest(other) {
			return false
		}
		only, tested := g.consumerOf(other)
		return tested || only != f && only != consumer || !g.isTiny(other) || summary.Of(other).Traits&imports.Markup != 0
	})
}

// isFiledApart reports whether f lies in another branch of the tree than its
// consumer, under a name that says more than "helpers" does. A file that only
// forwards earns no place there, and a Go package can have no other.
func isFiledApart(f, consumer *index.File) bool {
	home := dirOf(consumer)
	if home == "." || strings.HasPrefix(f.Path, home+"/") || f.Language == syntax.Go ||
		(summary.Of(f).Traits|summary.Of(consumer).Traits)&imports.Forwards != 0 && !isBarrel(f) {
		return false
	}
	return !among(" util utils utilities helper helpers lib common internal ", path.Base(dirOf(f)))
}

func (g *graph) isEntry(f *index.File) bool {
	if f.Language != syntax.Python {
		return f.Language == syntax.Rust && g.rust.IsRoot(f)
	}
	name := []byte(g.python.Name(f.Path) + ":")
	for dir := range modules.Ancestors(f.Path) {
		for _, base := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
			if manifest := g.x.File(path.Join(dir, base)); manifest != nil && bytes.Contains(manifest.Text(), name) {
				return true
			}
		}
	}
	return false
}

func (g *graph) isPublic(f *index.File) bool {
	if f.Language == syntax.Python {
		return summary.Of(f).Traits&imports.Exported != 0 && !strings.HasPrefix(stemOf(f), "_")
	}
	return f.Language == syntax.Go && g.isPublicGo(f)
}

// isVariant reports whether a name ends in a platform, as poll_linux.go and fs.native.ts do.
func (g *graph) isVariant(f *index.File) bool {
	stem := stemOf(f)
	i := strings.LastIndexAny(stem, "._-")
	if last := stem[i+1:]; last == "client" || last == "server" || last == "node" {
		return i > 0 && stem[i] == '.' // otherwise these are ordinary nouns
	}
	return among(platforms, stem[i+1:])
}

// packageOf returns the folder of the npm package, crate or Go module that holds f.
func (g *graph) packageOf(f *index.File) string {
	switch ecosystem(f) {
	case syntax.TypeScript:
		if p := g.modules.PackageOf(f.Path); p != nil {
			return p.Dir
		}
	case syntax.Rust:
		if c := g.rust.CrateOf(f.Path); c != nil {
			return c.Dir
		}
	case syntax.Go:
		module, _ := g.modules.GoModuleOf(dirOf(f))
		return module.Dir
	}
	return ""
}

func isExample(f *index.File) bool {
	return slices.ContainsFunc(strings.Split(dirOf(f), "/"), func(folder string) bool {
		return among(" example examples demo demos samples templates ", strings.Trim(folder, "_"))
	})
}

// isConventional reports whether a reader or a framework looks for f by its name:
// settings.py, user.service.ts, +page.ts, a declaration file.
func isConventional(f *index.File) bool {
	stem := strings.ToLower(stemOf(f))
	if suffix := strings.TrimPrefix(path.Ext(stem), "."); suffix == "d" || isRole(suffix) || among(conventionalNames, suffix) {
		return true
	}
	return among(conventionalNames, strings.Trim(stem, "_")) || strings.ContainsAny(stem, "+[$") || path.Ext(f.Path) == ".pyi"
}
