package toollist

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// defaultContext is the size of the context window that headlines use without --context.
const defaultContext = 200_000

// totalsHeadlines returns the sentences that open a report on tokens. It returns nil if the report answers a different question.
func totalsHeadlines(r *section.Run) []string {
	servers := r.ToolLists()
	// The tokens command uses ViewSetup. With a host's config, setupHeadlines opens the report instead.
	leads := r.Shown.View == record.ViewTables || r.Shown.View == record.ViewSetup && r.Shown.Config == ""
	if !leads || tokensAreSecondary(r) || len(servers) == 0 {
		return nil
	}
	if len(servers) > 1 {
		return []string{comparisonSentence(r, servers)}
	}
	tools := servers[0].Tools
	headlines := []string{sizeSentence(r, servers[0])}
	if goal := tools.Goal; goal != nil && tools.Plan == nil && tools.Count > 0 {
		verdict := "That already meets the goal of %s."
		if tools.ModelTokens > goal.Tokens {
			verdict = "mcpfine found no way to reach the goal of %s."
		}
		headlines = append(headlines, fmt.Sprintf(verdict, show.Plural(goal.Tokens, "token")))
	}
	if saved := tools.RemovableModelTokens; saved != nil && *saved > 0 {
		headlines = append(headlines, fmt.Sprintf("You can safely remove %s of those tokens (%s).", show.Count(*saved),
			table.Share(*saved, tools.ModelTokens).Text))
	}
	return headlines
}

// sizeSentence states how many tokens one server's tools take, and how much of the context window that is.
func sizeSentence(r *section.Run, s section.Server) string {
	name, tools := s.Label, s.Tools
	which := "its " + show.Plural(tools.Count, "tool")
	switch {
	case tools.Count == 0 && tools.LeftOut > 0:
		return fmt.Sprintf("%s lists %s, but none is left after filtering.", name, show.Plural(tools.LeftOut, "tool"))
	case tools.Count == 0:
		return name + " lists no tools."
	case tools.Incomplete:
		which = show.Plural(tools.Count, "tool") + " in a partial list"
	case tools.LeftOut > 0:
		which = show.Count(tools.Count) + " of its " + show.Plural(tools.Count+tools.LeftOut, "tool")
	}
	if !hasModelTokens(tools) {
		return fmt.Sprintf("%s has %s of JSON for %s: %s.", name, show.Plural(tools.Tokens, "token"), which, contextShare(r, tools.Tokens))
	}
	return fmt.Sprintf("%s sends %s to the model for %s: %s.", name, show.Plural(tools.ModelTokens, "token"), which,
		contextShare(r, tools.ModelTokens))
}

// comparisonSentence compares the largest tool list with the smallest. It uses the full JSON if any server lacks the count of tokens
// sent to the model.
func comparisonSentence(r *section.Run, servers []section.Server) string {
	count := func(s section.Server) int { return s.Tools.ModelTokens }
	verb, what := "sends", "to the model"
	if slices.ContainsFunc(servers, func(s section.Server) bool { return !hasModelTokens(s.Tools) }) {
		count = func(s section.Server) int { return s.Tools.Tokens }
		verb, what = "has", "in its full JSON"
	}
	bySize := func(a, b section.Server) int { return count(a) - count(b) }
	smallest, largest := slices.MinFunc(servers, bySize), slices.MaxFunc(servers, bySize)
	most, least := count(largest), count(smallest)
	switch most {
	case 0:
		return fmt.Sprintf("None of the %d servers has any tools to count.", len(servers))
	case least:
		return fmt.Sprintf("Each of the %d servers %s %s %s: %s.", len(servers), verb, show.Plural(most, "token"), what,
			contextShare(r, most))
	}
	other := show.Count(least)
	if least == 0 {
		other = "none"
	}
	return fmt.Sprintf("Of the %d servers, %s %s the most tokens %s (%s, or %s) and %s the fewest (%s).",
		len(servers), largest.Label, verb, what, show.Count(most), contextShare(r, most), smallest.Label, other)
}

// setupHeadlines returns the sentence that opens a report on a host's config. It states the total, because a host loads all of the
// servers together. which is "measured" or "selected".
func setupHeadlines(r *section.Run, servers int, which string, tools, modelTokens int) []string {
	if r.Shown.View != record.ViewSetup || tokensAreSecondary(r) || modelTokens == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The %s %s %s to the model for %s: %s.", show.Plural(servers, which+" server"),
		verbFor(servers, "send"), show.Plural(modelTokens, "token"), show.Plural(tools, "tool"), contextShare(r, modelTokens))}
}

// verbFor returns the form of a regular verb that agrees with the number of its subjects.
func verbFor(subjects int, verb string) string {
	if subjects == 1 {
		return verb + "s"
	}
	return verb
}

func contextShare(r *section.Run, tokens int) string {
	window := cmp.Or(r.Shown.Context, defaultContext)
	return fmt.Sprintf("%s of a %s-token context window", table.Share(tokens, window).Text, show.Count(window))
}
