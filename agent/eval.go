package agent

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"audit/agent/internal/core/host"
	"audit/agent/internal/evals"
	"audit/internal/inert"
)

// EvalOptions are the command line of an eval. One of Name, Suite and Instances is set.
type EvalOptions struct {
	Options
	Name  string // of a file in .audit/evals
	Yes   bool   // start without confirming the number of runs
	Suite string // a folder of tasks

	Instances, Checkouts, Predictions string // of SWE-bench
}

// Eval measures the agent, and prints the result.
func Eval(ctx context.Context, o EvalOptions) error {
	// Tasks need to run their tests, whereas a skill gets a fixed list of commands.
	o.AutoApprove = o.Name == ""
	a, err := open(o.Options, asking{&host.Plain{In: bufio.NewReader(os.Stdin), Out: os.Stdout, Err: os.Stderr}})
	if err != nil {
		return err
	}
	defer a.Close()
	switch {
	case o.Suite != "":
		results, err := evals.Suite(ctx, a, o.Suite)
		return cmp.Or(show(results, o.JSON), err)
	case o.Instances != "":
		results, err := evals.SWEBench{Instances: o.Instances, Checkouts: o.Checkouts, Predictions: o.Predictions}.Run(ctx, a)
		return cmp.Or(show(results, o.JSON), err)
	}
	cards, err := evals.Skill(ctx, a, o.Name, o.Yes)
	return cmp.Or(show(cards, o.JSON), err)
}

func show[T *evals.Cards | *evals.Results](result T, asJSON bool) (err error) {
	switch {
	case result == nil:
	case asJSON:
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(result)
	default:
		_, err = fmt.Println(inert.Text(fmt.Sprint(result)))
	}
	return err
}

// asking is the plain host, except that it puts a question to a terminal if there is one.
type asking struct{ *host.Plain }

func (h asking) Confirm(ctx context.Context, q host.Question) (host.Answer, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return host.No, host.ErrUnattended
	}
	if q.Command != "" {
		fmt.Fprintf(h.Err, "These commands will run without asking:\n  %s\n", strings.ReplaceAll(inert.Text(q.Command), "\n", "\n  "))
	}
	fmt.Fprintf(h.Err, "%s? [y/N] ", inert.Line(q.Title))
	line, _ := h.Input(ctx)
	if answer := strings.ToLower(strings.TrimSpace(line.Text)); answer == "y" || answer == "yes" {
		return host.Yes, nil
	}
	return host.No, ctx.Err()
}
