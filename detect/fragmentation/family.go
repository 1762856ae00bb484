// Package fragmentation finds modules that are split into more files than they
// need: a host with satellites, small files that nothing else uses.
//
// The graph of who uses what is linked on demand, so a change pays only for the
// ecosystems it touches and, in Go, for the packages.
package fragmentation

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lang/languages"
	"audit/internal/parallel"
	"audit/internal/syntax"
)

var (
	satelliteLines = detect.Option{Name: "satelliteLines", Default: 80, Doc: "The most lines of code that a satellite can have."}
	tinyLines      = detect.Option{Name: "tinyLines", Default: 30, Doc: "The most lines, imports aside, of a satellite that is worth merging."}
	minSatellites  = detect.Option{Name: "minSatellites", Default: 3, Doc: "How many satellites worth merging make a finding actionable."}
	mergedLines    = detect.Option{Name: "mergedLines", Default: 250, Doc: "The most lines of code that a merged file may have."}
)

// Both rules are low, so that neither blocks unless a team says so: where to put code is partly taste.
var (
	satelliteFiles = detect.Rule{
		Name: "satellite-files", Severity: detect.Low,
		Summary: "One piece of logic is spread over several tiny files that nothing else uses.",
		Doc: "A satellite is a small file that exactly one other file uses. If `invoice.ts` alone uses `net.ts`, " +
			"`tax.ts` and `round.ts`, of a few lines each, a reader opens four files to follow one idea. " +
			"Entry points, public API, build variants, files with tests of their own and sibling " +
			"implementations stay apart, and the finding says why.",
	}
	passThroughChain = detect.Rule{
		Name: "pass-through-chain", Severity: detect.Low,
		Summary: "A file is reached only through tiny files that do nothing but pass calls on.",
		Doc: "If `main.go` alone uses `facade.go`, whose one function only calls `lookup.go`, which nothing else uses, " +
			"the file in the middle adds a step and no meaning.",
	}
)

// Family is the fragmentation family.
var Family = detect.Family{
	Name:    "fragmentation",
	Summary: "Modules split into more files than they need.",
	Options: []detect.Option{satelliteLines, tinyLines, minSatellites, mergedLines},
	Rules:   []detect.Rule{satelliteFiles, passThroughChain},
	Detect:  run,
}

type limits struct{ satellite, tiny, several, merged int }

// limitsIn returns the limits that the settings give each file.
func limitsIn(in *detect.Input) func(*index.File) limits {
	known := map[*index.File]limits{}
	return func(f *index.File) limits {
		l, ok := known[f]
		if !ok {
			l.satellite, _ = in.NumberAt(satelliteLines, f.Path)
			l.tiny, _ = in.NumberAt(tinyLines, f.Path)
			l.several, _ = in.NumberAt(minSatellites, f.Path)
			l.merged, _ = in.NumberAt(mergedLines, f.Path)
			known[f] = l
		}
		return l
	}
}

func run(ctx context.Context, in *detect.Input) (detect.Result, error) {
	defer summary.Release(in.Index) // for the families that run longer
	g := newGraph(ctx, in.Index, limitsIn(in))
	var files []*index.File
	var worse func(*cluster) bool
	if in.Change == nil {
		files = in.Index.Files()
	} else {
		files, worse = g.affectedBy(in.Change)
	}
	audited, err := parallel.Map(ctx, files, func(f *index.File) bool { return g.audits(f) && summary.Of(f).Lines > 0 })
	if err != nil {
		return detect.Result{}, err
	}

	var result detect.Result
	var examined []*index.File
	for i, f := range files {
		if audited[i] {
			examined = append(examined, f)
			result.Examined = append(result.Examined, f.Path)
		}
	}
	for _, host := range g.hostsOf(examined) {
		if c := g.clusterAt(host); c != nil && (worse == nil || worse(c)) {
			result.Seeds = append(result.Seeds, c.seed())
		}
	}
	return result, ctx.Err()
}

// affectedBy returns the files whose clusters a change may have altered.
//
// The first run cannot know what the change will import, so the second may come
// upon hosts that the first never reported. Old debt there would pass for new,
// and worse, if not nil, tells the two apart.
func (g *graph) affectedBy(change *detect.Change) (files []*index.File, worse func(*cluster) bool) {
	paths := g.reshaped(change)
	files = g.around(paths)
	if change.Before == nil {
		return files, nil
	}
	before := newGraph(g.ctx, change.Before, g.limitsAt)
	earlier := before.around(paths)
	hosts := before.hostsOf(earlier)
	for _, f := range slices.Concat(earlier, hosts) {
		if now := g.x.File(f.Path); now != nil {
			files = append(files, now)
		}
	}
	reported := setOf(pathsOf(hosts))
	return sortedFiles(files), func(c *cluster) bool {
		host := change.Before.File(c.host.Path)
		if host == nil || reported[host.Path] || before.mergesInto(host) != nil {
			return true
		}
		was := before.clusterAt(host)
		return was == nil || c.score() > was.score()
	}
}

// around returns the changed files with those that they use. A manifest can
// redirect any import, so it brings in all the code of its language below it.
func (g *graph) around(changed []string) []*index.File {
	var files []*index.File
	for _, name := range changed {
		if f := g.x.File(name); f != nil && languages.Summarises(f.Language) {
			files = append(append(files, f), g.linksOf(f).uses...)
		} else if lang := governedBy(path.Base(name)); lang != syntax.Unknown {
			files = append(files, g.filesIn(path.Dir(name), lang)...)
		}
	}
	return sortedFiles(files)
}

// governedBy returns the ecosystem whose entry points or imports a manifest sets.
func governedBy(base string) syntax.Language {
	if config, _ := path.Match("[tj]sconfig*.json", base); config || base == "package.json" {
		return syntax.TypeScript
	}
	switch base {
	case "pyproject.toml", "setup.cfg":
		return syntax.Python
	case "Cargo.toml":
		return syntax.Rust
	}
	return syntax.Unknown
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func pathsOf(files []*index.File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// sortedFiles returns the distinct files in the order of their paths.
func sortedFiles(files []*index.File) []*index.File {
	return slices.SortedFunc(maps.Keys(setOf(files)), func(a, b *index.File) int { return strings.Compare(a.Path, b.Path) })
}
