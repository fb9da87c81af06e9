package proc

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Usage is what a whole tree holds now, and has used so far.
type Usage struct {
	// Resident is the sum of the resident sets, and Launcher the part in launchers and shells that wait for a child.
	Resident, Launcher int64
	CPU                time.Duration
}

var (
	launcherName  = regexp.MustCompile(`^(npm|npx|pnpm|yarn|bunx|uv|uvx|pipx|poetry|go|cargo|sh|bash|dash|zsh|cmd|env)($|[ .])`)
	containerName = regexp.MustCompile(`^(docker|docker-compose|podman|podman-remote|nerdctl|finch|kubectl|ssh|wsl)(\.exe)?$`)
)

// relays reports whether a program only passes on to a container or another machine.
func relays(program string) bool { return containerName.MatchString(filepath.Base(program)) }

// ErrElsewhere reports a tree that only relays to the server.
var ErrElsewhere = errors.New("the server runs in a container or on another machine, outside the process tree")

// Usage reads the tree from outside. A child's rusage would not do: on Linux it includes the memory
// that its parent held at the fork.
func (p *Process) Usage() (usage Usage, err error) {
	if p.Container != nil { // the client may be a script, and have another name
		return Usage{}, ErrElsewhere
	}
	members := p.members()
	for _, member := range members {
		if relays(member.name) {
			return Usage{}, ErrElsewhere
		}
		resident, cpu := usageOf(member.pid)
		usage.Resident += resident
		usage.CPU += cpu
		if launcherName.MatchString(member.name) && hasChild(members, member.pid) {
			usage.Launcher += resident
		}
	}
	if usage.Resident == 0 {
		err = errors.New("the server had gone, or could not be read")
	}
	return usage, err
}

func hasChild(members []entry, pid int) bool {
	return slices.ContainsFunc(members, func(e entry) bool { return e.parent == pid })
}
