package toollist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func planned(r *section.Run) []section.Server {
	return slices.DeleteFunc(r.ToolLists(), func(s section.Server) bool { return s.Tools.Goal == nil })
}

func plan(r *section.Run) *table.Table {
	servers := planned(r)
	t := &table.Table{Title: "Steps to the goal, from least to most intrusive", KeepsOrder: true, Columns: []table.Column{
		table.Figure("step", "step"), table.Label("server").AsHeadings(), table.Figure("saves", "saved_tokens"),
		table.Figure("remaining", "remaining_tokens"), table.Label("action"), table.Label("tools").OnlyInCSV(),
	}}
	for _, s := range servers {
		before := s.Tools.ModelTokens
		for i, step := range s.Tools.Plan {
			t.Add(table.Count(i+1), section.ServerCell(servers, s), table.Count(before-step.RemainingTokens),
				table.Count(step.RemainingTokens), table.Text(step.Action), table.Text(strings.Join(step.Tools, " ")))
			before = step.RemainingTokens
		}
		if s.Tools.Plan != nil {
			t.Headlines = append(t.Headlines, planSentence(s, before))
			t.Snippets = append(t.Snippets, turnOffSnippet(t, s)...)
		}
	}
	if slices.ContainsFunc(t.Rows, func(row []table.Cell) bool { return row[len(row)-1].Text != "" }) {
		t.Note("Use --table plan --format csv to see the tools in each step.")
	}
	t.Note("The figures are tokens sent to the model. Each step is counted after the steps before it. mcpfine rewrites no text.")
	return t
}

func planSentence(s section.Server, remaining int) string {
	steps, goal := show.Plural(len(s.Tools.Plan), "step"), s.Tools.Goal.Tokens
	if remaining > goal {
		return fmt.Sprintf("%s cannot reach the goal of %s. The plan only goes from %s to %s.", s.Label, show.Plural(goal, "token"),
			show.Count(s.Tools.ModelTokens), show.Count(remaining))
	}
	return fmt.Sprintf("%s can go from %s to %s sent to the model in %s, which meets the goal of %s.", s.Label,
		show.Count(s.Tools.ModelTokens), show.Plural(remaining, "token"), steps, show.Count(goal))
}

// turnOffSnippet returns the lines for the config of the server's host, or of Claude Code if the host is unknown.
func turnOffSnippet(t *table.Table, s section.Server) []table.Snippet {
	goal := s.Tools.Goal
	if len(goal.TurnOff) == 0 {
		return nil
	}
	host, name := hosts.ByID(cmp.Or(goal.Host, "claude-code")), cmp.Or(goal.Server, "SERVER")
	where, lines := host.LinesToTurnOff(name, goal.TurnOff, goal.Keep)
	lead := fmt.Sprintf("If you cannot edit %s, turn off %d of its %d tools instead, which leaves %s.", s.Label, len(goal.TurnOff),
		s.Tools.Count, show.Plural(goal.RemainingTokens, "token"))
	if lines == nil {
		return []table.Snippet{{Lead: lead + " Turn these off in the settings of " + host.Name + ":", Lines: goal.TurnOff}}
	}
	if goal.Host == "" {
		t.Note("For another host's config lines, run mcpfine tokens --goal with --host or --config.")
	}
	if goal.Server == "" && strings.Contains(strings.Join(lines, ""), name) {
		where += ", with SERVER replaced by the server's name in your config"
	}
	return []table.Snippet{{Lead: fmt.Sprintf("%s For %s, add this to %s:", lead, host.Name, where), Lines: lines}}
}

var withoutKeywords = strings.NewReplacer("inputSchema.properties.", "", ".items.properties.", "[].", ".properties.", ".")

func planEdits(r *section.Run) *table.Table {
	servers := planned(r)
	t := &table.Table{Title: "Largest edits in each step", KeepsOrder: true, Columns: []table.Column{
		table.Figure("step", "step"), table.Label("server").AsHeadings(), table.Figure("saves", "saved_tokens"),
		table.Figure("places", "copies"), table.Label("first place"), table.Label("source"), table.Label("text").OnlyInCSV(),
	}}
	most := r.MostExamples()
	for _, s := range servers {
		for i, step := range s.Tools.Plan {
			for _, edit := range step.Edits[:min(most, len(step.Edits))] {
				place := show.Clip(edit.Tool, table.LongestName) + " " + shortPath(withoutKeywords.Replace(edit.Path))
				if step.Kind == record.StepRepeated {
					place = `"` + show.Clip(edit.Text, 60) + `"`
				}
				t.Add(table.Count(i+1), section.ServerCell(servers, s), table.Count(edit.Tokens), table.Count(edit.Copies),
					table.Text(place), table.Text(edit.Source), table.Text(edit.Text))
			}
		}
	}
	t.Note("Use --table plan-edits --top 1000 to see them all.")
	return t
}
