package report

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"audit/detect"
	"audit/internal/inert"
	"audit/ledger"
)

// GitHub's limits on one upload, and ours on one result, which keeps it under 10 MB gzipped.
const (
	maxResults       = 25_000
	maxRelated       = 20
	maxResultMessage = 2000
)

type (
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		EndLine     int `json:"endLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifResult struct {
		Rule         string            `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   sarifProperties   `json:"properties,omitzero"`
	}
	// The ruleId stays the family and category, by which open alerts are known.
	sarifProperties struct {
		Rule string `json:"rule"`
	}
	sarifNotice struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifInvocation struct {
		Successful bool          `json:"executionSuccessful"`
		Notices    []sarifNotice `json:"toolExecutionNotifications"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Automation struct {
			ID string `json:"id"`
		} `json:"automationDetails"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
)

func writeSARIF(w io.Writer, r *Report) error {
	var run sarifRun
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "audit", r.Version, []sarifRule{}
	run.Automation.ID, run.Results = r.Category+"/", []sarifResult{}
	run.ColumnKind = "utf16CodeUnits"

	pending, omissions := r.pending(), r.omissions()
	if len(pending) > maxResults {
		omissions = append(omissions, fmt.Sprintf("only the worst %d of %d findings are listed", maxResults, len(pending)))
	}
	for _, f := range pending[:min(len(pending), maxResults)] {
		result := r.sarifResult(&f)
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == result.Rule }) {
			driver.Rules = append(driver.Rules, r.sarifRule(&f))
		}
		run.Results = append(run.Results, result)
	}
	invocation := sarifInvocation{Successful: true, Notices: []sarifNotice{}}
	for _, omission := range omissions {
		invocation.Notices = append(invocation.Notices, sarifNotice{"warning", sarifText{sarifPlain(omission)}})
	}
	run.Invocations = []sarifInvocation{invocation}
	return encodeJSON(w, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func ruleOf(f *ledger.Finding) string { return f.Family + "/" + f.Category }

func (r *Report) sarifRule(f *ledger.Finding) sarifRule {
	rule := sarifRule{ID: ruleOf(f), Short: sarifText{f.Family + ": " + strings.ReplaceAll(f.Category, "-", " ")}}
	for _, family := range r.Families {
		if family.Name == f.Family {
			rule.Full.Text = family.Summary
		}
	}
	rule.Help.Text = fmt.Sprintf("%s Run `audit explain %s` for the rules, and `audit ledger accept ID --reason TEXT` to keep a finding as it is.", rule.Full.Text, f.Family)
	return rule
}

func (r *Report) sarifResult(f *ledger.Finding) sarifResult {
	result := sarifResult{
		Rule:         ruleOf(f),
		Level:        map[detect.Severity]string{detect.High: "error", detect.Medium: "warning", detect.Low: "note"}[f.Severity],
		Message:      sarifText{sarifPlain(clip(r.message(f), maxResultMessage))},
		Locations:    []sarifLocation{r.sarifLocation(f.Locations[0], 0)},
		Fingerprints: map[string]string{"audit/v1": f.ID},
		Properties:   sarifProperties{f.Rule},
	}
	// GitHub shows a related location only if the message links to it.
	related := slices.Concat(f.Locations[1:], f.Related)
	for i, at := range related[:min(len(related), maxRelated)] {
		result.Related = append(result.Related, r.sarifLocation(at, i+1))
		result.Message.Text += fmt.Sprintf("\nSee [%s](%d).", sarifPlain(at.String()), i+1)
	}
	return result
}

func (r *Report) sarifLocation(at detect.Location, id int) sarifLocation {
	location := sarifLocation{ID: id}
	segments := strings.Split(r.fromTop(at.Path), "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	location.Physical.Artifact.URI = strings.Join(segments, "/")
	start, end := r.columns(at)
	location.Physical.Region = sarifRegion{max(1, at.StartLine), max(1, at.StartLine, at.EndLine), start, end}
	return location
}

// sarifPlain escapes what SARIF would read as a link.
func sarifPlain(text string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(inert.Text(text))
}

// message is all that a service with one text for each finding is to show, with a line for each part.
func (r *Report) message(f *ledger.Finding) string {
	lines := slices.Concat([]string{f.Summary}, f.Evidence, r.notes(f), []string{f.Proposal})
	if f.Rule != "" {
		lines = append(lines, "rule: "+f.Rule)
	}
	lines = append(lines, f.ID)
	for i, line := range lines {
		lines[i] = inert.Line(line)
	}
	return strings.Join(lines, "\n")
}

// omissions lists what the run could not do, for the formats that have one place for it.
func (r *Report) omissions() []string {
	omissions := slices.Clone(r.Warnings)
	for _, skip := range r.Skipped {
		omissions = append(omissions, skip.Path+": skipped: "+skip.Reason)
	}
	return omissions
}
