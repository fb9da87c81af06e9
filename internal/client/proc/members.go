package proc

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// Member is one running process of a tree.
type Member struct {
	PID, Parent int
	// Program is the path of its executable, and Named lists the arguments that are files.
	Program string
	Named   []string
}

// Members returns the processes that are currently in the tree.
func (p *Process) Members() (members []Member) {
	for _, e := range p.members() {
		running := &process.Process{Pid: int32(e.pid)}
		member := Member{PID: e.pid, Parent: e.parent}
		member.Program, _ = running.Exe()
		dir, _ := running.Cwd()
		args, _ := running.CmdlineSlice()
		member.Named = FilesNamed(dir, args)
		members = append(members, member)
	}
	return members
}

// FilesNamed returns the paths of the arguments that are regular files. Relative paths are resolved against dir.
func FilesNamed(dir string, args []string) (files []string) {
	for _, arg := range args {
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(dir, arg)
		}
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
			files = append(files, arg)
		}
	}
	return files
}

// Kill kills the processes with the given pids, if they are in the tree.
func (p *Process) Kill(pids []int) {
	for _, member := range p.members() {
		if slices.Contains(pids, member.pid) {
			kill(member)
		}
	}
}

// ListeningPorts returns the TCP ports on which the processes in the tree are listening, in ascending order.
func (p *Process) ListeningPorts() (ports []int) {
	for _, e := range p.members() {
		sockets, _ := net.ConnectionsPid("tcp", int32(e.pid))
		for _, socket := range sockets {
			if socket.Status == "LISTEN" {
				ports = append(ports, int(socket.Laddr.Port))
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
