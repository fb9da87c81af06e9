package figures

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAFullDiskIsNotBlamedOnTheArchive(t *testing.T) {
	bundle(t, "", `"args": ["${__dirname}/s.cjs"]`, "")
	if exec.CommandContext(t.Context(), "unshare", "-rm", "true").Run() != nil {
		t.Skip("a full disk is simulated in a mount namespace, which this machine does not allow")
	}
	output := e2e.Shell(t, `mkdir m; unshare -rm sh -c 'mount -t tmpfs -o size=4k x m && head -c 4096 /dev/zero > m/fill &&
		MCPFINE_CACHE=m/c `+strconv.Quote(testenv.Binary(t, "cmd/mcpfine"))+` tokens ./b.mcpb' 2>&1 || true`)
	if strings.Contains(output, "corrupt") || !strings.Contains(output, "no space left") {
		t.Error(output)
	}
}

func TestAHugeLinkInABundleIsRejected(t *testing.T) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	header := &zip.FileHeader{Name: "link", Method: zip.Deflate}
	header.SetMode(fs.ModeSymlink)
	link, err := archive.CreateHeader(header)
	testenv.Check(t, err)
	_, _ = link.Write(bytes.Repeat([]byte("a"), 1e6))
	testenv.Check(t, archive.Close())
	e2e.Run(t, 2, "tokens", testenv.Write(t, t.TempDir(), "b.mcpb", data.String())).Shows("link", "too long")
}

// Comparing each file with every other file of its size took quadratic time. Counting by inode needs no comparison.
func TestHardLinksAmongFilesOfOneSizeCountOnce(t *testing.T) {
	dir := e2e.Project(t, files{"package.json": `{"dependencies": {"dep": "1"}}`, "node_modules/dep/package.json": `{"name": "dep"}`})
	for i := range 2000 {
		file := testenv.Write(t, dir, "node_modules/dep/"+strconv.Itoa(i), "x")
		testenv.Check(t, os.Link(file, file+".link"))
	}
	testenv.Equal(t, e2e.Measured(t, 0, "footprint", dir).Targets[0].Footprint.Files, 2001)
}

// As on macOS, where python3 is the old one from Xcode.
func TestANewerPythonIsFoundBesideAnOldPython3(t *testing.T) {
	bundle(t, "", `"args": []`, "")
	real := strings.TrimSpace(e2e.Shell(t, "python3 -c 'import sys; print(sys.executable)'"))
	source := testenv.Read(t, shapesData, "server.py")
	bin := e2e.Project(t, files{"s.py": source, "python3": "#!/bin/sh\necho\n", "manifest.json": `{"name": "demo", "version": "1.0.0",
		"server": {"type": "python", "entry_point": "s.py", "mcp_config": {"command": "python", "args": ["${__dirname}/s.py"]}}}`})
	e2e.Shell(t, "python3 -m zipfile -c b.mcpb manifest.json s.py; chmod +x python3")
	testenv.Check(t, os.Symlink(real, filepath.Join(bin, "python3.12")))
	testenv.Binary(t, "cmd/mcpfine")
	t.Setenv("PATH", bin)
	testenv.Equal(t, e2e.Measured(t, 0, "tokens", "./b.mcpb").Targets[0].Tools.Count, 1)
}
