// Package links proves that a link, a reference, an include or a path leads nowhere.
// Package site finds the destinations; these rules say how strong each proof is, and
// what was meant.
package links

import (
	"audit/detect"
	"audit/detect/docdrift/internal/claim"
)

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{
		linkRule(fileLink), linkRule(siteLink), linkRule(anchorLink), linkRule(siteAnchor), linkRule(lineLink),
		claim.NewRule(undefinedLabel, readLabels, judgeLabel),
		claim.NewRule(deadReference, readReferences, judgeReference),
		claim.NewRule(undefinedTerm, readOwnRoles, judgeOwnRole),
		claim.NewRule(deadInclude, readIncludes, judgeInclude),
		claim.NewRule(removedPath, readRemovedPaths, judgeRemovedPath),
		claim.NewRule(deadPath, readPaths, judgePath),
	}
}

var (
	unseen = &detect.Reason{
		Name: "out-of-sight",
		Doc:  "The target may lie outside the repository, behind a symbolic link, in a submodule or among what git ignores.",
	}
	configured = &detect.Reason{
		Name: "site-names-it",
		Doc:  "The site's configuration or scripts name the target, so they may write it or redirect from it.",
	}
	generated = &detect.Reason{
		Name: "site-may-supply",
		Doc:  "The site's generator may supply the page, anchor or label, although no file shows it.",
	}
	readElsewhere = &detect.Reason{
		Name: "read-elsewhere",
		Doc:  "The page is a template or a program's input, or a tool copied the passage in, so its links start from another place.",
	}
	unproven = &detect.Reason{
		Name: "kind-unproven",
		Doc:  "Most links of this kind fail on the site, or none holds, so its generator may give them another meaning.",
	}
	otherTree = &detect.Reason{
		Name: "other-tree",
		Doc:  "The path is an example, a file that is yet to be made, or one in another project.",
	}
)

var fileLink = detect.Rule{
	Name: "dead-file-link", Severity: detect.Medium,
	Summary: "A link or an image names a file that does not exist.",
	Doc: "The path is followed in exact letter case: on GitHub, on the page's site, and from each page that " +
		"includes this one. In a change, any link that led somewhere before and no longer does is reported here, " +
		"and a moved file gives a sure fix. It is low on a page to which no site or link leads.\n\n" +
		"    See [the guide](docs/guide.md).    the file is docs/manual.md",
	Abstains: []*detect.Reason{unseen, configured, generated, unproven, readElsewhere, claim.StandIn},
}

var siteLink = detect.Rule{
	Name: "dead-site-link", Severity: detect.Low,
	Summary: "A link names an address at which the site has no page.",
	Doc: "Addresses are worked out from file names and front matter, without building the site. " +
		"A plugin or the web server may add others, so the proof is weaker than for a file.\n\n" +
		"    See [the guide](/guide/begin).    the page is guide/start.md",
	Abstains: []*detect.Reason{unseen, configured, generated, unproven, readElsewhere, claim.StandIn},
}

var anchorLink = detect.Rule{
	Name: "dead-anchor", Severity: detect.Medium,
	Summary: "A link names an anchor that its page does not have.",
	Doc: "The page's source shows all of its anchors, and none is this one under any slugger that may apply. " +
		"In a change, a renamed heading gives a sure fix.\n\n" +
		"    See [retries](#retries).    the heading is now \"Retrying\"",
	Abstains: []*detect.Reason{generated, unproven, readElsewhere, claim.StandIn},
}

var siteAnchor = detect.Rule{
	Name: "dead-site-anchor", Severity: detect.Low,
	Summary: "A link names an anchor that its page seems not to have, though a generator could add it.",
	Doc: "As dead-anchor, where the proof is weaker: the page has components or macros, the site's slugger is " +
		"not known and a heading is spelt much like the anchor, or the page was found only by its address.\n\n" +
		"    See [options](#option).    the page has \"Options\", and an <Example /> below it",
	Abstains: []*detect.Reason{generated, unproven, readElsewhere, claim.StandIn},
}

var lineLink = detect.Rule{
	Name: "dead-line-link", Severity: detect.Medium,
	Summary: "A link names a line past the end of a file.",
	Doc: "The first line that the fragment names must exist.\n\n" +
		"    See [the parser](src/parse.go#L900).    the file has 120 lines",
}

var undefinedLabel = detect.Rule{
	Name: "undefined-link-label", Severity: detect.Low,
	Summary: "A reference-style link has no definition, so its brackets are shown as text.",
	Doc: "The label is looked for on the page and on all that is read together with it. " +
		"Brackets that read as an index or a regular expression are no link.\n\n" +
		"    See [the manual][manaul].    the page defines [manual]",
	Abstains: []*detect.Reason{generated, readElsewhere},
}

var deadReference = detect.Rule{
	Name: "dead-page-reference", Severity: detect.Medium,
	Summary: "A cross-reference or a navigation entry names a page or a label that does not exist.",
	Doc: "It covers `:ref:`, `:doc:` and `toctree` in Sphinx and MyST, `xref` and `<<id>>` in AsciiDoc and Antora, " +
		"Hugo's `ref` and `relref`, and `nav` in `mkdocs.yml`. With intersphinx, a label is reported, as low, " +
		"only if it resembles one of the manual's own labels or pages.\n\n" +
		"    See :ref:`chaining`.    the label is command-chaining",
	Abstains: []*detect.Reason{unseen, configured, generated, unproven, readElsewhere},
}

var undefinedTerm = detect.Rule{
	Name: "undefined-term", Severity: detect.Low,
	Summary: "A role of the project's own names something that the directive of the same name never defines.",
	Doc: "A role is read only where the manual has five or more such directives. As intersphinx or an extension may " +
		"define others, the name must be nowhere in the source, and resemble one that is defined.\n\n" +
		"    See :setting:`retry_delays`.    the manual has .. setting:: retry_delay",
	Abstains: []*detect.Reason{unseen, generated},
}

var deadInclude = detect.Rule{
	Name: "dead-include", Severity: detect.Medium,
	Summary: "An include names a file, a region or lines that do not exist.",
	Doc: "It covers the snippets and includes of MkDocs, VitePress, mdBook, MDX, Sphinx and AsciiDoc, and `@path` " +
		"imports in instructions for agents. A range that ends past the file is low, as most generators cut it short.\n\n" +
		"    <<< ./demo.ts#setup    the file has no region setup",
	Abstains: []*detect.Reason{unseen, configured, generated, unproven, readElsewhere, claim.StandIn},
}

var removedPath = detect.Rule{
	Name: "removed-path", Severity: detect.Medium,
	Summary: "A page names a file or a folder that the change moves or deletes.",
	Doc: "It runs only on a change, and reads the spans, tables and examples of every page, and its links " +
		"to the repository's own main branch on GitHub. " +
		"The base proves that the path was the repository's, and a move gives a sure fix.\n\n" +
		"    Run `scripts/release.sh`.    the change moves it to tools/release.sh",
	Abstains: []*detect.Reason{unseen, otherTree},
}

var deadPath = detect.Rule{
	Name: "dead-path", Severity: detect.Low,
	Summary: "A guide for contributors or agents names a path that does not exist.",
	Doc: "Only these pages are read, since the paths in a manual are more often the reader's. " +
		"The path must start in one of the repository's folders, or have a plain successor. Without one, it must be " +
		"source code, or lie in a folder of which the page names something that exists.\n\n" +
		"    Routes are in `src/routes.ts`.    the file is src/http/routes.ts",
	Abstains: []*detect.Reason{unseen, otherTree, claim.StandIn},
}
