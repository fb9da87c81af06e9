// Package wrapper lists the well-known programs that stand between mcpfine and a server.
package wrapper

import (
	"path/filepath"
	"strings"
)

// Kind says how a program stands in front of a server. It is zero for any program that is not in the table.
type Kind int

// The kinds of wrapper.
const (
	// Launcher starts the server as its child and waits for it, as a shell or a package manager does.
	Launcher Kind = iota + 1
	// Relay passes stdin and stdout to a server in a container or on another machine.
	Relay
	// Proxy holds a port for a server that runs elsewhere.
	Proxy
	// Filter sits beside the server in a pipeline, as tee does.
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

// KindOf looks up a program's path or a process's name. It ignores what follows the name after a dot or a space, as in
// npm.cmd, or in the title "npm exec server" that npm gives itself.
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
