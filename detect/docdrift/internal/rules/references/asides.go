package references

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/abstain"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/origin"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// WeighAsides lowers the faults in the comments of examples and tools, and withdraws those in scripts that are
// served as they came. Under a change it does so only for new files: what the change breaks counts in full.
func WeighAsides(in *detect.Input, claims []claim.Judged) {
	if in.Change != nil && in.Change.Before == nil {
		return // the base must have all the faults that the change is not to blame for
	}
	for i := range claims {
		j := &claims[i]
		if j.Outcome != detect.False || !j.Page.File.Language.IsCode() {
			continue
		}
		switch name := j.Page.Path; {
		case in.Change != nil && in.Change.Before.File(name) != nil:
		case !j.Page.Named && isServed(in.Index, j.Page.File):
			j.Outcome, j.Reason = detect.Abstained, abstain.Borrowed
		case origin.IsExample(name), isTool(name):
			lowered := *j.Fault // a session keeps the fault for its next run
			lowered.Severity = detect.Low
			j.Fault = &lowered
		}
	}
}

// assetFolder holds what a site or a manual serves.
var assetFolder = pattern.Lazy(`(?:^|/)(?:static|assets|public|docs?|templates|src/main/resources)/`)

// isServed reports whether the file is a script in a folder of assets, or within a Python package.
func isServed(x *index.Index, f *index.File) bool {
	if f.Language != syntax.JavaScript {
		return false
	}
	for dir := path.Dir(f.Path); dir != "." && x.File(dir+"/package.json") == nil; dir = path.Dir(dir) {
		if x.File(dir+"/__init__.py") != nil {
			return true
		}
	}
	return assetFolder().MatchString(f.Path)
}

// isTool reports whether the file serves only the project's own developers.
func isTool(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"dev", "scripts", "tools", "benchmark", "benchmarks"}, top)
}
