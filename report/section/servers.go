package section

import "github.com/mcpfine/mcpfine/bench/record"

// Server is a target that represents all the launchers of its server.
type Server struct {
	*record.Target
	Label string
}

// Servers returns the targets that have some data, and merges the launchers of a server if their data is the same.
// digest returns a summary of a target's data, or "" if the target has none.
func (r *Run) Servers(digest func(*record.Target) string) (servers []Server) {
	digests := map[string]map[string]bool{}
	targets := r.Having(func(t *record.Target) bool { return digest(t) != "" })
	for _, t := range targets {
		own := r.Recorded(t).Server // the user may have given two servers the same label
		if digests[own] == nil {
			digests[own] = map[string]bool{}
		}
		digests[own][digest(t)] = true
	}
	folded := map[string]bool{}
	for _, t := range targets {
		if own := r.Recorded(t).Server; own == "" || len(digests[own]) > 1 {
			servers = append(servers, Server{t, t.Name})
		} else if !folded[own] {
			servers = append(servers, Server{t, t.Server})
			folded[own] = true
		}
	}
	return servers
}

// ManyServers is the number of servers above which per-server lists are too long for the terminal.
const ManyServers = 3
