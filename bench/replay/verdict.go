package replay

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
)

// markNew notes the hosts that only head contacted, and whether the recording was only incomplete for head.
func markNew(base, head *record.Target) {
	if base.Replay == nil || head.Replay == nil || base.Error != nil {
		return
	}
	head.Replay.NewHosts = nil
	for _, host := range head.Replay.Hosts {
		if !slices.Contains(base.Replay.Hosts, host) {
			head.Replay.NewHosts = append(head.Replay.NewHosts, host)
		}
	}
	head.Replay.CompleteForBase = len(base.Replay.Unanswered) == 0
}

func findings(target *record.Target) (found []finding.Finding) {
	replay := target.Replay
	if replay == nil {
		return nil
	}
	var names []string
	for _, request := range replay.Unanswered {
		names = append(names, request.String())
	}
	list := show.FirstNames(names, 5)
	switch {
	case names != nil && replay.CompleteForBase:
		f := finding.About(target, "requests", record.Fail, fmt.Sprintf("%s has no answer for %s, which base does not send. "+
			"If the change is intended, record again with --record", replay.File, list))
		f.Headline, f.IsDecisive = "head sends "+show.Plural(len(names), "new request")+" to its backend", true
		found = append(found, f)
	case names != nil:
		f := finding.About(target, "requests", record.Unmeasured, fmt.Sprintf("%s has no answer for %s. Record again with --record, "+
			"using the same calls and settings", replay.File, list))
		f.Headline = "the recording has no answer for " + show.Plural(len(names), "request")
		found = append(found, f)
	}
	if replay.NewHosts != nil {
		found = append(found, finding.About(target, "hosts", record.Skip, "it contacts "+show.FirstNames(replay.NewHosts, 5)+
			", which base does not"))
	}
	return found
}
