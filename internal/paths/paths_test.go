package paths

import (
	"path/filepath"
	"testing"
)

func TestWithinComparesPathElementsNotPrefixes(t *testing.T) {
	for path, want := range map[string]bool{
		"/a/b": true, "/a/b/c": true, "/a/b/..c": true, "/a/bc": false, "/a/b/../c": false, "c": false,
	} {
		if Within(filepath.FromSlash("/a/b"), filepath.FromSlash(path)) != want {
			t.Errorf("%s within /a/b is not %v", path, want)
		}
	}
}
