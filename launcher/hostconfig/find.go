package hostconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// Location is a config file that exists.
type Location struct{ Host, Path string }

// Find lists the host config files in the current directory and in the user's home and config folders. It starts no server.
func Find() (found []Location) {
	here, _ := os.Getwd()
	for _, host := range hosts.All {
		for _, config := range host.Configs {
			location := Location{host.Name, absolute(config, here)}
			if paths.Exists(location.Path) && !slices.Contains(found, location) {
				found = append(found, location)
			}
		}
	}
	return found
}

// absolute turns one of a host's Configs into a path on this machine.
func absolute(config, project string) string {
	root, rest, _ := strings.Cut(config, "/")
	switch root {
	case "~":
		root, _ = os.UserHomeDir()
	case "$CONFIG":
		root, _ = os.UserConfigDir()
	default:
		root = project
	}
	return filepath.Join(root, rest)
}
