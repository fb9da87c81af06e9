package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func tarball(t *testing.T, headers ...tar.Header) *Package {
	t.Helper()
	const manifest = `{"name": "a", "version": "1.0.0"}`
	var data bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	entries := tar.NewWriter(zipped)
	testenv.Check(t, entries.WriteHeader(&tar.Header{Name: "package/package.json", Size: int64(len(manifest))}))
	_, _ = io.WriteString(entries, manifest)
	zeros := make([]byte, 1<<20)
	for _, header := range headers {
		testenv.Check(t, entries.WriteHeader(&header))
		for range header.Size >> 20 {
			_, _ = entries.Write(zeros)
		}
	}
	testenv.Check(t, errors.Join(entries.Close(), zipped.Close()))
	p, err := ParsePackage(testenv.Write(t, t.TempDir(), "a.tgz", data.String()))
	testenv.Check(t, err)
	return p
}

func TestArchiveWithPathTraversalIsRejected(t *testing.T) {
	testenv.Check(t, tarball(t, tar.Header{Name: "package/bin/a", Linkname: "../lib/a", Typeflag: tar.TypeSymlink}).Inspect())
	for _, header := range []tar.Header{
		{Name: "package/../../a"}, {Name: "/etc/a"}, {Name: `package\..\..\a`},
		{Name: "package/a", Linkname: "../../a", Typeflag: tar.TypeSymlink},
		{Name: "package/a", Linkname: "/etc", Typeflag: tar.TypeSymlink},
	} {
		if err := tarball(t, header).Inspect(); err == nil || !strings.Contains(err.Error(), "points outside the archive") {
			t.Errorf("%s linked to %q: got %v", header.Name, header.Linkname, err)
		}
	}
}

func TestOversizedArchiveIsRejected(t *testing.T) {
	testenv.Slow(t)
	empty := slices.Repeat([]tar.Header{{Name: "package/a"}}, maxUnpackedFiles)
	for _, headers := range [][]tar.Header{empty, {{Name: "package/a", Size: 2 << 30}}} {
		if err := tarball(t, headers...).Inspect(); err == nil || !strings.Contains(err.Error(), "unpacks to more than 2.00 GB") {
			t.Error(err)
		}
	}
}
