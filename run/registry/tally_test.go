package registry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func page(nextCursor string, entries ...string) string {
	return fmt.Sprintf(`{"servers":[%s],"metadata":{"nextCursor":%q}}`, strings.Join(entries, ","), nextCursor)
}

func named(name string) string { return fmt.Sprintf(`{"server":{"name":%q}}`, name) }

func TestReadTalliesEachLiveServerOnce(t *testing.T) {
	const (
		npm      = `{"registryType":"npm","transport":{"type":"stdio"}}`
		official = `"_meta":{"io.modelcontextprotocol.registry/official":`
	)
	path := testenv.Write(t, t.TempDir(), "crawl", page("",
		`{"server":{"name":"packaged","packages":[`+npm+`,{}]}}`,
		`{"server":{"name":"hosted","remotes":[{"type":"sse"}]}}`,
		`{"server":{"name":"hosted too","packages":null,"remotes":[{"type":"sse"}]}}`,
		`{"name":"both, and not wrapped","packages":[`+npm+`],"remotes":[{}]}`,
		named("bare"),
		named("packaged"),
		named(""),
		`{"server":{"name":"old"},`+official+`{"isLatest":false}}}`,
		`{"server":{"name":"gone"},`+official+`{"status":"deleted"}}}`,
	))
	got, err := Read(path)
	testenv.Check(t, err)
	want := &record.Registry{
		Source:              path,
		Complete:            true,
		Pages:               1,
		Servers:             5,
		ByInstall:           map[string]int{record.PackagesOnly: 1, record.RemotesOnly: 2, record.Both: 1, record.Neither: 1},
		PackagesByRegistry:  map[string]int{"npm": 2, "(not stated)": 1},
		PackagesByTransport: map[string]int{"stdio": 2, "(not stated)": 1},
		RemotesByTransport:  map[string]int{"sse": 2, "(not stated)": 1},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadReportsWhetherACrawlIsComplete(t *testing.T) {
	first := page("2", named("a")) + "\n"
	for _, c := range []struct{ name, text, problem string }{
		{"an array of servers", "[" + named("a") + "]", ""},
		{"a last page of null", first + `{"servers":null}`, ""},
		{"a missing page", first, "refers to a next page"},
		{"an older spelling", `{"servers":[{"name":"a"}],"metadata":{"next_cursor":"2"}}`, "refers to a next page"},
		{"a page cut off", first + `{"servers":[`, "line 2"},
		{"something else", first + `{"error":"busy"}`, `no "servers" array`},
	} {
		got, err := Read(testenv.Write(t, t.TempDir(), "crawl", c.text))
		testenv.Check(t, err)
		if got.Servers != 1 || got.Complete != (c.problem == "") || !strings.Contains(got.Problem, c.problem) {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}

func TestReadFailsWithoutAnyPage(t *testing.T) {
	for text, want := range map[string]string{
		" \n":    "is empty",
		"null":   `no "servers" array`,
		"<html>": "line 1, column 1",
	} {
		_, err := Read(testenv.Write(t, t.TempDir(), "crawl", text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestPagingDoesNotChangeTheCount(t *testing.T) {
	dir := t.TempDir()
	name := rapid.StringMatching("[a-f]")
	rapid.Check(t, func(r *rapid.T) {
		entries := rapid.SliceOf(rapid.Map(name, named)).Draw(r, "entries")
		var pages []string
		for chunk := range slices.Chunk(entries, rapid.IntRange(1, 5).Draw(r, "page size")) {
			pages = append(pages, page("more", chunk...))
		}
		pages = append(pages, page(""))
		separator := rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(r, "separator")
		got, err := Read(testenv.Write(t, dir, "crawl", strings.Join(pages, separator)))
		distinct := len(slices.Compact(slices.Sorted(slices.Values(entries))))
		if err != nil || !got.Complete || got.Pages != len(pages) || got.Servers != distinct {
			r.Fatalf("got %+v (%v), want %d servers on %d pages", got, err, distinct, len(pages))
		}
	})
}
