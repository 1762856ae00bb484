package docsync

import (
	"audit/detect"
	"audit/detect/internal/passover"
)

// The states of an inferred pair in which a difference is shown and needs no action.
var (
	untranslated   = &detect.Reason{Name: "untranslated", Doc: "The page has no translation yet, which is a state of the locale and no fault of a page."}
	abridged       = &detect.Reason{Name: "abridged", Doc: "The translation is much shorter than its original, or follows another plan, and so leaves things out on purpose."}
	machineWritten = &detect.Reason{Name: "machine-written", Doc: "A script or a translation platform writes this locale, and will catch up by itself."}
	regional       = &detect.Reason{Name: "regional", Doc: "The section says nothing of the code that the other page lacks, and may be meant for one language's readers."}
	freeRendering  = &detect.Reason{Name: "free-rendering", Doc: "What differs is the translator's choice: a sample name, a link, or another spelling of a value."}
)

var (
	missingPage = detect.Rule{
		Name: "missing-translation", Severity: detect.High,
		Summary:  "One file of a pair in the doc-map does not exist.",
		Doc:      "The doc-map pairs `docs/en/faq.md` with `docs/zh/faq.md`, and only the first exists. For an inferred pair this is listed as suppressed.",
		Abstains: append([]*detect.Reason{untranslated}, passover.Reasons()...),
	}
	missingSection = detect.Rule{
		Name: "missing-section", Severity: detect.Medium,
		Summary:  "A section stands in one language only.",
		Doc:      "The original gained \"Plugins\", with a call of `usePlugin`, and no section of the translation matches it.",
		Abstains: []*detect.Reason{untranslated, abridged, machineWritten, regional},
	}
	missingDetail = detect.Rule{
		Name: "missing-detail", Severity: detect.Medium,
		Summary:  "A section has a row, an example or a name in one language only.",
		Doc:      "The original's table of options has a row for `keepAlive`, and the translation's has not.",
		Abstains: []*detect.Reason{untranslated, abridged, machineWritten, regional, freeRendering},
	}
	wrongName = detect.Rule{
		Name: "translated-name", Severity: detect.Medium,
		Summary:  "A translation has another name than its original in the same place.",
		Doc:      "The original's option is `symbol`, and the translation's `simbol`. This is a fault in a translation of any state.",
		Abstains: []*detect.Reason{untranslated, freeRendering},
	}
	wrongValue = detect.Rule{
		Name: "translated-value", Severity: detect.Medium,
		Summary:  "A translation gives another default, type or number than its original.",
		Doc:      "The original says that a request times out after 30 seconds, and the translation after 60. This is a fault in a translation of any state.",
		Abstains: []*detect.Reason{untranslated, freeRendering},
	}
	oneSidedEdit = detect.Rule{
		Name: "one-sided-edit", Severity: detect.Low,
		Summary:  "A change edits a section in one language and not in the others.",
		Doc:      "It runs with `--staged` and `--since`. An edit to the original is one finding, which lists the locales that it leaves behind.",
		Abstains: []*detect.Reason{abridged, machineWritten},
	}
	modelJudged = detect.Rule{
		Name: "model-judged-translation", Severity: detect.High,
		Summary: "A model finds that a section and its translation say different things.",
		Doc:     "It runs with `--llm`, on the pairs of sections in which the other rules found nothing.",
	}
)
