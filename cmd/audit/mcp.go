package main

import (
	"github.com/spf13/cobra"

	"audit/internal/app/mcpserver"
)

func mcpCommand(place *place) *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Serve the audit to other agents, over MCP on stdio", Args: cobra.NoArgs,
		Long: `Serve run_audit, findings, symbols and docs_mentioning over the Model Context Protocol,
on stdin and stdout. The tools change nothing, call no model, and see the files as they
are at each call.`,
		Example: `  {"mcpServers": {"audit": {"command": "audit", "args": ["mcp"]}}}`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := place.open(cmd.Context()); err != nil {
				return err
			}
			return mcpserver.Serve(cmd.Context(), version(), place.open)
		},
	}
}
