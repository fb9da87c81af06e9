package section

import "github.com/mcpfine/mcpfine/bench/record"

// Server is a target standing for all the launchers of its server.
type Server struct {
	*record.Target
	Label string
}

// Servers lists the targets that have a section, and folds the launchers of one server into one row
// when the section is the same for all. digest says what the section holds, or "" if it is absent.
func (r *Run) Servers(digest func(*record.Target) string) (servers []Server) {
	digests := map[string]map[string]bool{}
	targets := r.Having(func(t *record.Target) bool { return digest(t) != "" })
	for _, t := range targets {
		own := r.Recorded(t).Server // two servers may have been given one label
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

// ManyServers is how many servers make a list for each too long for the terminal.
const ManyServers = 3
