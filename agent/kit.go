package agent

import (
	"slices"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/core/trust"
	"audit/agent/internal/evals"
	"audit/agent/internal/evals/reviews"
	"audit/agent/internal/hosts/devtool"
	"audit/agent/internal/hosts/relay"
	"audit/agent/internal/tools/browser"
	"audit/agent/internal/tools/commands"
	"audit/agent/internal/tools/debug"
	"audit/agent/internal/tools/dropin"
	"audit/agent/internal/tools/fallback"
	"audit/agent/internal/tools/hooks"
	"audit/agent/internal/tools/job"
	"audit/agent/internal/tools/judge"
	"audit/agent/internal/tools/lsp"
	"audit/agent/internal/tools/mcpclient"
	"audit/agent/internal/tools/memory"
	"audit/agent/internal/tools/plan"
	"audit/agent/internal/tools/skills"
	"audit/agent/internal/tools/structural"
	"audit/agent/internal/tools/task"
	"audit/agent/internal/tools/toolbox"
	"audit/agent/internal/tools/web"
	"audit/internal/lookup"
)

// kit lists all that plugs into the agent. A new tool, hook or command is one line here.
func kit(o Options) chat.Kit {
	servers := &lsp.Pool{}
	trace := &commands.Trace{}
	trace.On.Store(o.Trace)
	spares := &fallback.Chain{}

	tools := func(a *chat.Agent) []tool.Tool {
		return []tool.Tool{
			toolbox.ReadFile(a),
			toolbox.WriteFile(a),
			toolbox.EditFile(a),
			toolbox.RunCommand(a),
			toolbox.Lookup(a, lookup.ListDir()),
			toolbox.Lookup(a, lookup.Glob()),
			toolbox.Lookup(a, lookup.Grep()),
			toolbox.Lookup(a, lookup.Symbols()),
			toolbox.Findings(a),
			toolbox.RunAudit(a),
			toolbox.Todo(a),
			skills.Tool(a),
			job.Tool(a),
			task.Tool(a),
			task.Message(a),
			plan.Tool(a),
			memory.Tool(a),
			structural.Grep(a),
			structural.Edit(a),
			servers.Tool(a),
			servers.Rename(a),
			web.Fetch(a),
			web.Search(a),
		}
	}
	plugs := func(a *chat.Agent) []chat.Hook {
		return []chat.Hook{
			toolbox.KeepTodos(a),
			skills.Hook(a),
			evals.Hook(a),
			task.Hook(a),
			relay.Hook(a),
			job.Hook(a),
			spares.Hook(a),
			plan.Hook(a),
			memory.Hook(a),
			hooks.Hook(a),
			dropin.Hook(a),
			mcpclient.Hook(a),
			judge.Hook(a),
			servers.Hook(a),
			debug.Hook(a),
			browser.Hook(a),
			devtool.Hook(a, o.Devtool),
			trace.Hook(a),
		}
	}
	slash := []chat.Command{
		reviews.Review(),
		reviews.Security(),
		skills.Command(),
		evals.Command(),
		task.Command(),
		job.Command(),
		memory.Command(),
		mcpclient.Command(),
		trust.Command(hooks.Subjects, dropin.Subjects, mcpclient.Subjects),
		trace.Command(),
	}
	return chat.Kit{
		Tools: tools, Hooks: plugs,
		Commands: slices.Concat(commands.Findings(), commands.Settings(), commands.Sessions(), slash, commands.Inspection()),
	}
}
