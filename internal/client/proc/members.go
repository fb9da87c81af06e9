package proc

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

// Member is one living process of a tree.
type Member struct {
	PID, Parent int
	// Program is what it runs, and Named the files that its arguments name.
	Program string
	Named   []string
}

// Members describes the tree as it is now.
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

// FilesNamed picks the arguments that are files, as seen from a folder.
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

// Kill ends those members of the tree that have these ids.
func (p *Process) Kill(pids []int) {
	for _, member := range p.members() {
		if slices.Contains(pids, member.pid) {
			kill(member)
		}
	}
}
