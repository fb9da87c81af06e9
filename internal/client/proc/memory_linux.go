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

// residentIn returns the resident memory of a set of processes, counting each page that they share only once.
//
// PSS is not enough, because it also divides a page among processes outside the tree: a server would seem to shrink whenever another
// Node process ran on the machine. PSS does work for anonymous pages, which are only shared by a fork. File-backed pages are
// deduplicated by file and offset.
func residentIn(pids []int) (total int64, counted string) {
	var sum, anonymous int64
	hasAnonymousPSS := true
	for _, pid := range pids {
		rollup := readProc(pid, "smaps_rollup") // the counters in statm lag
		resident, _ := sizeIn(rollup, "Rss")
		share, found := sizeIn(rollup, "Pss_Anon")
		sum, anonymous = sum+resident, anonymous+share
		hasAnonymousPSS = hasAnonymousPSS && (found || resident == 0)
	}
	if len(pids) < 2 {
		return sum, record.CountedOnce
	}
	inFiles, err := residentInFiles(pids)
	if err != nil || !hasAnonymousPSS { // an old kernel, or a sandbox that emulates the kernel
		return sum, record.CountedSum
	}
	return anonymous + inFiles, record.CountedOnce
}

// sizeIn parses a line such as "Rss:  120 kB" and returns the size in bytes.
func sizeIn(text []byte, key string) (size int64, found bool) {
	_, rest, found := bytes.Cut(text, []byte("\n"+key+":"))
	kibibytes, _, _ := bytes.Cut(rest, []byte("kB"))
	size, _ = strconv.ParseInt(string(bytes.TrimSpace(kibibytes)), 10, 64)
	return size << 10, found
}

// mapping is an address range of one process that is backed by a file.
type mapping struct {
	pid                int
	start, end, offset uint64
	// resident excludes copy-on-write pages that the process has modified, which are anonymous.
	resident int64
}

// fileMappings adds a process's mappings to byFile, which is keyed by device and inode.
func fileMappings(pid int, byFile map[string][]mapping) {
	var m mapping
	var file string
	for line := range strings.Lines(string(readProc(pid, "smaps"))) {
		key, value, _ := strings.Cut(line, " ")
		switch {
		case key == "Rss:":
			m.resident, _ = sizeIn([]byte("\n"+line), "Rss")
		case key == "Anonymous:": // always comes after Rss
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
			if inode == "0" { // a few kernel pages that belong to no file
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
		if mappings[0].pid == mappings[len(mappings)-1].pid { // only one process maps the file
			for _, m := range mappings {
				total += m.resident
			}
			continue
		}
		pages := map[uint64]bool{}
		for _, m := range mappings {
			if err := m.addPages(pages); err != nil && !hasExited(m.pid) {
				return 0, err
			}
		}
		total += int64(uint64(len(pages)) * pageSize)
	}
	return total, nil
}

func hasExited(pid int) bool { return len(readProc(pid, "smaps_rollup")) == 0 }

// addPages adds the file's resident pages to the set, by page number within the file. These pagemap bits need no privileges.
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
