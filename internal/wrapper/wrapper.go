// Package wrapper lists well-known programs that can run between mcpfine and a server.
package wrapper

import (
	"path/filepath"
	"strings"
)

// Kind is the role of a wrapper. It is zero for any program that is not in the table.
type Kind int

// The kinds of wrapper.
const (
	// Launcher starts the server as its child and waits for it, as a shell or a package manager does.
	Launcher Kind = iota + 1
	// Relay passes stdin and stdout to a server in a container or on another machine.
	Relay
	// Proxy listens on a port for a server that runs elsewhere.
	Proxy
	// Filter runs next to the server in a shell pipeline, as tee does.
	Filter
)

var table = map[Kind][]string{
	Launcher: {
		"sh", "bash", "dash", "zsh", "cmd", "pwsh", "powershell", "env", "sudo", "unshare", "nice", "timeout", "make", "mcpfine",
		"npm", "npx", "pnpm", "yarn", "bunx", "uv", "uvx", "pipx", "poetry", "pdm", "hatch", "go", "cargo",
	},
	Filter: {"tee", "cat", "grep", "sed", "awk", "tr", "jq", "pv", "ts"},
	Relay:  {"docker", "docker-compose", "podman", "podman-remote", "nerdctl", "finch", "kubectl", "ssh", "wsl"},
	Proxy: {
		"docker-proxy", "com.docker", "vpnkit", "gvproxy", "rootlessport", "pasta", "slirp4netns", "OrbStack", "wslrelay",
		"socat", "nginx", "caddy", "haproxy", "envoy", "traefik", "httpd", "apache2",
	},
}

// KindOf returns the kind of a program, given its path or process name. It ignores anything after a dot or a space, as in
// npm.cmd, or in the process title "npm exec server" that npm sets.
func KindOf(program string) Kind {
	title, _, _ := strings.Cut(program, " ")
	for kind, names := range table {
		for _, name := range names {
			if title == name || strings.HasPrefix(filepath.Base(program)+".", name+".") {
				return kind
			}
		}
	}
	return 0
}
