package dist

import (
	"archive/zip"
	"encoding/binary"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// checkWheel applies PyPI's rules for archives (docs.pypi.org/archives): a program that reads the wheel as a stream must see the same
// files as one that reads its central directory, and RECORD must list them all.
func checkWheel(t *testing.T, dir string) {
	const headerSize, dataDescriptor, endSize = 30, 1 << 3, 22
	wheels, _ := filepath.Glob(filepath.Join(dir, "mcpfine-1.0.0b1-*.whl"))
	wheel := testenv.Read(t, wheels[0])
	archive, err := zip.NewReader(strings.NewReader(wheel), int64(len(wheel)))
	testenv.Check(t, err)
	listed, err := archive.Open("mcpfine-1.0.0b1.dist-info/RECORD")
	testenv.Check(t, err)
	listing, _ := io.ReadAll(listed)
	testenv.Equal(t, strings.Count(string(listing), "\n"), len(archive.File))
	rest := []byte(wheel)
	for _, f := range archive.File {
		short := func(at int) int { return int(binary.LittleEndian.Uint16(rest[at:])) }
		long := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(rest[at:])) }
		if string(rest[:4]) != "PK\x03\x04" || short(6)&dataDescriptor != 0 || string(rest[headerSize:][:short(26)]) != f.Name ||
			long(18) != f.CompressedSize64 || long(22) != f.UncompressedSize64 || f.Comment != "" ||
			!strings.Contains(string(listing), f.Name+",") {
			t.Fatalf("PyPI would reject the entry %+v", f.FileHeader)
		}
		rest = rest[headerSize+short(26)+short(28)+int(long(18)):]
	}
	testenv.Equal(t, []string{string(rest[:4]), wheel[len(wheel)-endSize:][:4]}, []string{"PK\x01\x02", "PK\x05\x06"})
}

// checkPublishing publishes to a registry that fails once at the main package, and that rejects a version that it already has.
func checkPublishing(t *testing.T, dir string) {
	var lock sync.Mutex
	published, hasFailed := map[string][]byte{}, false
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lock.Lock()
		defer lock.Unlock()
		body, _ := io.ReadAll(r.Body)
		switch known := published[r.URL.Path]; {
		case r.Method == http.MethodGet && known == nil:
			http.NotFound(w, r)
		case r.Method == http.MethodGet:
			_, _ = w.Write(known)
		case known != nil || r.URL.Path == "/mcpfine" && !hasFailed:
			hasFailed = true
			w.WriteHeader(http.StatusForbidden)
		default:
			document, _ := jsontree.Parse(body)
			published[r.URL.Path] = document.Only("name", "dist-tags", "versions").Compact()
		}
	}))
	defer registry.Close()
	home := t.TempDir()
	config := testenv.Write(t, home, "npmrc", strings.TrimPrefix(registry.URL, "http:")+"/:_authToken=dummy\n")
	publish := "env -i PATH=\"$PATH\" HOME=" + home + " npm_config_userconfig=" + config + " npm_config_registry=" + registry.URL + " " +
		filepath.Join(testenv.Root, "scripts", "publish-npm.sh") + " " + dir
	e2e.Shell(t, "! "+publish+" && "+publish)
	e2e.Shell(t, "! "+strings.TrimSuffix(publish, dir)+t.TempDir())
	testenv.Equal(t, strings.Count(e2e.Shell(t, publish), "is already published"), 2)
	if main := string(published["/mcpfine"]); !strings.Contains(main, `"dist-tags":{"next":"1.0.0-beta.1"}`) {
		t.Error(main)
	}
}
