package proc

import (
	"os"
	"syscall"
)

// withoutNetwork gives the child a network namespace that has no interface up. The user namespace lets anyone make one,
// and keeps even root from leaving it. The child keeps its user and group.
func withoutNetwork(attr *syscall.SysProcAttr) error {
	attr.Cloneflags |= syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	return nil
}
