package provenance

import (
	"context"
	"time"

	"github.com/mcpfine/mcpfine/bench/footprint"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// observation is what one launch showed about the files that the server uses.
type observation struct {
	// files has the programs, the Node and Python modules, and the files named in the processes' arguments.
	files []string
	// ownCodeRuns is true if a program or module is in the checkout. A file in an argument does not count: it may be just a config.
	ownCodeRuns bool
	// ownProcessServes is true if a process that uses the checkout answers requests itself, instead of relaying them.
	ownProcessServes bool
}

// hasEnded is used as the PID of any process that has exited.
const hasEnded = -1

func (t tree) watch(ctx context.Context, target *launcher.Target) (seen observation, err error) {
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
		for _, loaded := range modules { // the remaining modules are those of processes that have exited
			seen.ownCodeRuns = note(hasEnded, loaded) || seen.ownCodeRuns
		}
		seen.ownProcessServes = servesAlone(ctx, s, members, usesTree)
	})
	return seen, err
}

// servesAlone kills the processes that neither use the checkout nor are ancestors of one that does, and lists the tools again.
// A real server keeps working without its helpers, but a relay stops working without the program that it started.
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
	var unrelated []int
	for pid := range parents {
		if !spared[pid] {
			unrelated = append(unrelated, pid)
		}
	}
	if len(spared) == 0 || len(unrelated) == 0 {
		return len(spared) > 0
	}
	s.Tree().Kill(unrelated)
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	_, err := s.ListTools(ctx)
	return err == nil
}
