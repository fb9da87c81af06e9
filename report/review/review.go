// Package review has the sections of the review command: a server's costs, and what to fix first.
package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
	"github.com/mcpfine/mcpfine/results/survey"
)

// Sections lists the tables of a review.
var Sections = []section.Section{
	{
		ID: "review", Make: figures, Topic: section.Review, AlsoUnder: section.Topics{section.Startup}, Rank: 1,
		Answers: []string{record.ViewReview},
	},
	{
		ID: "actions", Make: actions, Topic: section.Review, AlsoUnder: section.Topics{section.Startup},
		Answers: []string{record.ViewReview},
	},
}

func reviewed(r *section.Run) []*record.Target {
	return r.Having(func(t *record.Target) bool { return r.Shown.View == record.ViewReview && t.Measurable() })
}

func figures(r *section.Run) *table.Table {
	switch targets := reviewed(r); len(targets) {
	case 0:
		return nil
	case 1:
		return ofOne(r, targets[0])
	default:
		return ofSeveral(r, targets)
	}
}

const surveyNote = "Startup time is not compared with other servers, because it depends on the machine."

var standingColumn = table.Label("beside the survey").Titled(fmt.Sprintf("vs. %d popular servers", survey.Servers()))

// standing compares a figure with those of the popular servers. It is blank if the figure was not measured in the same way.
func standing(r *section.Run, t *record.Target, figure survey.Figure) table.Cell {
	var value float64
	switch {
	case figure == survey.Memory && t.Memory != nil && t.Memory.Counted == record.CountedOnce:
		value = float64(t.Memory.MedianBytes - t.Memory.LauncherBytes)
	case figure == survey.Install && t.Footprint != nil && !t.Footprint.Image:
		value = float64(t.Footprint.Bytes)
	case figure == survey.Tokens && t.Tools != nil && r.Shown.Encoding == "o200k_base":
		value = float64(t.Tools.ModelTokens)
	default:
		return table.Blank
	}
	direction, count := "larger", figure.CountBelow(value)
	if above := figure.CountAbove(value); above > count {
		direction, count = "smaller", above
	}
	if count == survey.Servers() {
		return table.Text(fmt.Sprintf("%s than all %d", direction, count))
	}
	return table.Text(fmt.Sprintf("%s than %d of %d", direction, count, survey.Servers()))
}

func memory(t *record.Target) table.Cell {
	return table.Of(t.Memory, func(m *record.Memory) table.Cell { return table.Size(m.MedianBytes) })
}

func install(t *record.Target) table.Cell {
	return table.Of(t.Footprint, func(f *record.Footprint) table.Cell { return table.Size(f.Bytes) })
}

func tokens(t *record.Target) table.Cell {
	return table.Of(t.Tools, func(tools *record.Tools) table.Cell { return table.Count(tools.ModelTokens) })
}

func failures(t *record.Target) (count table.Cell, named string) {
	var failed []string
	for _, level := range []string{record.Must, record.Should} {
		var ids []string
		for _, c := range t.Checks {
			if c.Outcome == record.Fail && c.Level == level {
				ids = append(ids, c.ID)
			}
		}
		if ids != nil {
			failed = append(failed, strings.Join(ids, ", ")+" ("+level+")")
		}
	}
	failures, passes := 0, 0
	for _, c := range t.Checks {
		if c.Outcome == record.Pass {
			passes++
		} else if c.Outcome == record.Fail && c.Level != record.Info {
			failures++
		}
	}
	switch {
	case passes+failures == 0:
		return table.NotMeasured, ""
	case failures == 0:
		return table.Count(0), fmt.Sprintf("all %d passed", passes)
	}
	return table.Count(failures), show.Clip(strings.Join(failed, "; "), 130) + "; see mcpfine check"
}

// titleOf returns the name and version that the server reports, followed by the target's name if that is different.
func titleOf(r *section.Run, t *record.Target) string {
	if t.Protocol == nil || t.Protocol.ServerName == "" || r.OwnNames[t.Name] {
		return t.Name
	}
	reported := strings.TrimSpace(show.Clip(t.Protocol.ServerName, 60) + " " + show.Clip(t.Protocol.ServerVersion, 30))
	if r.Shorten(t.Name) == t.Protocol.ServerName {
		return reported
	}
	return t.Name + " (" + reported + ")"
}

func ofOne(r *section.Run, target *record.Target) *table.Table {
	t := &table.Table{Title: titleOf(r, target), Notes: []string{surveyNote}, KeepsOrder: true, Columns: []table.Column{
		table.Label("figure").Titled("cost"), table.Figure("measured", "value"), standingColumn, table.Label("of that").Titled("details"),
	}}
	startup := table.Cell{Text: "startup time", Plain: "start-up"}
	if target.IsConnection() {
		startup = table.Cell{Text: "connection time", Plain: "a new connection"}
	}
	t.Add(startup, section.Median(target.Startup), table.Blank, table.Text(largestCause(target)))
	t.Add(table.Text("memory"), memory(target), standing(r, target, survey.Memory), table.Text(ofMemory(target.Memory)))
	t.Add(table.Cell{Text: "install size", Plain: "install"}, install(target), standing(r, target, survey.Install),
		table.Text(ofInstall(target.Footprint)))
	t.Add(table.Text(section.SentToModel), tokens(target), standing(r, target, survey.Tokens),
		table.Text(ofTokens(target.Tools)))
	failed, named := failures(target)
	t.Add(table.Text("failed checks"), failed, table.Blank, table.Text(named))
	if section.IsSpawned(target) && target.Memory != nil && target.Tools != nil {
		t.Recaps = []string{fmt.Sprintf("%s starts in %s, uses %s of memory, and sends %s to the model for %s.", target.Name,
			show.MS(target.Startup.MedianMS), memory(target).Text, show.Plural(target.Tools.ModelTokens, "token"),
			show.Plural(target.Tools.Count, "tool"))}
	}
	if section.IsSpawned(target) && target.Tools != nil && target.Tools.Count > 0 && r.Shown.Machine != nil &&
		r.Shown.Machine.OS == "linux" {
		t.Note("No tool was called. mcpfine smoke calls them all in a sandbox, with a backend that fails.")
	}
	section.NoteSharedPages(t, []*record.Target{target})
	r.NoteFilters(t)
	return t
}

func largestCause(t *record.Target) string {
	if !section.IsProfiled(t) || len(t.Why.Parts) == 0 {
		return ""
	}
	kind, ms := t.Why.LargestKind()
	cause := fmt.Sprintf("%s is %s", show.Percent(ms/t.Startup.MedianMS), section.KindInASentence[kind])
	longest := t.Why.Parts[slices.IndexFunc(t.Why.Parts, func(p record.StartPart) bool { return p.Kind == kind })]
	name := show.Clip(longest.Name, 60)
	switch kind {
	case record.PartLauncher:
		return cause + " (" + name + ")"
	case record.PartPackage, record.PartOwn:
		return fmt.Sprintf("%s; the slowest is %s (%s)", cause, name, show.MS(longest.MS))
	}
	return cause
}

func ofMemory(m *record.Memory) string {
	if m == nil || m.LauncherBytes == 0 {
		return ""
	}
	return "includes " + show.Bytes(m.LauncherBytes) + " for the launcher, which the comparison leaves out"
}

func ofInstall(f *record.Footprint) string {
	switch {
	case f == nil || f.Packages == nil || *f.Packages == 0:
		return ""
	case f.LoadedPackages == nil:
		return show.Plural(*f.Packages, "package")
	}
	return fmt.Sprintf("%s; %d loaded at startup", show.Plural(*f.Packages, "package"), *f.LoadedPackages)
}

func ofTokens(tools *record.Tools) string {
	if tools == nil {
		return ""
	}
	return fmt.Sprintf("%s; the full JSON has %s", show.Plural(tools.Count, "tool"), show.Plural(tools.Tokens, "token"))
}

// ofSeveral lists several servers, with the most tokens first unless the user asked for another order.
func ofSeveral(r *section.Run, targets []*record.Target) *table.Table {
	t := &table.Table{Title: "What each server costs", Notes: []string{surveyNote}, Columns: []table.Column{
		table.Label("server"), table.Figure(section.SentToModel, "model_tokens"), standingColumn,
		table.Figure("startup time", "median_ms"), table.Figure("memory", "memory_bytes"), table.Figure("install size", "bytes"),
		table.Figure("failed checks", "failed_checks"), table.Figure(section.FullJSON, "tokens").OnlyInCSV(),
	}}
	if r.Sort == "" {
		t.Title += ", sorted by tokens"
		tokensOf := func(t *record.Target) int {
			if t.Tools == nil {
				return 0
			}
			return t.Tools.ModelTokens
		}
		slices.SortStableFunc(targets, func(a, b *record.Target) int { return tokensOf(b) - tokensOf(a) })
	}
	var tools, total int
	for _, target := range targets {
		failed, _ := failures(target)
		t.Add(table.Text(target.Name), tokens(target), standing(r, target, survey.Tokens), section.Median(target.Startup), memory(target),
			install(target), failed, table.Of(target.Tools, func(tools *record.Tools) table.Cell { return table.Count(tools.Tokens) }))
		if target.Tools != nil {
			tools, total = tools+target.Tools.Count, total+target.Tools.ModelTokens
		}
	}
	t.Headlines = []string{fmt.Sprintf("Together, these %d servers have %s, and send %s to the model.", len(targets),
		show.Plural(tools, "tool"), show.Plural(total, "token"))}
	section.NoteSharedPages(t, targets)
	r.NoteFilters(t)
	return t
}

func actions(r *section.Run) *table.Table {
	const most = 6
	t := &table.Table{Title: "What to fix first", KeepsOrder: true, IsList: true, Columns: []table.Column{
		table.Figure("", "rank"), table.Label("id").OnlyInCSV(), table.Label("action"), table.Label("command").AsCommands(),
	}}
	var all []record.Action
	for _, target := range reviewed(r) {
		for _, action := range target.Actions {
			action.Message = strings.TrimPrefix(section.TargetCell(reviewed(r), target).Text+": "+action.Message, ": ")
			all = append(all, action)
		}
	}
	slices.SortStableFunc(all, func(a, b record.Action) int { return cmp.Compare(b.Priority, a.Priority) })
	for i, action := range all[:min(most, len(all))] {
		t.Add(table.Count(i+1), table.Text(action.ID), table.Text(show.Clip(action.Message, 380)),
			table.Cell{Text: action.Command, Verbatim: true})
	}
	return t
}
