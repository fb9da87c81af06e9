//go:build unix && !linux

package sandbox

import (
	"fmt"
	"syscall"

	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

const networkOnlyProfile = `(version 1)
(allow default)
(deny network-outbound (remote ip "*:*"))
(deny network-inbound (local ip "*:*"))
`

// fullProfile allows what a runtime needs to start, and no service that could act for the program outside the sandbox.
const fullProfile = `(version 1)
(deny default)
(allow file-read* process-exec process-fork sysctl-read user-preference-read ipc-posix-sem pseudo-tty)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow file-write-data (literal "/dev/null") (regex #"^/dev/fd/[0-9]+$"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.logger"))
`

// supervisorCommand starts the supervisor under Seatbelt. Folders are passed as parameters, so that they need no quoting.
func supervisorCommand(request supervisor.Request) ([]string, *syscall.SysProcAttr, error) {
	argv, profile := []string{"/usr/bin/sandbox-exec"}, fullProfile
	if request.NetworkOnly {
		profile = networkOnlyProfile
	}
	for i, folder := range request.Writable {
		argv = append(argv, "-D", fmt.Sprintf("WRITABLE_%d=%s", i, folder))
		profile += fmt.Sprintf("(allow file-write* (subpath (param \"WRITABLE_%d\")))\n", i)
		profile += fmt.Sprintf("(allow network-bind network-inbound (local unix-socket (subpath (param \"WRITABLE_%d\"))))\n", i)
	}
	if !request.NetworkOnly {
		profile += "(allow system-socket (socket-domain AF_UNIX))\n"
	}
	self, err := ownExecutable()
	return append(argv, "-p", profile, self), &syscall.SysProcAttr{}, err
}
