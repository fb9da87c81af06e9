//go:build amd64 || arm64

package supervisor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// rule makes a system call return an error number without running, if all the conditions are true.
type rule struct {
	call       uint32
	errno      unix.Errno
	conditions []condition
}

// fakeSuccess is the error number that makes a call report success without doing anything.
const fakeSuccess unix.Errno = 0

// condition compares some bits of an argument with a value.
type condition struct {
	argument, mask uint32
	test           bpf.JumpTest
	value          uint32
}

func is(argument, value uint32) condition {
	return condition{argument, math.MaxUint32, bpf.JumpEqual, value}
}

func isNot(argument, value uint32) condition {
	return condition{argument, math.MaxUint32, bpf.JumpNotEqual, value}
}

func when(call uint32, errno unix.Errno, conditions ...condition) rule {
	return rule{call, errno, conditions}
}

func always(errno unix.Errno, calls ...uint32) (rules []rule) {
	for _, call := range calls {
		rules = append(rules, when(call, errno))
	}
	return rules
}

// rulesFor returns the rules that block what namespaces or Landlock do not cover.
func rulesFor(request Request) []rule {
	// io_uring can open sockets without a system call. Programs that use it fall back to ordinary calls.
	rules := always(unix.ENOSYS, unix.SYS_IO_URING_SETUP)
	if request.Method == Namespaces { // vsock, which connects a VM to its host, is not isolated by namespaces
		rules = append(rules, when(unix.SYS_SOCKET, unix.EAFNOSUPPORT, is(0, unix.AF_VSOCK)))
	} else {
		rules = append(rules, when(unix.SYS_SOCKET, unix.EACCES, isNot(0, unix.AF_UNIX), isNot(0, unix.AF_NETLINK)))
	}
	if !request.NetworkOnly {
		rules = append(rules, always(unix.ENOSYS, unix.SYS_ADD_KEY, unix.SYS_KEYCTL, unix.SYS_REQUEST_KEY)...)
	}
	if request.Method == Landlock {
		rules = append(rules, landlockGapRules()...)
	}
	return rules
}

// landlockGapRules returns the rules for operations that Landlock cannot restrict.
func landlockGapRules() []rule {
	const socketType, ioctlGroup, terminalGroup, socketGroup = 0xf, 0xff00, 0x5400, 0x8900
	isNotStream := []condition{
		is(0, unix.AF_UNIX), {1, socketType, bpf.JumpNotEqual, unix.SOCK_STREAM}, {1, socketType, bpf.JumpNotEqual, unix.SOCK_SEQPACKET},
	}
	return slices.Concat(
		// Landlock does not cover file metadata, and a seccomp filter cannot see which file a call refers to.
		always(fakeSuccess, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT),
		always(fakeSuccess, olderMetadataCalls...),
		always(unix.ENOTSUP, unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR),
		// Keep every process in the supervisor's group, so that one signal kills them all.
		always(fakeSuccess, unix.SYS_SETSID, unix.SYS_SETPGID),
		// These can change other processes, or objects that belong to them.
		always(unix.EPERM, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP,
			unix.SYS_SEMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK),
		always(fakeSuccess, unix.SYS_SETPRIORITY, unix.SYS_IOPRIO_SET, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER,
			unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR),
		[]rule{
			when(unix.SYS_PRLIMIT64, unix.EPERM, isNot(0, 0)),
			// A program may listen on a Unix socket, as tsx does. It may not connect, or send datagrams, which need no connection.
			when(unix.SYS_CONNECT, unix.EACCES),
			when(unix.SYS_SOCKET, unix.EACCES, isNotStream...),
			when(unix.SYS_SOCKETPAIR, unix.EACCES, isNotStream...),
			// Some file system ioctls can modify a file that is open only for reading.
			when(unix.SYS_IOCTL, unix.ENOTTY,
				condition{1, ioctlGroup, bpf.JumpNotEqual, terminalGroup}, condition{1, ioctlGroup, bpf.JumpNotEqual, socketGroup}),
		})
}

// Offsets in struct seccomp_data. Both architectures are little-endian, so the low half of an argument comes first.
const callOffset, architectureOffset, argumentsOffset = 0, 4, 16

// newestCall is the last system call that the rules take into account. Later ones are reported as not implemented.
const newestCall = unix.SYS_MSEAL

func returning(errno unix.Errno) bpf.Instruction {
	return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

func (r rule) instructions() []bpf.Instruction {
	const perCondition = 3
	untilNextRule := uint8(perCondition*len(r.conditions) + 1)
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: callOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: r.call, SkipFalse: untilNextRule},
	}
	for _, c := range r.conditions {
		untilNextRule -= perCondition
		program = append(program,
			bpf.LoadAbsolute{Off: argumentsOffset + 8*c.argument, Size: 4},
			bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.mask},
			bpf.JumpIf{Cond: c.test, Val: c.value, SkipFalse: untilNextRule})
	}
	return append(program, returning(r.errno))
}

func filterFor(request Request) []bpf.Instruction {
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: architectureOffset, Size: 4}, // 32-bit calls are numbered differently
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: architecture, SkipFalse: 2},
		bpf.LoadAbsolute{Off: callOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: newestCall, SkipFalse: 1},
		returning(unix.ENOSYS),
	}
	for _, r := range rulesFor(request) {
		program = append(program, r.instructions()...)
	}
	if request.Intercepts {
		program = append(program,
			bpf.LoadAbsolute{Off: callOffset, Size: 4},
			bpf.JumpIf{Cond: bpf.JumpEqual, Val: unix.SYS_CONNECT, SkipTrue: 1},
			bpf.JumpIf{Cond: bpf.JumpEqual, Val: unix.SYS_BIND, SkipFalse: 1},
			bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF})
	}
	return append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW})
}

// filterSystemCalls installs the filter. If the request has Intercepts, it returns a control message with the filter's notifier.
func filterSystemCalls(request Request) (attached []byte, err error) {
	assembled, err := bpf.Assemble(filterFor(request))
	if err != nil {
		return nil, err
	}
	filter := unix.SockFprog{Len: uint16(len(assembled)), Filter: (*unix.SockFilter)(unsafe.Pointer(&assembled[0]))}
	// Without this flag, older kernels enable a speculation mitigation that would slow down the measured program.
	var flags uintptr = unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	if request.Intercepts {
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
	}
	notifier, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	switch {
	case errno == unix.EBUSY:
		return nil, errors.New("cannot intercept connections, because another program already intercepts system calls here; " +
			"in WSL 2, set networkingMode to nat")
	case errno != 0:
		return nil, fmt.Errorf("cannot filter system calls: %w", errno)
	case request.Intercepts:
		return unix.UnixRights(int(notifier)), nil
	}
	return nil, nil
}
