package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"audit/internal/app/lsp"
)

func lspCommand(place *place) *cobra.Command {
	cmd := &cobra.Command{
		Use: "lsp", Short: "Show findings in an editor, as a language server on stdio", Args: cobra.NoArgs,
		Long: `Serve the Language Server Protocol on stdin and stdout: diagnostics for all families, unsaved
buffers included, with fixes, and the way from a name in a document to its declaration and
back. It calls no model, and writes only the ledger, when you accept a finding.`,
		Example: `  vim.lsp.config('audit', { cmd = { 'audit', 'lsp' }, root_markers = { '.audit', '.git' } })`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts := lsp.Options{Version: version(), Ledger: place.ledger}
			if place.dir != "" {
				w, err := place.open(cmd.Context())
				if err != nil {
					return err
				}
				opts.Workspace = w.Root
			}
			stdio := struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}
			return lsp.Serve(cmd.Context(), stdio, opts)
		},
	}
	cmd.Flags().Bool("stdio", true, "the only transport; some editors always pass this")
	return cmd
}
