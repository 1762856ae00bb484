package complexity

import "audit/detect"

var tangledFunction = detect.Rule{
	Name: "tangled-function", Severity: detect.High,
	Summary: "A function's control flow is too hard to follow.",
	Doc: `Cognitive complexity counts each break in the flow, and one more for each level that it is nested in.
A function is reported from 50, from 40 unless it is short, from 30 if it is both long and nested, and from a nesting
depth of 7. Between the limit of 15 and that, it is reported only if guard clauses would mend it.
A limit that you set yourself has no such margin.

    for _, row := range rows {        // +1
        if row.ready {                // +2
            for _, c := range row {   // +3
                if c.valid {          // +4

It is medium from 30 and high from 50. In a change, a function that already existed is graded by what it gains:
low up to the tolerance, medium above it, and high from 30.

A flat switch, a checklist of simple branches or of guards, examples, tooling, deprecated code, code taken from another
project or from a specification, and a function that another linter is told to allow are left alone.`,
}

var comparisonChain = detect.Rule{
	Name: "comparison-chain", Severity: detect.High,
	Summary: "A chain of ifs compares one thing with one constant after another.",
	Doc: `Eight or more such branches are a table written as code, and a lookup or a switch says so.

    if name == "ms": return 1
    elif name == "s": return 1000
    elif name == "m": return 60000

Its severity follows the function's cognitive complexity: medium from 30 and high from 50.`,
}

var longFunction = detect.Rule{
	Name: "long-function", Severity: detect.High,
	Summary: "A function takes more steps than a reader can keep in view.",
	Doc: `A function is reported above 150 lines of code, or above the limit if you set one, when those lines are mostly
statements. Data, markup and lists without branches, such as a table of routes, are left alone.

    func main() {
        // 60 lines that read the flags, 70 that open the stores, 50 that start the servers
    }

It is low unless its cognitive complexity is 30 or more. Growing longer never blocks a change.`,
}

var manyParameters = detect.Rule{
	Name: "many-parameters", Severity: detect.Low,
	Summary: "A caller must pass so many values in order that two are easily swapped.",
	Doc: `A function is reported only if you set the limit ` + "`params`" + `, and it has more required parameters than that.

    func draw(x, y, w, h, r, g, b, a, z, angle int)

Parameters that are optional, passed by name, inherited, only passed on, or a constructor's are left alone.`,
}
