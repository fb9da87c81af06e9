package why

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// CallSections lists the tables for the profiles of calls.
var CallSections = []section.Section{
	{ID: "call-parts", Make: callParts, Topic: section.CallProfile, Rank: 3, Answers: []string{record.ViewWhy}},
	{ID: "call-causes", Make: callCauses, Topic: section.CallProfile, Answers: []string{record.ViewWhy}},
	{ID: "call-requests", Make: waterfall, Topic: section.CallProfile, Answers: []string{record.ViewWhy}},
}

// eachCall calls visit for each profiled call. Its heading is blank if there is only one call.
func eachCall(r *section.Run, visit func(target *record.Target, call record.CallProfile, heading table.Cell)) {
	targets := r.Having(section.HasCallProfiles)
	for _, target := range targets {
		for i, call := range target.Why.Calls {
			heading := show.Clip(call.Tool, table.LongestName)
			if slices.ContainsFunc(target.Why.Calls[:i], func(earlier record.CallProfile) bool { return earlier.Tool == call.Tool }) {
				heading += fmt.Sprintf(" (call %d)", i+1)
			}
			if len(targets) > 1 {
				heading = target.Name + ": " + heading
			} else if len(target.Why.Calls) == 1 {
				heading = ""
			}
			visit(target, call, table.Text(heading))
		}
	}
}

func callParts(r *section.Run) *table.Table {
	flame := &chart.Flame{Title: "Time of each call by function and request", Kinds: record.CallPartKinds()}
	t := &table.Table{Title: "Where the time of a call goes", Chart: flame, KeepsOrder: true, Columns: []table.Column{
		table.Label("part"), table.Label("call").AsHeadings(), table.Label("kind"), table.Figure("time", "ms"),
		table.Figure("share", "percent"), table.Figure("first call", "first_ms"), table.Label("called by").UnderItsRow(),
	}}
	eachCall(r, func(target *record.Target, call record.CallProfile, heading table.Cell) {
		for _, row := range partRows(call, r.Top) {
			name, time := table.Text(show.WithoutMiddle(row.Name, 60)), table.MS(row.MS)
			name.Plain, name.IsRest, time.Bar = row.Name, row.Kind == "", row.MS/call.MedianMS
			t.Add(name, heading, table.Cell{Text: kindName(row.Kind), Plain: row.Kind}, time, section.ShareOf(row.MS, call.MedianMS),
				table.MS(row.firstMS), caller(row.CallPart))
		}
		claim := fmt.Sprintf("A call of %s takes %s", call.Tool, show.MS(call.MedianMS))
		if len(call.Parts) > 0 {
			claim += fmt.Sprintf(", and its largest part is %s (%s)", call.Parts[0].Name, show.Percent(call.Parts[0].MS/call.MedianMS))
		}
		t.ChartTitle = cmp.Or(t.ChartTitle, claim+".")
		t.Headlines = append(t.Headlines, fmt.Sprintf("%s. The first call after startup takes %s.", claim, show.MS(call.FirstMS)))
		flame.Panels = append(flame.Panels, chart.FlamePanel{Label: cmp.Or(heading.Text, call.Tool), Frames: call.Flame})
		if target.Why.CallsLimited != "" {
			t.Note("The breakdown is limited: " + strings.TrimSuffix(target.Why.CallsLimited, ".") + ".")
		}
		if len(target.Why.Calls) == 1 {
			t.Note(fmt.Sprintf("The time is the median of %d calls after the first. The shares come from a separate launch.", call.Calls))
		}
	})
	return t
}

func caller(part record.CallPart) table.Cell {
	if part.Via == "" {
		return table.Blank
	}
	return table.Cell{Text: "mostly called by " + part.Via, Plain: part.Via}
}

type partRow struct {
	record.CallPart
	firstMS float64
}

// partRows returns the parts that take the largest share of the later calls or of the first, and then one row for all the others.
func partRows(call record.CallProfile, top int) (rows []partRow) {
	for _, part := range call.Parts {
		rows = append(rows, partRow{CallPart: part})
	}
	for _, part := range call.FirstParts {
		i := slices.IndexFunc(rows, func(row partRow) bool { return row.Kind == part.Kind && row.Name == part.Name })
		if i < 0 {
			i, rows = len(rows), append(rows, partRow{CallPart: record.CallPart{Kind: part.Kind, Name: part.Name, Via: part.Via}})
		}
		rows[i].firstMS = part.MS
	}
	share := func(row partRow) float64 { return max(row.MS/call.MedianMS, row.firstMS/call.FirstMS/2) }
	slices.SortStableFunc(rows, func(a, b partRow) int { return cmp.Compare(share(b), share(a)) })
	shown := len(rows)
	if small := slices.IndexFunc(rows, func(row partRow) bool { return share(row) < 0.01 }); small >= 0 {
		shown = small
	}
	shown = min(shown, top)
	if len(rows) <= shown+1 {
		shown = len(rows)
	}
	slices.SortStableFunc(rows[:shown], func(a, b partRow) int { return cmp.Compare(b.MS, a.MS) })
	if shown == len(rows) {
		return rows
	}
	rest := partRow{CallPart: record.CallPart{Name: fmt.Sprintf("(%d more)", len(rows)-shown)}}
	for _, row := range rows[shown:] {
		rest.MS, rest.firstMS = rest.MS+row.MS, rest.firstMS+row.firstMS
	}
	return append(rows[:shown], rest)
}

func callCauses(r *section.Run) *table.Table {
	t := &table.Table{Title: "Why the call is slow", KeepsOrder: true, Columns: []table.Column{
		table.Label("cause"), table.Label("id").OnlyInCSV(), table.Label("call").AsHeadings(), table.Figure("time", "ms"),
		table.Figure("share", "percent"), table.Label("fix").UnderItsRow(),
	}}
	eachCall(r, func(_ *record.Target, call record.CallProfile, heading table.Cell) {
		for _, cause := range call.Causes {
			message := table.Text(cause.Message)
			message.OnlyInCSV = cause.MS < call.MedianMS/100
			t.Add(message, table.Text(cause.ID), heading, table.MS(cause.MS), section.ShareOf(cause.MS, call.MedianMS),
				table.Text(cause.Fix))
		}
	})
	return t
}

func waterfall(r *section.Run) *table.Table {
	const width = 24
	t := &table.Table{Title: "Requests during a typical call", KeepsOrder: true, Columns: []table.Column{
		table.Label("request"), table.Label("call").AsHeadings(), table.Figure("starts at", "start_ms"), table.Figure("time", "ms"),
		table.Label("timeline"),
	}}
	eachCall(r, func(_ *record.Target, call record.CallProfile, heading table.Cell) {
		for _, request := range call.Requests {
			start, end, time := *cmp.Or(request.StartMS, new(0.0)), call.MedianMS, table.Text("unanswered")
			if request.MS != nil {
				end, time = start+*request.MS, table.MS(*request.MS)
			}
			column := func(ms float64) int { return int(math.Round(width * min(1, max(0, ms/call.MedianMS)))) }
			from := min(column(start), width-1)
			length := max(1, column(end)-from)
			bar := strings.Repeat("░", from) + strings.Repeat("█", length) + strings.Repeat("░", width-from-length)
			_, address, _ := strings.Cut(request.URL, "://")
			name := table.Cell{Text: request.Method + " " + show.WithoutMiddle(address, 45), Plain: request.String()}
			t.Add(name, heading, table.MS(start), time, table.Text(bar))
		}
	})
	return t
}
