package lsp

import (
	"cmp"
	"reflect"
	"strings"

	"go.lsp.dev/protocol"

	"audit/detect"
	"audit/internal/inert"
)

// maxRelated keeps a clone with hundreds of copies from costing their square.
const maxRelated = 20

// publication is what the editor was last sent for a file.
type publication = protocol.PublishDiagnosticsParams

// publish sends the diagnostics of each file for which they, or its version, have changed.
func (f *folder) publish(v *view, versions map[string]int32) {
	byName := map[string][]protocol.Diagnostic{}
	for i := range v.findings {
		for n, at := range v.findings[i].Locations {
			byName[at.Path] = append(byName[at.Path], f.diagnostic(v, &v.findings[i], n))
		}
	}
	for file := range versions {
		if name, inside := f.nameOf(file); inside && byName[name] == nil {
			byName[name] = []protocol.Diagnostic{}
		}
	}
	published := make(map[string]publication, len(byName))
	for name, diagnostics := range byName {
		if owner, _ := f.server.ownerOf(f.fileOf(name)); owner != f {
			delete(f.published, name)
			continue
		}
		p := publication{URI: f.uriOf(name), Diagnostics: diagnostics}
		if version, isOpen := versions[f.fileOf(name)]; isOpen {
			p.Version.Set(version)
		}
		if published[name] = p; !reflect.DeepEqual(p, f.published[name]) {
			f.send(p)
		}
		delete(f.published, name)
	}
	f.withdraw()
	f.published = published
}

// withdraw clears what is still listed as published, unless another folder has taken the file over.
func (f *folder) withdraw() {
	for name, p := range f.published {
		if owner, _ := f.server.ownerOf(f.fileOf(name)); len(p.Diagnostics) > 0 && (owner == nil || owner == f) {
			f.send(publication{URI: p.URI, Diagnostics: []protocol.Diagnostic{}})
		}
	}
}

func (f *folder) send(p publication) {
	if f.server.stageNow() == serving {
		_ = f.server.client.PublishDiagnostics(f.server.life, &p) // it fails only as the connection ends
	}
}

// diagnostic shows a finding at the nth of its locations.
func (f *folder) diagnostic(v *view, found *finding, n int) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range:    v.rangeOf(v.marked(found, n)),
		Severity: severityOf(found.Severity),
		Code:     protocol.String(cmp.Or(found.Rule, found.Category)),
		Source:   protocol.NewOptional("audit"),
		Message:  protocol.String(strings.TrimSpace(inert.Line(found.Summary) + "\n" + inert.Line(found.Proposal))),
	}
	relate := func(at detect.Location, message string) {
		if len(d.RelatedInformation) < maxRelated && v.index.File(at.Path) != nil {
			related := protocol.DiagnosticRelatedInformation{Location: f.location(v, at), Message: inert.Line(message)}
			d.RelatedInformation = append(d.RelatedInformation, related)
		}
	}
	for _, at := range found.Related {
		relate(at, evidenceAt(found, at))
	}
	for i, at := range found.Locations {
		if i != n {
			relate(at, otherPlace(found.Family))
		}
	}
	return d
}

func (f *folder) location(v *view, at detect.Location) protocol.Location {
	return protocol.Location{URI: f.uriOf(at.Path), Range: v.rangeOf(at)}
}

// marked returns what to underline. A whole function or section would hide every other diagnostic in it.
func (v *view) marked(found *finding, n int) detect.Location {
	switch at := found.Locations[n]; {
	case at.StartColumn > 0 && at.StartLine == at.EndLine, found.Family == docDrift && found.JudgedBy != "model":
		return at
	case found.Family == complexity:
		return v.narrowed(at, lastWord(at.Symbol))
	default:
		return v.narrowed(at, "")
	}
}

func severityOf(severity detect.Severity) protocol.DiagnosticSeverity {
	switch severity {
	case detect.High:
		return protocol.DiagnosticSeverityError
	case detect.Medium:
		return protocol.DiagnosticSeverityWarning
	}
	return protocol.DiagnosticSeverityInformation
}

// evidenceAt returns what the finding's evidence says of a place.
func evidenceAt(found *finding, at detect.Location) string {
	for _, evidence := range found.Evidence {
		if says, ok := strings.CutPrefix(evidence, at.String()+" "); ok {
			return says
		}
	}
	return cmp.Or(at.Symbol, "the evidence")
}

func otherPlace(family string) string {
	switch family {
	case clones:
		return "another copy"
	case docSync:
		return "the other language"
	case fragmentation:
		return "another file of the module"
	}
	return "also here"
}
