package install

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestInterruptedInstallIsRedoneAndACompleteOneIsNot(t *testing.T) {
	t.Setenv("MCPFINE_CACHE", t.TempDir())
	installer := New()
	builds := 0
	build := func(_ context.Context, dir string) error {
		builds++
		if builds == 1 {
			testenv.Write(t, dir, "half-written", "")
			return context.Canceled
		}
		return nil
	}
	if _, err := installer.once(t.Context(), "x", nil, build); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	for range 2 {
		dir, err := installer.once(t.Context(), "x", nil, build)
		testenv.Check(t, err)
		if _, err := os.Stat(filepath.Join(dir, "half-written")); err == nil || builds != 2 {
			t.Errorf("after %d builds, leftovers: %v", builds, err)
		}
	}
}

func TestChooseBin(t *testing.T) {
	for _, c := range []struct {
		bin   string
		files map[string]string
		want  string
	}{
		{"", map[string]string{"other": "a"}, "other"},
		{"", map[string]string{"pkg": "a", "other": "b"}, "pkg"},
		{"", map[string]string{"x": "a", "y": "a"}, "x"},
		{"y", map[string]string{"x": "a", "y": "b"}, "y"},
		{"", map[string]string{"x": "a", "y": "b"}, "--bin: x, y"},
		{"", nil, "check the name"},
	} {
		j := &job{Package: &Package{Name: "@scope/pkg", Bin: c.bin}, placeholders: map[string]string{}}
		err := j.chooseBin(c.files)
		asWanted := j.placeholders["bin"] == c.want
		if err != nil {
			asWanted = strings.HasSuffix(err.Error(), c.want)
		}
		if !asWanted {
			t.Errorf("%+v: chose %q, %v", c, j.placeholders["bin"], err)
		}
	}
}

func TestVersionsAreOrderedByTheirNumbers(t *testing.T) {
	ordered := []string{"0.9", "0.10", "0.10.post0", "0.10.post2", "0.10.post10", "0.10.1", "1", "1.0.1", "2.0.0", "2025.4.28", "2025.11.3"}
	rapid.Check(t, func(t *rapid.T) {
		got := slices.SortedFunc(slices.Values(rapid.Permutation(ordered).Draw(t, "versions")), compareStable)
		if !slices.Equal(got, ordered) {
			t.Fatal(got)
		}
	})
}

func TestOversizedIndexResponseIsCutOff(t *testing.T) {
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		chunk := make([]byte, 1<<20)
		for range 4 * maxListingBytes / len(chunk) {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
		t.Error("the whole response was read")
	}))
	defer index.Close()
	testenv.Equal(t, len(uploadTimes(t.Context(), index.URL)), 0)
}
