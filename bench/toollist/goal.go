package toollist

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// parseGoal returns the number of tokens to reach. A percentage is the share of the current tokens that remains.
func parseGoal(text string, current int) (int, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64); isPercent && err == nil && percent > 0 && percent < 100 {
		return int(float64(current) * percent / 100), nil
	}
	if count, err := metric.Count.Parse(text); !isPercent && err == nil && count >= 1 && count < math.MaxInt32 {
		return int(count), nil
	}
	return 0, errors.New("--goal is the size to reach: a number of tokens such as 5000, or a share of the current size such as 50%")
}

func checkGoal(goal string) (err error) {
	if goal != "" {
		_, err = parseGoal(goal, 0)
	}
	return err
}

// Plan adds a plan for a goal, such as "50%", to a target that has a tool list.
func Plan(counter *tokens.Counter, t *record.Target, goal string) error {
	if t.Tools == nil {
		return checkGoal(goal)
	}
	count, err := parseGoal(goal, t.Tools.ModelTokens)
	if err != nil {
		return err
	}
	analyze.Plan(counter, t.Tools, count, t.Tap)
	t.Tools.Goal.Host = hostOf(t)
	return nil
}

// hostOf returns the id of the host whose config a target came from, or that wrote a tap log. It returns "" if that is unknown.
func hostOf(t *record.Target) string {
	for _, id := range hosts.IDs() {
		isHost := func(client record.Client) bool { return strings.Contains(strings.ToLower(client.Name), id) }
		if t.Labels[record.LabelHost] == id || t.Tap != nil && slices.ContainsFunc(t.Tap.Clients, isHost) {
			return id
		}
	}
	return ""
}

// planForGoal runs last, because a tool list that varies is only chosen after all launches.
func planForGoal(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if s.Goal != "" && job.Result.Tools != nil && ctx.Err() == nil {
			quiet.Shared(ctx, func() {
				_ = Plan(s.CountTokens(), job.Result, s.Goal) // the goal was checked with the options
				goal := job.Result.Tools.Goal
				goal.Host, goal.Server = job.Target.Hosting.Host, job.Target.Hosting.Name
				if s.Only != nil || s.Exclude != nil { // Those tools are only left out of the count.
					goal.Keep = append(goal.Keep, job.Result.Tools.LeftOutNames...)
				}
				locateEdits(job)
			})
		}
	}
}

// locateEdits finds the source lines of the texts whose edits save the most.
func locateEdits(job *bench.Job) {
	const mostForAStep = 50
	var wanted []*longDescription
	for _, step := range job.Result.Tools.Plan {
		for i := range step.Edits[:min(len(step.Edits), mostForAStep)] {
			wanted = append(wanted, toLocate(&step.Edits[i].Description, step.Edits[i].Text))
		}
	}
	locate(job, wanted)
}
