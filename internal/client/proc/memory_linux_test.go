package proc

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// forking is a server that allocates 40 MB, maps a 30 MB file, and forks workers that share both.
const forking = `
import mmap, os, sys
held = b"x" * 40_000_000
with open(sys.argv[1], "rb") as file: mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
for _ in range(int(sys.argv[2])):
    if os.fork() == 0: break
sum(mapped[::4096])
os.write(1, b".")
sys.stdin.read()
`

func TestSharedPagesCountOnceRegardlessOfOtherProcesses(t *testing.T) {
	testenv.Need(t, "python3")
	file := testenv.Write(t, t.TempDir(), "mapped", strings.Repeat("x", 30_000_000))
	start := func(workers int) *Process {
		p, err := Prepare(Command{Argv: []string{"python3", "-c", forking, file, strconv.Itoa(workers)}})
		testenv.Check(t, err)
		testenv.Check(t, p.Start())
		t.Cleanup(func() { p.Stop(DefaultGrace) })
		_, err = io.ReadFull(p.Stdout, make([]byte, 1+workers))
		testenv.Check(t, err)
		return p
	}
	single, forked := start(0), start(2) // each is outside the other's tree
	alone, aloneErr := single.Usage()
	together, togetherErr := forked.Usage()
	testenv.Check(t, errors.Join(aloneErr, togetherErr))
	if rss, _ := sizeIn(readProc(single.root.Pid, "smaps_rollup"), "Rss"); alone.Resident != rss || rss < 70e6 {
		t.Errorf("one process has %d bytes resident, and reads as %d", rss, alone.Resident)
	}
	if added := together.Resident - alone.Resident; added < -1e6 || added > 10e6 || together.Processes != 3 || together.Counted != "once" {
		t.Errorf("%+v against %+v", together, alone)
	}
}
