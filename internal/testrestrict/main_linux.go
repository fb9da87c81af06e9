// Testrestrict runs a command with user namespaces, and optionally Landlock, blocked by seccomp, as in a container.
//
// Usage: testrestrict namespaces|everything COMMAND...
package main

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

func main() {
	runtime.LockOSThread()
	const call, firstArgument = 0, 16
	refuse := func(errno unix.Errno) bpf.Instruction {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	program := []bpf.Instruction{bpf.LoadAbsolute{Off: call, Size: 4}}
	if os.Args[1] == "everything" {
		program = append(program, bpf.JumpIf{Val: unix.SYS_LANDLOCK_CREATE_RULESET, SkipFalse: 1}, refuse(unix.ENOSYS))
	}
	assembled, err := bpf.Assemble(append(program,
		bpf.JumpIf{Val: unix.SYS_CLONE3, SkipFalse: 1}, refuse(unix.ENOSYS),
		bpf.JumpIf{Val: unix.SYS_CLONE, SkipFalse: 3},
		bpf.LoadAbsolute{Off: firstArgument, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpBitsSet, Val: unix.CLONE_NEWUSER, SkipFalse: 1}, refuse(unix.EPERM),
		bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}))
	check(err)
	filter := unix.SockFprog{Len: uint16(len(assembled)), Filter: (*unix.SockFilter)(unsafe.Pointer(&assembled[0]))}
	check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	check(unix.Prctl(unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter)), 0, 0))
	check(unix.Exec(os.Args[2], os.Args[2:], os.Environ()))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
