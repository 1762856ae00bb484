package notebook

import (
	"strings"
	"testing"

	"audit/internal/document/documenttest"
)

// sample writes its backticks as apostrophes.
const sample = `{
 "cells": [
  {"cell_type": "markdown", "source": [
    "# Guide\n",
    "\n",
    "Say \"caf\u00e9\" to 'dock.moor', or\r\n",
    "see [this](a.md)."
  ]},
  {"cell_type": "code", "outputs": [{"text": ["'not.this'"]}], "source": [
    "%matplotlib inline\n",
    "if x:\n",
    "    moor(\"a\", rope=1)"
  ]},
  {"cell_type": "code", "source": "!pip install dock\n!dock up"},
  {"cell_type": "raw", "source": []}
 ],
 "nbformat": 4
}
`

func TestParse(t *testing.T) {
	documenttest.Golden(t, "sample", Parse, strings.ReplaceAll(sample, "'", "`"))
}

func TestWhatIsNoNotebookIsRefused(t *testing.T) {
	for _, text := range []string{"<<<<<<< HEAD", `{"nbformat": 3}`, strings.Repeat("[", 1<<20)} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%.20q was read", text)
		}
	}
}

func FuzzParse(f *testing.F) { documenttest.Fuzz(f, Parse, strings.ReplaceAll(sample, "'", "`")) }
