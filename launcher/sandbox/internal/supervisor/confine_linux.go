package supervisor

import (
	"errors"
	"fmt"
	"math"

	"golang.org/x/sys/unix"
)

// confine builds the sandbox around the calling thread. If the request has Intercepts, it returns a control message with
// the seccomp notifier. With the Namespaces method, mcpfine has already started this process in new namespaces.
func confine(request Request) (attached []byte, err error) {
	if request.Method == Namespaces {
		if err := setUpLoopback(request.Intercepts); err != nil {
			return nil, fmt.Errorf("cannot set up a private network: %w", err)
		}
	}
	if request.Method == Namespaces && !request.NetworkOnly {
		if err := replaceRoot(request); err != nil {
			return nil, fmt.Errorf("cannot set up a private file system: %w", err)
		}
	}
	err = errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), // so that the program cannot use the supervisor's entries in /proc
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		dropCapabilities())
	if err == nil && !request.NetworkOnly { // mcpfine's own parent may have left files or sockets open
		err = unix.CloseRange(controlSocket, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	}
	if err == nil && request.Method == Landlock {
		err = restrictWithLandlock(request.Writable)
	}
	if err != nil {
		return nil, err
	}
	return filterSystemCalls(request)
}

// dropCapabilities leaves root only the capabilities that it needs to use other users' files. Any other user keeps none.
func dropCapabilities() error {
	const forFiles = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & forFiles
	sets = [2]unix.CapUserData{{Permitted: kept, Effective: kept}}
	return unix.Capset(&header, &sets[0])
}
