// Package registry counts the servers in an MCP registry, live or from a saved crawl.
package registry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

type tally struct {
	*record.Registry
	seen map[string]bool
}

func newTally(source string) *tally {
	registry := &record.Registry{
		Source:              source,
		ByInstall:           map[string]int{record.PackagesOnly: 0, record.RemotesOnly: 0, record.Both: 0, record.Neither: 0},
		PackagesByRegistry:  map[string]int{},
		PackagesByTransport: map[string]int{},
		RemotesByTransport:  map[string]int{},
	}
	return &tally{Registry: registry, seen: map[string]bool{}}
}

// addPage counts the servers on a page and returns the next cursor. Unlike in MCP, an empty cursor ends the list.
func (t *tally) addPage(text []byte) (cursor string, err error) {
	page, err := jsontree.Parse(text)
	if err != nil {
		return "", err
	}
	entries := cmp.Or(page.Get("servers"), page)
	isEmptyPage := page.Get("servers").Is('n')
	if !entries.Is('[') && !isEmptyPage {
		return "", errors.New(`not a registry page: there is no "servers" array`)
	}
	for _, entry := range entries.Items() {
		t.add(entry)
	}
	t.Pages++
	return cmp.Or(page.Get("metadata", "nextCursor"), page.Get("metadata", "next_cursor")).Str(), nil
}

// add counts one entry. It is lenient, because real entries violate the registry's own schema.
func (t *tally) add(entry *jsontree.Node) {
	server := cmp.Or(entry.Get("server"), entry)
	status := entry.Get("_meta", "io.modelcontextprotocol.registry/official")
	name := server.Get("name").Str()
	if name == "" || t.seen[name] || status.Get("isLatest").Is('f') || status.Get("status").Str() == "deleted" {
		return
	}
	t.seen[name] = true
	t.Servers++
	const unstated = "(not stated)"
	packages, remotes := server.Get("packages").Items(), server.Get("remotes").Items()
	t.ByInstall[installKind(len(packages) > 0, len(remotes) > 0)]++
	for _, p := range packages {
		t.PackagesByRegistry[cmp.Or(p.Get("registryType").Str(), unstated)]++
		t.PackagesByTransport[cmp.Or(p.Get("transport", "type").Str(), unstated)]++
	}
	for _, remote := range remotes {
		t.RemotesByTransport[cmp.Or(remote.Get("type").Str(), unstated)]++
	}
}

func installKind(hasPackages, hasRemotes bool) string {
	switch {
	case hasPackages && hasRemotes:
		return record.Both
	case hasPackages:
		return record.PackagesOnly
	case hasRemotes:
		return record.RemotesOnly
	}
	return record.Neither
}

// addPages counts pages until one cannot be read, and returns the last cursor. At the end of the text the error is io.EOF.
func (t *tally) addPages(text []byte) (string, error) {
	var cursor string
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontree.Lenient...)
	for {
		page, err := decoder.ReadValue()
		if err != nil {
			return cursor, err
		}
		cursor, err = t.addPage(page)
		if err != nil {
			return cursor, err
		}
	}
}

func (t *tally) end(err error) *record.Registry {
	t.Complete = err == nil
	if err != nil {
		t.Problem = err.Error()
	}
	return t.Registry
}

// Read counts the servers in a saved crawl, which can be one page, a sequence of pages, or an array of servers.
// It returns an error only if not even one page can be read.
func Read(path string) (*record.Registry, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	t := newTally(path)
	cursor, err := t.addPages(text)
	err = textfile.LocateJSON(text, err)
	switch {
	case t.Pages == 0 && errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%s is empty; save a crawl with --save", path)
	case t.Pages == 0:
		return nil, fmt.Errorf("%s: %w", path, err)
	case !errors.Is(err, io.EOF):
		return t.end(err), nil
	case cursor != "":
		return t.end(errors.New("the last saved page refers to a next page that was not saved")), nil
	}
	return t.end(nil), nil
}
