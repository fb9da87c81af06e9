package proc

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Only a process inside a network namespace can listen there. So this program starts itself in the new one, hands a
// listening socket back, and then becomes the program that was asked for.
const (
	enclosedPort = "MCPFINE_ENCLOSED_PORT"
	toParent     = 3 // the descriptor after stderr
)

func init() {
	if port, isEnclosed := os.LookupEnv(enclosedPort); isEnclosed {
		fmt.Fprintln(os.Stderr, becomeEnclosed(port))
		os.Exit(1)
	}
}

// StartEnclosed starts a program in a network of its own. All that it can reach is the listener, at that port of 127.0.0.1.
func StartEnclosed(command Command, port int) (*Process, net.Listener, error) {
	program, err := LookPath(command)
	if err != nil {
		return nil, nil, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	defer unix.Close(pair[0])
	childEnd := os.NewFile(uintptr(pair[1]), "socket")
	command.Argv = append([]string{"/proc/self/exe", program}, command.Argv[1:]...)
	command.Env, command.NoNetwork = append(slices.Clip(command.Env), fmt.Sprint(enclosedPort, "=", port)), true
	command.adjust = func(attr *os.ProcAttr) {
		attr.Files, attr.Sys.AmbientCaps = append(attr.Files, childEnd), []uintptr{unix.CAP_NET_ADMIN}
	}
	p, err := Prepare(command)
	if err == nil {
		err = p.Start()
	}
	_ = childEnd.Close()
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrNoEnclosure, err)
	}
	listener, err := receiveListener(pair[0])
	if err != nil {
		p.Stop(Grace{})
		_ = p.Stdout.Close()
		return nil, nil, fmt.Errorf("%w: %s", ErrNoEnclosure, cmp.Or(strings.TrimSpace(p.Stderr()), err.Error()))
	}
	return p, listener, nil
}

func receiveListener(socket int) (net.Listener, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:length])
	if err != nil || len(messages) == 0 {
		return nil, cmp.Or(err, errors.New("no socket came back"))
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptors[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}

// becomeEnclosed returns only if it fails.
func becomeEnclosed(port string) error {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("its loopback cannot be brought up: %w", err)
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	err = errors.Join(
		unix.Sendmsg(toParent, []byte{0}, unix.UnixRights(int(file.Fd())), nil, 0),
		unix.Close(toParent),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0), // an init runs on the thread that will exec
		os.Unsetenv(enclosedPort))
	if err != nil {
		return err
	}
	return unix.Exec(os.Args[1], os.Args[1:], os.Environ())
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
