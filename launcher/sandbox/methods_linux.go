package sandbox

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// methods returns the sandboxing methods to try, strongest first.
func methods(networkOnly bool) []string {
	if networkOnly {
		return []string{supervisor.Namespaces, supervisor.Seccomp}
	}
	return []string{supervisor.Namespaces, supervisor.Landlock}
}

// ownExecutable returns a path to mcpfine's executable that works even if the file has been replaced or deleted.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

func supervisorCommand(request supervisor.Request) ([]string, *syscall.SysProcAttr, error) {
	self, err := ownExecutable()
	if request.Method != supervisor.Namespaces {
		return []string{self}, &syscall.SysProcAttr{}, err
	}
	system := &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET,
		UidMappings: sameIDs("uid_map", os.Geteuid()),
		GidMappings: sameIDs("gid_map", os.Getegid()),
		// The supervisor needs these to build the sandbox, and drops them before it starts the program.
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN, unix.CAP_SYS_RESOURCE, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER},
	}
	if !request.NetworkOnly {
		system.Cloneflags |= unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	}
	return []string{self}, system, err
}

// sameIDs maps the user's own id to itself. For root it maps every id, because root can read other users' files only if they are mapped.
func sameIDs(file string, own int) (mappings []syscall.SysProcIDMap) {
	if !canMapAllIDs() {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	ranges, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(ranges)) {
		var first, outside, size int
		_, _ = fmt.Sscan(line, &first, &outside, &size)
		mappings = append(mappings, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
	}
	return mappings
}

func canMapAllIDs() bool {
	const needed = 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID
	var sets [2]unix.CapUserData
	return unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]) == nil && sets[0].Effective&needed == needed
}

// howToEnable returns advice on how to allow user namespaces on this machine.
func howToEnable() string {
	for _, s := range []struct{ name, restricted, allowed string }{
		{"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
		{"kernel.unprivileged_userns_clone", "0", "1"},
		{"user.max_user_namespaces", "0", "10000"},
	} {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(s.name, ".", "/"))
		if strings.TrimSpace(string(value)) == s.restricted {
			return fmt.Sprintf("To allow user namespaces, run: sudo sysctl -w %s=%s", s.name, s.allowed)
		}
	}
	return "In a container, allow user namespaces with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
		"--security-opt systempaths=unconfined"
}
