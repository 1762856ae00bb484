package agent

import (
	"slices"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/plug"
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
			toolbox.ReadFile(a.Site),
			toolbox.WriteFile(a.Site),
			toolbox.EditFile(a.Site),
			toolbox.RunCommand(a.Site),
			toolbox.Lookup(a.Site, lookup.ListDir()),
			toolbox.Lookup(a.Site, lookup.Glob()),
			toolbox.Lookup(a.Site, lookup.Grep()),
			toolbox.Lookup(a.Site, lookup.Symbols()),
			toolbox.Findings(a.Site),
			toolbox.RunAudit(a.Site),
			toolbox.Todo(a.Site),
			skills.Tool(a.Site),
			job.Tool(a.Site),
			task.Tool(task.Of(a)),
			task.Message(task.Of(a)),
			plan.Tool(a.Site, task.Of(a)),
			memory.Tool(a.Chat()),
			structural.Grep(a.Site),
			structural.Edit(a.Site),
			servers.Tool(a.Site),
			servers.Rename(a.Site),
			web.Fetch(a.Site),
			web.Search(a.Site),
		}
	}
	plugs := func(a *chat.Agent) []plug.Hook {
		return []plug.Hook{
			toolbox.KeepTodos(a.Site),
			skills.Hook(a.Site),
			evals.Hook(a),
			task.Hook(task.Of(a)),
			relay.Hook(a),
			job.Hook(a.Site),
			spares.Hook(a.Site),
			plan.Hook(a.Site),
			memory.Hook(a.Chat()),
			hooks.Hook(a.Site),
			dropin.Hook(a.Site),
			mcpclient.Hook(a.Site),
			judge.Hook(a.Chat()),
			servers.Hook(a.Site),
			debug.Hook(a.Site),
			browser.Hook(a.Site, task.Of(a)),
			devtool.Hook(a, o.Devtool),
			trace.Hook(a),
		}
	}
	slash := []chat.Command{
		reviews.Review(),
		reviews.Security(),
		chat.Plugged(skills.Command()),
		evals.Command(),
		task.Command(),
		chat.Plugged(job.Command()),
		chat.Plugged(mcpclient.Command()),
		chat.Plugged(trust.Command(hooks.Subjects, dropin.Subjects, mcpclient.Subjects)),
		trace.Command(),
	}
	rare := map[string]string{
		"todo": "list of steps", "plan": "for approval", "memory": "notes across sessions", "job": "background commands",
		"task": "subagents", "message": "to subagents", "ast_grep": "search by syntax", "ast_edit": "rewrite by syntax",
		"lsp": "definitions, references, diagnostics", "lsp_rename": "", "debug": "breakpoints",
		"web_fetch": "", "web_search": "", "browser": "",
	}
	return chat.Kit{
		Tools: tools, Hooks: plugs, Rare: rare,
		Commands: slices.Concat(commands.Findings(), commands.Settings(), commands.Sessions(), slash, commands.Inspection()),
	}
}
