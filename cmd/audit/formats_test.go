package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"audit/internal/needs"
)

func TestSARIFFollowsItsSchema(t *testing.T) {
	t.Parallel()
	if os.Getenv("SARIF_SCHEMA") == "" {
		needs.Missing(t, "SARIF_SCHEMA does not name the 2.1.0 schema; .ci/install fetches one")
	}
	files := sample(t)
	files["a b/[c]:说明.md"] = "[a](gone.md)"
	w := newWorkspace(t, files)
	schema, err := jsonschema.NewCompiler().Compile(os.Getenv("SARIF_SCHEMA"))
	w.check(err)
	for _, args := range [][]string{{"--format", "sarif"}, {"--format", "sarif", "go.mod"}} {
		log, err := jsonschema.UnmarshalJSON(bytes.NewReader(w.run("audit", args...)))
		w.check(err)
		w.check(schema.Validate(log))
	}
}
