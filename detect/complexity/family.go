// Package complexity finds functions that are hard to follow.
package complexity

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"audit/detect"
	"audit/detect/index"
	"audit/detect/internal/origin"
	"audit/detect/internal/written"
	"audit/internal/parallel"
	"audit/internal/syntax/funcs"
	"audit/internal/syntax/lex"
)

// Family is the complexity family.
var Family = detect.Family{
	Name:    "complexity",
	Summary: "Functions that are hard to follow, with the blocks that cost most.",
	Options: []detect.Option{maxCognitive, maxCyclomatic, maxNesting, maxLines, maxParams, errorChecks, tolerance},
	Rules:   []detect.Rule{tangledFunction, comparisonChain, longFunction, manyParameters},
	Detect:  run,
}

var (
	maxCognitive  = detect.Option{Name: "cognitive", Default: 15, Doc: "The highest cognitive complexity that passes."}
	maxCyclomatic = detect.Option{Name: "cyclomatic", Default: 20, Doc: "The highest cyclomatic complexity that passes."}
	maxNesting    = detect.Option{Name: "nesting", Default: 4, Doc: "The deepest nesting of control flow that passes."}
	maxLines      = detect.Option{Name: "lines", Default: 100, Doc: "The most lines of code in a function that pass."}
	maxParams     = detect.Option{Name: "params", Default: 6, Doc: "The most parameters that pass."}
	errorChecks   = detect.Option{Name: "errorChecks", Choices: []string{"count", "skip"}, Doc: "Whether Go's plain `if err != nil { return }` counts."}
	tolerance     = detect.Option{
		Name: "tolerance", Default: 5, AllowsZero: true,
		Doc: "The cognitive complexity that a function may gain before it blocks a change or loses its acceptance.",
	}
)

func run(ctx context.Context, in *detect.Input) (detect.Result, error) {
	files := scope(in)
	var lines written.Lines
	var before *index.Index
	if in.Change != nil {
		lines, before = written.By(in.Change), in.Change.Before
	}
	examined, seeds := make([]bool, len(files)), make([][]detect.Seed, len(files))
	err := parallel.Range(ctx, len(files), func(i int) {
		f := files[i]
		if !in.Index.Audits(f) {
			return
		}
		var found []suspect
		found, examined[i] = suspectsIn(in, f)
		for j := range found {
			if s := &found[j]; !s.Test || in.Index.Includes(index.Test) {
				allowed, _ := in.NumberAt(tolerance, f.Path)
				seeds[i] = append(seeds[i], function{s, in.Index, f, allowed, lines, before}.seed())
			}
		}
	})
	result := detect.Result{Seeds: slices.Concat(seeds...)}
	for i, f := range files {
		if examined[i] {
			result.Examined = append(result.Examined, f.Path)
		}
	}
	return result, err
}

// suspectsIn returns the functions of a file that are over a limit. Before a change
// it adds the others, if one of them may be what a suspect has grown from.
func suspectsIn(in *detect.Input, f *index.File) (suspects []suspect, examined bool) {
	p := policyAt(in, f.Path)
	if in.Change != nil && in.Change.Before == nil {
		after := in.Change.Trees[1].File(f.Path)
		p.everyFunction = after == nil || len(p.suspects().Of(after)) > 0
	}
	return p.suspects().Find(f)
}

// policy is the settings that hold for one file.
type policy struct {
	funcs.Options
	// margin is how far a function may go over each limit before a maintainer would
	// act. A limit that the user has set has none.
	margin        funcs.Metrics
	everyFunction bool
}

// The margins of the default limits.
const (
	cognitiveMargin = 14
	nestingMargin   = 2
	linesMargin     = 50
	paramsMargin    = math.MaxInt // no number of parameters is a finding by default
)

func policyAt(in *detect.Input, name string) policy {
	read := func(o detect.Option, defaultMargin int) (limit, margin int) {
		limit, set := in.NumberAt(o, name)
		if set {
			return limit, 0
		}
		return limit, defaultMargin
	}
	var p policy
	p.Limits.Cognitive, p.margin.Cognitive = read(maxCognitive, cognitiveMargin)
	p.Limits.Cyclomatic, _ = read(maxCyclomatic, 0)
	p.Limits.Nesting, p.margin.Nesting = read(maxNesting, nestingMargin)
	p.Limits.Lines, p.margin.Lines = read(maxLines, linesMargin)
	p.Limits.Params, p.margin.Params = read(maxParams, paramsMargin)
	p.SkipErrorChecks = in.Choice(errorChecks) == "skip"
	return p
}

// scope returns the code to examine. A function's score depends on its own file
// alone, so a change can affect only the files that it touches.
func scope(in *detect.Input) []*index.File {
	candidates := in.Index.Files()
	if in.Change != nil {
		candidates = nil
		for _, name := range in.Change.Paths {
			candidates = append(candidates, in.Index.File(name))
		}
	}
	var files []*index.File
	for _, f := range candidates {
		if f != nil && f.Language.IsCode() {
			files = append(files, f)
		}
	}
	return files
}

// suspect is a function over a limit, with all that its file's text says of it.
type suspect struct {
	_              struct{} `cbor:",toarray"`
	Name           string
	Line, EndLine  int
	Metrics        funcs.Metrics
	Shape, Outline uint64
	Sketch         detect.Sketch
	Score          int
	Test           bool
	Verdict        detect.Verdict // its evidence starts with a line number, which lacks the path
}

func (p policy) suspects() index.Fact[[]suspect] {
	name := []byte("complexity") // made for each file, so without reflection or a digest
	for _, m := range []funcs.Metrics{p.Limits, p.margin} {
		for _, number := range []int{m.Cognitive, m.Cyclomatic, m.Nesting, m.Lines, m.Params} {
			name = strconv.AppendInt(append(name, '-'), int64(number), 36)
		}
	}
	name = strconv.AppendBool(strconv.AppendBool(name, p.SkipErrorChecks), p.everyFunction)
	return index.Fact[[]suspect]{Name: string(name), Compute: p.examine, OwnLimit: true}
}

func (p policy) examine(f *index.File) ([]suspect, error) {
	wanted := p.Options
	if p.everyFunction {
		wanted.Limits = funcs.Metrics{}
	}
	buffer := lex.Borrow(f.Language, f.Text())
	defer buffer.Release()
	functions, release, err := funcs.Borrow(f.Language, f.Text(), buffer.Tokens, wanted)
	defer release()
	if err != nil && !errors.As(err, new(funcs.SyntaxError)) {
		return nil, fmt.Errorf("%w: %w", index.ErrSkip, err)
	}
	suspects, file := make([]suspect, len(functions)), textOf(f, buffer.Tokens)
	for i, fn := range functions {
		t := trial{fn, p.Limits, p.margin, file}
		suspects[i] = suspect{
			Name: fn.Name, Line: fn.Line, EndLine: fn.EndLine, Metrics: fn.Metrics, Score: t.score(), Test: fn.Test,
			Shape: fn.Shape, Outline: fn.Outline, Sketch: detect.SketchOf(fn.Features),
		}
		if fn.Over(p.Limits) {
			suspects[i].Verdict = t.verdict()
		}
	}
	return suspects, err
}

// function is a suspect in its place.
type function struct {
	*suspect
	index     *index.Index
	file      *index.File
	tolerance int
	written   written.Lines
	before    *index.Index // the tree before the change that left it so, if any
}

func (fn function) location() detect.Location {
	return detect.Location{Path: fn.file.Path, StartLine: fn.Line, EndLine: fn.EndLine, Symbol: fn.Name}
}

func (fn function) seed() detect.Seed {
	m := fn.Metrics
	seed := detect.Seed{
		Key: fn.file.Path + "\x00" + fn.Name, Sketch: fn.Sketch, Score: fn.Score,
		Tolerance: map[string]int{"cognitive": fn.tolerance, "params": fn.tolerance},
		Locations: []detect.Location{fn.location()},
		Metrics: map[string]int{
			"cognitive": m.Cognitive, "cyclomatic": m.Cyclomatic, "nesting": m.Nesting, "lines": m.Lines, "params": m.Params,
		},
		Case: fn,
	}
	shape := strconv.FormatUint(fn.Shape, 16)
	seed.Marks = []string{shape + fn.Name, shape}
	if m.Cognitive >= distinctCost {
		seed.Marks = append(seed.Marks, strconv.FormatUint(fn.Outline, 16))
	}
	return seed
}

// distinctCost is the cognitive complexity from which two functions share an outline only by descent.
const distinctCost = 10

// highGain is what a change must add to a function for that to be high.
const highGain = 30

// Grade implements [detect.Grader]. A change answers for what it adds, and not for what it finds.
func (fn function) Grade(was map[string]int) detect.Severity {
	// A function that had no branch of its own now counts its closures too, which the change need not have written.
	if was["cognitive"] == 0 && was != nil && fn.Metrics.Cognitive > 0 && !fn.written.Most(fn.file, fn.location()) {
		return detect.Low
	}
	if was == nil {
		if !fn.written.Most(fn.file, fn.location()) {
			return detect.Low // cut out of another function, which is a step forward
		}
		return fn.Verdict.Severity
	}
	switch gain := fn.Metrics.Cognitive - was["cognitive"]; {
	case gain > fn.tolerance && gain >= highGain:
		return detect.High
	case gain > fn.tolerance:
		return detect.Medium
	case gain > 0, fn.Metrics.Params > was["params"] && fn.Verdict.Rule == manyParameters.Name:
		return detect.Low
	}
	return ""
}

// Judge implements [detect.Case].
func (fn function) Judge() detect.Verdict {
	v := fn.Verdict
	v.Evidence = make([]string, len(v.Evidence))
	for i, text := range fn.Verdict.Evidence {
		v.Evidence[i] = fn.file.Path + ":" + text
	}
	switch {
	case !v.Actionable:
		return v
	case origin.IsExample(fn.file.Path):
		return dismissed(v, "It is in an example, which is meant to be read in one piece.")
	case origin.IsTooling(fn.file.Path):
		return dismissed(v, "It is in a benchmark or in tooling, which few people read.")
	case origin.IsFrozen(fn.index, fn.file, fn.Line, fn.EndLine):
		return dismissed(v, "It is deprecated or written by a generator, so nobody will rework it.")
	case origin.FollowsSpecification(fn.file, fn.Line, fn.EndLine):
		return dismissed(v, "It follows the numbered steps of a specification, and is easier to check against them as it stands.")
	case origin.IsMigration(fn.file.Path, fn.Name):
		return dismissed(v, "It is a migration, which is not touched once it has run.")
	case origin.IsBorrowed(fn.index, fn.file, fn.Line):
		return dismissed(v, "It was taken from another project, and is easier to keep in step as it stands.")
	}
	if added := fn.additions(); added != "" {
		v.Proposal = "The change wrote " + added + "; moving that into a function keeps it out of this one. " +
			"To simplify the whole: " + v.Proposal
	}
	return v
}

func dismissed(v detect.Verdict, rationale string) detect.Verdict {
	a := leave(rationale)
	v.Actionable, v.Severity = false, detect.Low
	v.Category, v.Rationale, v.Proposal = a.category, a.rationale, a.proposal
	return v
}

// Brief implements [detect.Case].
func (fn function) Brief() detect.Brief {
	return detect.Brief{
		Hash:      detect.Digest(strconv.FormatUint(fn.Shape, 16), fmt.Sprint(fn.Metrics.Cognitive, fn.Metrics.Params)),
		Exhibits:  []detect.Exhibit{{Label: "function", At: fn.location(), Text: fn.file.Lines(fn.Line, fn.EndLine)}},
		Suspicion: min(100, fn.Score),
	}
}
