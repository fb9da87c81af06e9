// Package review has the sections that set all of a server's costs on one screen.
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

// Sections are those of a review.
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

var surveyNote = fmt.Sprintf("The survey has %d widely used servers from npm and PyPI. Times do not compare between machines.",
	survey.Servers())

// standing places a figure among the survey's, if it was counted as those were.
func standing(r *section.Run, t *record.Target, figure survey.Figure) table.Cell {
	var value float64
	switch {
	case figure == survey.Memory && t.Memory != nil && t.Memory.Counted == record.CountedOnce:
		value = float64(t.Memory.MedianBytes - t.Memory.LauncherBytes)
	case figure == survey.Install && t.Footprint != nil && !t.Footprint.Image:
		value = float64(t.Footprint.Bytes)
	case figure == survey.Tokens && t.Tools != nil && r.Shown.Encoding == "o200k_base":
		value = float64(t.Tools.Tokens)
	default:
		return table.Blank
	}
	switch lighter := figure.Lighter(value); lighter {
	case 0:
		return table.Text(fmt.Sprintf("heavier than none of %d", survey.Servers()))
	case survey.Servers():
		return table.Text(fmt.Sprintf("heavier than all %d", lighter))
	default:
		return table.Text(fmt.Sprintf("heavier than %d of %d", lighter, survey.Servers()))
	}
}

func memory(t *record.Target) table.Cell {
	return table.Of(t.Memory, func(m *record.Memory) table.Cell { return table.Size(m.MedianBytes) })
}

func install(t *record.Target) table.Cell {
	return table.Of(t.Footprint, func(f *record.Footprint) table.Cell { return table.Size(f.Bytes) })
}

func tokens(t *record.Target) table.Cell {
	return table.Of(t.Tools, func(tools *record.Tools) table.Cell { return table.Count(tools.Tokens) })
}

func failures(t *record.Target) (count table.Cell, named string) {
	var all []string
	for _, level := range []string{record.Must, record.Should} {
		for _, c := range t.Checks {
			if c.Outcome == record.Fail && c.Level == level {
				all = append(all, c.ID+" ("+level+")")
			}
		}
	}
	passed := len(slices.DeleteFunc(slices.Clone(t.Checks), func(c record.Check) bool { return c.Outcome != record.Pass }))
	if passed+len(all) == 0 {
		return table.NotMeasured, ""
	}
	return table.Count(len(all)), cmp.Or(show.Clip(strings.Join(all, ", "), 130), fmt.Sprintf("%d passed", passed))
}

func ofOne(r *section.Run, target *record.Target) *table.Table {
	t := &table.Table{Title: "What " + target.Name + " costs", Notes: []string{surveyNote}, KeepsOrder: true, Columns: []table.Column{
		table.Label("figure"), table.Figure("measured", "value"), table.Label("beside the survey"), table.Label("of that"),
	}}
	start := "start-up"
	if target.IsConnection() {
		start = "a new connection"
	}
	t.Add(table.Text(start), section.Median(target.Startup), table.Blank, table.Text(largestCause(target)))
	t.Add(table.Text("memory"), memory(target), standing(r, target, survey.Memory), table.Text(ofMemory(target.Memory)))
	t.Add(table.Text("install"), install(target), standing(r, target, survey.Install), table.Text(ofInstall(target.Footprint)))
	t.Add(table.Text(section.AllKeys), tokens(target), standing(r, target, survey.Tokens), table.Text(ofTokens(target.Tools)))
	failed, named := failures(target)
	t.Add(table.Text("failed checks"), failed, table.Blank, table.Text(named))
	if section.IsSpawned(target) && target.Memory != nil && target.Tools != nil {
		t.Recaps = []string{fmt.Sprintf("%s starts in %s, holds %s of memory, and lists %s in %s.", target.Name,
			show.MS(target.Startup.MedianMS),
			memory(target).Text, show.Plural(target.Tools.Count, "tool"), show.Plural(target.Tools.Tokens, "token"))}
	}
	section.NoteSharedPages(t, []*record.Target{target})
	r.NoteFilters(t)
	return t
}

func largestCause(t *record.Target) string {
	if !section.IsExplained(t) || len(t.Why.Parts) == 0 {
		return ""
	}
	kind, ms := t.Why.LargestKind()
	cause := fmt.Sprintf("%s is %s", show.Percent(ms/t.Startup.MedianMS), section.KindInASentence[kind])
	if kind != record.PartPackage && kind != record.PartOwn {
		return cause
	}
	longest := t.Why.Parts[slices.IndexFunc(t.Why.Parts, func(p record.StartPart) bool { return p.Kind == kind })]
	return fmt.Sprintf("%s, led by %s (%s)", cause, show.Clip(longest.Name, 60), show.MS(longest.MS))
}

func ofMemory(m *record.Memory) string {
	if m == nil || m.LauncherBytes == 0 {
		return ""
	}
	return show.Bytes(m.LauncherBytes) + " is its launcher's, and not compared"
}

func ofInstall(f *record.Footprint) string {
	switch {
	case f == nil || f.Packages == nil || *f.Packages == 0:
		return ""
	case f.LoadedPackages == nil:
		return show.Plural(*f.Packages, "package")
	}
	return fmt.Sprintf("a start loads %d of %s", *f.LoadedPackages, show.Plural(*f.Packages, "package"))
}

func ofTokens(tools *record.Tools) string {
	if tools == nil {
		return ""
	}
	return fmt.Sprintf("%s are passed on, for %s", show.Count(tools.ModelTokens), show.Plural(tools.Count, "tool"))
}

// ofSeveral ranks a set-up by its tokens, unless another order is asked for.
func ofSeveral(r *section.Run, targets []*record.Target) *table.Table {
	t := &table.Table{Title: "What each server costs", Notes: []string{surveyNote}, Columns: []table.Column{
		table.Label("server"), table.Figure(section.AllKeys, "tokens"), table.Label("beside the survey"),
		table.Figure("start-up", "median_ms"), table.Figure("memory", "memory_bytes"), table.Figure("install", "bytes"),
		table.Figure("failed checks", "failed_checks"),
	}}
	if r.Sort == "" {
		t.Title += ", the most tokens first"
		slices.SortStableFunc(targets, func(a, b *record.Target) int {
			return cmp.Or(b.Tools, &record.Tools{}).Tokens - cmp.Or(a.Tools, &record.Tools{}).Tokens
		})
	}
	var tools, weight int
	for _, target := range targets {
		failed, _ := failures(target)
		t.Add(table.Text(target.Name), tokens(target), standing(r, target, survey.Tokens), section.Median(target.Startup), memory(target),
			install(target), failed)
		if target.Tools != nil {
			tools, weight = tools+target.Tools.Count, weight+target.Tools.Tokens
		}
	}
	t.Headlines = []string{fmt.Sprintf("These %d servers list %s in %s.", len(targets), show.Plural(tools, "tool"),
		show.Plural(weight, "token"))}
	section.NoteSharedPages(t, targets)
	r.NoteFilters(t)
	return t
}

func actions(r *section.Run) *table.Table {
	const most = 3
	t := &table.Table{Title: "What to do, best first", KeepsOrder: true, Columns: []table.Column{
		table.Figure("", "rank"), table.Label("id").InCSVAlone(), table.Label("action"), table.Label("command").AsCommands(),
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
