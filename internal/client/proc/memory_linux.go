package proc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// residentIn counts the memory of some processes, and a page that several of them share once.
//
// Proportional set sizes alone would not do: they also divide a page among the processes outside the tree, so that a server
// would shrink whenever another Node ran on the machine. That is no matter for anonymous pages, which only a fork shares.
// A page of a file is known by the file and its place there.
func residentIn(pids []int) (total int64, counted string) {
	var sum, anonymous int64
	dividesAnonymous := true
	for _, pid := range pids {
		rollup := readProc(pid, "smaps_rollup") // the counters in statm lag
		resident, _ := sizeIn(rollup, "Rss")
		share, found := sizeIn(rollup, "Pss_Anon")
		sum, anonymous = sum+resident, anonymous+share
		dividesAnonymous = dividesAnonymous && (found || resident == 0)
	}
	if len(pids) < 2 {
		return sum, record.CountedOnce
	}
	inFiles, err := residentInFiles(pids)
	if err != nil || !dividesAnonymous { // as under an old kernel, or a sandbox's stand-in for one
		return sum, record.CountedSum
	}
	return anonymous + inFiles, record.CountedOnce
}

// sizeIn finds a line such as "Rss:  120 kB".
func sizeIn(text []byte, key string) (size int64, found bool) {
	_, rest, found := bytes.Cut(text, []byte("\n"+key+":"))
	kibibytes, _, _ := bytes.Cut(rest, []byte("kB"))
	size, _ = strconv.ParseInt(string(bytes.TrimSpace(kibibytes)), 10, 64)
	return size << 10, found
}

// mapping is a range of one process's addresses that shows a file.
type mapping struct {
	pid                int
	start, end, offset uint64
	// resident leaves out the pages that the process has copied to write on, which are anonymous.
	resident int64
}

// fileMappings adds a process's mappings to those of their files, which go by device and inode.
func fileMappings(pid int, byFile map[string][]mapping) {
	var m mapping
	var file string
	for line := range strings.Lines(string(readProc(pid, "smaps"))) {
		key, value, _ := strings.Cut(line, " ")
		switch {
		case key == "Rss:":
			m.resident, _ = sizeIn([]byte("\n"+line), "Rss")
		case key == "Anonymous:": // which follows Rss
			copied, _ := sizeIn([]byte("\n"+line), "Anonymous")
			m.resident -= copied
			if m.resident > 0 {
				byFile[file] = append(byFile[file], m)
			}
		case !strings.HasSuffix(key, ":"):
			var permissions, device, inode string
			m = mapping{pid: pid}
			_, _ = fmt.Sscanf(key, "%x-%x", &m.start, &m.end)
			_, _ = fmt.Sscanf(value, "%s %x %s %s", &permissions, &m.offset, &device, &inode)
			file = device + " " + inode
			if inode == "0" { // the kernel's own few pages, which are no file's
				file = fmt.Sprint(pid, key)
			}
		}
	}
}

var pageSize = uint64(os.Getpagesize())

func residentInFiles(pids []int) (total int64, err error) {
	byFile := map[string][]mapping{}
	for _, pid := range pids {
		fileMappings(pid, byFile)
	}
	for _, mappings := range byFile {
		if mappings[0].pid == mappings[len(mappings)-1].pid { // nobody shares it
			for _, m := range mappings {
				total += m.resident
			}
			continue
		}
		pages := map[uint64]bool{}
		for _, m := range mappings {
			if err := m.addPages(pages); err != nil && !hasGone(m.pid) {
				return 0, err
			}
		}
		total += int64(uint64(len(pages)) * pageSize)
	}
	return total, nil
}

func hasGone(pid int) bool { return len(readProc(pid, "smaps_rollup")) == 0 }

// addPages notes which pages of the file are resident, by their numbers in it. Anyone may read these bits of pagemap.
func (m mapping) addPages(pages map[uint64]bool) error {
	const entryBytes, entriesAtOnce = 8, 1 << 13
	const residentInAFile = 1<<63 | 1<<61
	pagemap, err := os.Open("/proc/" + strconv.Itoa(m.pid) + "/pagemap")
	if err != nil {
		return err
	}
	defer pagemap.Close()
	first, count := m.start/pageSize, (m.end-m.start)/pageSize
	buffer := make([]byte, min(count, entriesAtOnce)*entryBytes)
	for done, left := uint64(0), m.resident; done < count && left > 0; done += entriesAtOnce {
		entries := buffer[:min(count-done, entriesAtOnce)*entryBytes]
		if _, err := pagemap.ReadAt(entries, int64((first+done)*entryBytes)); err != nil {
			return err
		}
		for i := range uint64(len(entries) / entryBytes) {
			if binary.NativeEndian.Uint64(entries[i*entryBytes:])&residentInAFile == residentInAFile {
				pages[m.offset/pageSize+done+i] = true
				left -= int64(pageSize)
			}
		}
	}
	return nil
}
