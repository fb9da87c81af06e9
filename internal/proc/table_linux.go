package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// The parent-death signal covers the one ending that mcpfine cannot handle, its own SIGKILL.
func sysProcAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// Positions in /proc/PID/stat, counted from the field after the name.
const (
	statState     = 0
	statParent    = 1
	statGroup     = 2
	statChildUser = 13
	statChildSys  = 14
	statThreads   = 17
	statBorn      = 19
)

type procStat []string

func (s procStat) number(field int) int64 {
	value, _ := strconv.ParseInt(s[field], 10, 64)
	return value
}

func readProc(pid int, name string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name) // empty once the process is gone
	return data
}

func readStat(pid int) (name string, fields procStat) {
	line := readProc(pid, "stat")
	open, closing := bytes.IndexByte(line, '('), bytes.LastIndexByte(line, ')')
	if fields = strings.Fields(string(line[closing+1:])); open < 0 || len(fields) <= statBorn {
		return "", nil
	}
	return string(line[open+1 : closing]), fields
}

var ownBirth = sync.OnceValue(func() int64 {
	if _, fields := readStat(os.Getpid()); fields != nil {
		return fields.number(statBorn)
	}
	return 0
})

// youngerProcesses lists the living processes that are not older than this one.
func youngerProcesses() (table []entry) {
	files, _ := os.ReadDir("/proc")
	for _, file := range files {
		pid, err := strconv.Atoi(file.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		name, fields := readStat(pid)
		if fields == nil || fields.number(statBorn) < ownBirth() || fields[statState] == "Z" && fields.number(statThreads) <= 1 {
			continue
		}
		table = append(table, entry{
			pid: pid, name: name, born: fields.number(statBorn),
			parent: int(fields.number(statParent)), group: int(fields.number(statGroup)),
		})
	}
	return table
}

func environment(pid int) []string { return strings.Split(string(readProc(pid, "environ")), "\x00") }
