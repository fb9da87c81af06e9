// Package smoke calls every tool of a server while its backend fails, and finds the tools that handle the failure badly. The server
// runs in the sandbox, and package backend stands in for the services that it calls.
package smoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
)

// Measurement is the smoke test.
var Measurement = bench.Measurement{
	Name:          bench.MeasureSmoke,
	Title:         "Smoke test",
	Tasks:         []bench.Task{{Stage: bench.Use, Doing: "calling every tool", Run: measure}},
	Settings:      settings,
	Allows:        record.SmokeIDs,
	AllowsByTool:  true,
	CheckEarly:    func(_ bench.Options, target *launcher.Target) error { return checkTarget(target) },
	OncePerServer: true,
	Against:       markOld,
	Findings:      findings,
}

func settings(o *bench.Options) []bench.Setting {
	needsSmoke := bench.Measuring("no smoke test is run", bench.MeasureSmoke)
	return []bench.Setting{
		{Flag: "allow", Into: bench.List{Into: &o.Allow}, Unused: needsSmoke,
			Usage: "do not fail on these findings, each as ID or ID:TOOL"},
		{Flag: "only", Into: bench.List{Into: &o.Only}, Unused: needsSmoke, Usage: "call only the tools that match these patterns"},
		{Flag: "exclude", Into: bench.List{Into: &o.Exclude}, Unused: needsSmoke, Usage: "do not call the tools that match these patterns"},
	}
}

// checkTarget rejects a server that the sandbox cannot contain.
func checkTarget(target *launcher.Target) error {
	const why = "smoke calls every tool, so it only runs a server in the sandbox"
	switch {
	case target.URL != "":
		return errors.New(why + ", and cannot test a URL; give the command that starts the server on stdio")
	case target.StartsContainer():
		return errors.New(why + ", which cannot confine a container; give the command that runs inside the container")
	}
	return nil
}

// measure tests one server after another, but starts on the next as soon as the previous one is only waiting for timeouts.
func measure(ctx context.Context, s *bench.Step) {
	quiet.Shared(ctx, func() {
		var all sync.WaitGroup
		shared := &sharedStep{Step: s}
		for _, job := range s.Jobs {
			isWaiting := make(chan struct{})
			all.Go(func() { run(ctx, job, shared, sync.OnceFunc(func() { close(isWaiting) })) })
			<-isWaiting
		}
		all.Wait()
	})
}

// sharedStep guards the step's token counter and progress function, which are not safe for concurrent use.
type sharedStep struct {
	*bench.Step
	sync.Mutex
}

func (s *sharedStep) progress(message string, done, total int) {
	s.Lock()
	defer s.Unlock()
	s.Progress(message, done, total)
}

// markOld marks the findings of head that base also has, and the tools that could only be tested in base.
func markOld(base, head *record.Target) {
	if base.Smoke == nil || head.Smoke == nil {
		return
	}
	for i, f := range head.Smoke.Findings {
		head.Smoke.Findings[i].Old = slices.ContainsFunc(base.Smoke.Findings, func(old record.SmokeFinding) bool {
			return old.ID == f.ID && old.Tool == f.Tool
		})
	}
	for i, tool := range head.Smoke.Tools {
		head.Smoke.Tools[i].TestedInBase = tool.NotTested != "" && slices.ContainsFunc(base.Smoke.Tools, func(old record.SmokeTool) bool {
			return old.Tool == tool.Tool && old.NotTested == ""
		})
	}
}

func findings(target *record.Target) (found []finding.Finding) {
	smoke := target.Smoke
	if smoke == nil || target.Side == record.Base {
		return nil
	}
	add := func(name, outcome, detail string) {
		found = append(found, finding.Finding{Subject: target.Name, TargetID: target.ID, Name: name, Outcome: outcome, Detail: detail})
	}
	hasFinding := map[string]bool{}
	for _, f := range smoke.Findings {
		outcome := record.Skip
		if f.Fails() {
			outcome = record.Fail
		}
		hasFinding[f.Tool] = true
		add(f.ID+":"+f.Tool, outcome, cmp.Or(f.Tool, "a tool")+" "+f.Message)
	}
	if first := slices.IndexFunc(found, finding.Finding.IsAdverse); first >= 0 {
		found[first].Headline = headline(smoke)
	}
	var lost []string
	for _, tool := range smoke.Tools {
		switch {
		case tool.TestedInBase:
			lost = append(lost, tool.Tool)
		case tool.NotTested != "":
			add("smoke:"+tool.Tool, record.Skip, tool.NotTested)
		case !hasFinding[tool.Tool]:
			add("smoke:"+tool.Tool, record.Pass, "")
		}
	}
	unmeasured := func(headline, reason string) {
		f := finding.About(target, "smoke", record.Unmeasured, reason)
		f.Headline, f.OfOneFigure = headline, lost != nil || len(smoke.Findings) > 0
		found = append(found, f)
	}
	switch {
	case lost != nil:
		unmeasured(show.Plural(len(lost), "tool")+" could only be tested in base", show.FirstNames(lost, 5)+
			" reached the backend in base, but not in head. Check the reason with --table smoke-tools, or skip a tool with --exclude")
	case smoke.Tested() == 0 && target.Error == nil && !slices.ContainsFunc(smoke.Tools, wasInterrupted):
		unmeasured("no tool reached an HTTP backend", "no tool sent an HTTP request, so no backend failure could be tested")
	}
	return found
}

func wasInterrupted(tool record.SmokeTool) bool { return tool.NotTested == interrupted }

// headline describes the findings that fail a run.
func headline(smoke *record.Smoke) string {
	var failing []record.SmokeFinding
	tools, ids := map[string]bool{}, map[string]bool{}
	for _, f := range smoke.Findings {
		if f.Fails() {
			failing, tools[f.Tool], ids[f.ID] = append(failing, f), true, true
		}
	}
	groups := record.GroupFindings(failing)
	if len(groups) > 2 {
		return fmt.Sprintf("%s in %d of %d tools", show.Plural(len(ids), "kind")+" of problem", len(tools), len(smoke.Tools))
	}
	text := groups[0].Sentence(len(smoke.Tools))
	if len(groups) == 2 {
		text += ", and " + groups[1].Sentence(len(smoke.Tools))
	}
	return text
}
