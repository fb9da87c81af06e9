package provenance

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench/footprint"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// sighting is what one launch has shown.
type sighting struct {
	// files has the programs, the modules of Node and Python, and the files in the processes' arguments.
	files []string
	// ownCodeRuns is true if a program or a module is the tree's. A file in an argument may be a mere setting.
	ownCodeRuns bool
	// ownProcessServes is true if a process that uses a file of the tree answers by itself, and is no relay to another.
	ownProcessServes bool
}

// hasEnded stands for the id of any process that no longer runs.
const hasEnded = -1

func (t tree) watch(ctx context.Context, target *launcher.Target) (seen sighting, err error) {
	err = footprint.WithModules(ctx, *target, func(s *connection.Connection, modules map[int][]string) {
		members, usesTree := s.Tree().Members(), map[int]bool{}
		note := func(pid int, files []string) (isOwn bool) {
			for _, file := range files {
				seen.files = append(seen.files, resolve(file))
				isOwn = isOwn || t.isOwnCode(resolve(file))
			}
			usesTree[pid] = usesTree[pid] || isOwn
			return isOwn
		}
		for _, member := range members {
			loaded := append(modules[proc.InnerPID(member.PID)], member.Program)
			delete(modules, proc.InnerPID(member.PID))
			seen.ownCodeRuns = note(member.PID, loaded) || seen.ownCodeRuns
			note(member.PID, member.Named)
		}
		for _, loaded := range modules { // of the processes that have ended
			seen.ownCodeRuns = note(hasEnded, loaded) || seen.ownCodeRuns
		}
		seen.ownProcessServes = servesAlone(ctx, s, members, usesTree)
	})
	return seen, err
}

// servesAlone kills the processes that neither use the tree nor lead to one that does, and asks for the tools again.
// A server outlives a helper, and a script that only relays does not outlive the program that it has started.
func servesAlone(ctx context.Context, s *connection.Connection, members []proc.Member, usesTree map[int]bool) bool {
	parents, spared := map[int]int{}, map[int]bool{}
	for _, member := range members {
		parents[member.PID] = member.Parent
	}
	for _, member := range members {
		for pid := member.PID; usesTree[member.PID] && pid != 0 && !spared[pid]; pid = parents[pid] {
			spared[pid] = true
		}
	}
	strangers := slices.DeleteFunc(slices.Collect(maps.Keys(parents)), func(pid int) bool { return spared[pid] })
	if len(spared) == 0 || len(strangers) == 0 {
		return len(spared) > 0
	}
	s.Tree().Kill(strangers)
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	_, err := s.ListTools(ctx)
	return err == nil
}
