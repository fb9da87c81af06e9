package hostrun

import (
	"cmp"
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// markLostTools notes what each of head's misses did in base.
func markLostTools(base, head *record.Target) {
	for _, now := range head.Hosts {
		if now.Search == nil || now.Search.File == "" {
			continue
		}
		inBase := map[record.Query]string{}
		for _, before := range base.Hosts {
			if before.Search == nil || now.Host != before.Host || now.Version != before.Version {
				continue
			}
			for _, q := range before.Search.Hits {
				inBase[q] = record.SearchFound
			}
			for _, miss := range before.Search.Missed {
				inBase[miss.Query] = record.SearchMissed
				if miss.NotOffered {
					inBase[miss.Query] = record.SearchNotOffered
				}
			}
		}
		for i, miss := range now.Search.Missed {
			now.Search.Missed[i].InBase = cmp.Or(inBase[miss.Query], record.SearchNotAsked)
		}
	}
}

// missKinds lists the misses that affect the verdict of a comparison. A message gets the host's name, the queries and their file.
var missKinds = []struct {
	matches          func(record.Miss) bool
	outcome, message string
}{
	{
		func(m record.Miss) bool { return m.InBase == record.SearchFound && !m.NotOffered }, record.Fail,
		"the tool search of %s no longer finds %s. Restore the missing words in the description, or remove the query from %s",
	},
	{
		func(m record.Miss) bool { return m.InBase == record.SearchFound && m.NotOffered }, record.Fail,
		"%s no longer finds %s, because head does not offer that tool to the model. If it was renamed or removed, update %s",
	},
	{
		func(m record.Miss) bool { return m.InBase == record.SearchNotOffered && m.NotOffered }, record.Unmeasured,
		"%s cannot find %s, because neither side offers that tool to the model. Check the name in %s",
	},
	{
		func(m record.Miss) bool { return m.InBase == record.SearchNotAsked }, record.Unmeasured,
		"%s does not find %s, and base was not tested with that query. Measure base again with --queries %s",
	},
}

func lostTools(t *record.Target, run record.HostRun) (found []finding.Finding) {
	if run.Search == nil {
		return nil
	}
	for _, kind := range missKinds {
		var examples []string
		for _, miss := range run.Search.Missed {
			if kind.matches(miss) {
				examples = append(examples, fmt.Sprintf("%s for %q", miss.Tool, show.Clip(miss.Query.Query, 80)))
			}
		}
		if examples == nil {
			continue
		}
		f := finding.About(t, run.Host+" tool search", kind.outcome,
			fmt.Sprintf(kind.message, hosts.ByID(run.Host).Name, show.FirstNames(examples, 3), run.Search.File))
		f.Headline = "tool search no longer finds a tool"
		if kind.outcome == record.Unmeasured {
			f.Headline, f.OfOneFigure = "tool search could not be compared for every query", true
		}
		found = append(found, f)
	}
	return found
}
