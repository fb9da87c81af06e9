//go:build unix

package launch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// mockEngine implements the docker commands that mcpfine uses, as Docker's reference describes them. Each container is a
// file that contains its label and exists until the container is removed. A container that has run also has an anonymous volume.
const mockEngine = `#!/bin/sh
cd "$(dirname "$0")/containers"
[ "$1" = --context ] && shift 2
case "$*" in
"run --label "*) echo "$3" >c$$; touch volume-of-c$$; exec $SERVER ;;
"create --label "*) echo "$3" >c$$; echo c$$ ;;
"ps --all --quiet --filter label="*) grep -lxF -- "${5#label=}" * || true ;;
"stats --no-stream --format {{.MemUsage}} c"*) echo "$MEMORY" ;;
"container inspect --format {{.Image}} c"*) echo sha256:abc ;;
"image inspect --format {{.Size}} sha256:abc") echo 183500800 ;;
"info --format {{.ServerVersion}} {{.DriverStatus}}") echo "$STORE" ;;
"rm --force --volumes c"*) [ -z "$STUCK" ] && rm -f "$4" "volume-of-$4" ;;
"rm --force c"*) [ -z "$STUCK" ] && rm "$3" ;;
*) echo "unknown command: $*" >&2; exit 1 ;;
esac
`

// withEngine puts mockEngine on PATH, with one unrelated container. It returns a function that counts containers and volumes.
func withEngine(t *testing.T, memory string) (containers func() int) {
	t.Helper()
	dir := t.TempDir()
	testenv.Check(t, os.Chmod(testenv.Write(t, dir, "docker", mockEngine), 0o755))
	testenv.Write(t, dir, "containers/strangers", "team=other\n")
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("SERVER", e2e.Server(t))
	t.Setenv("MEMORY", memory)
	return func() int {
		files, _ := os.ReadDir(filepath.Join(dir, "containers"))
		return len(files)
	}
}

func TestContainerFiguresComeFromTheEngine(t *testing.T) {
	for memory, want := range map[string]int64{"61.5MiB / 7.667GiB": 61.5 * (1 << 20), "64.49MB / 8.232GB": 64_490_000} {
		containers := withEngine(t, memory)
		target := e2e.Measured(t, 0, "bench", "--runs", "2", "docker --context far run -i image").Targets[0]
		if target.Memory.MedianBytes != want || target.CPU != nil || e2e.Warned(target) != "in-container" || containers() != 1 {
			t.Errorf("%s: %+v, %+v, %d containers", memory, target, target.Memory, containers())
		}
	}
	containers := withEngine(t, "")
	e2e.Run(t, 0, "footprint", "docker run -i --rm image").Shows("image 184 MB", "is a container image")
	load := e2e.Measured(t, 0, "load", "--duration", "50ms", "docker run -i image").Targets[0].Load
	if load.ServerCPUMS != nil || load.MemoryGrowthBytes != nil || containers() != 1 {
		t.Errorf("%d containers, %+v", containers(), load)
	}
}

func TestFiguresThatTheEngineDoesNotReportAreNotMeasured(t *testing.T) {
	for _, memory := range []string{"0B / 0B", "-- / --"} {
		withEngine(t, memory)
		if target := e2e.Measured(t, 0, "bench", "--runs", "1", "docker run -i image").Targets[0]; target.Memory != nil ||
			target.CPU != nil || e2e.Warned(target) != "memory-unknown" {
			t.Errorf("%s: %+v", memory, target)
		}
	}
	t.Setenv("STUCK", "1")
	e2e.Run(t, 0, "tokens", "docker run -i image").Shows("mcpfine.launch=", "may still be running")
}

func TestImagesInDifferentStoresAreNotCompared(t *testing.T) {
	withEngine(t, "")
	const image = "docker run -i image"
	t.Setenv("STORE", "28.2.2 [[Backing Filesystem extfs]]")
	unpacked := e2e.SavedRun(t, "footprint", image)
	e2e.Run(t, 0, "compare", "--measure", "footprint", unpacked, image)
	t.Setenv("STORE", "29.0.1 [[driver-type io.containerd.snapshotter.v1]]")
	e2e.Run(t, 3, "compare", "--measure", "footprint", unpacked, image).Shows("could not compare install size", "graph driver",
		"containerd store")
}
