package clone

import "audit/detect"

var copiedFunction = detect.Rule{
	Name: "copied-function", Severity: detect.High,
	Summary: "A whole function stands in more than one place.",
	Doc: `The copies may differ in names, in literals and in a few statements. The more they differ, the more logic they
must share before one helper is worth its parameters.

    func retryRead(path string) { for attempt := range 3 { ... readFile(path) ... } }
    func retryStat(file string) { for n := range 5 { ... statFile(file) ... } }

Twins for different platforms, backends or versions, examples, tooling, deprecated code, code taken from another project,
methods that mirror each other, and copies that another linter is told to allow are left alone. So are short
copies in different files, unless you set minLines or minTokens. A change is stopped only for a copy that it wrote.`,
}

var copiedBlock = detect.Rule{
	Name: "copied-block", Severity: detect.High,
	Summary: "A run of statements stands in more than one place.",
	Doc: `It takes ten lines of logic, and more for each way in which the copies differ.

    rows = query(db, "orders")      rows = query(db, "refunds")
    for row in rows:                for row in rows:
        ...                             ...

Declarations, data, lists of like calls, and the checks with which a handler opens are left alone, as is all that
copied-function leaves. A change is stopped only for a copy that it wrote.`,
}

var divergedCopy = detect.Rule{
	Name: "diverged-copy", Severity: detect.Low,
	Summary: "A change edited some copies of a piece of code and not the others.",
	Doc: `Only --staged and --since report it. It shows the edit that the other copies missed.

    - if order.Amount < 0 {
    + if order.Amount <= 0 {      // in Settle, but not in its copy Refund

Renaming a local, changing a value in which the copies already differed, catching up with a sibling and replacing a
copy by a call do not count.`,
}
