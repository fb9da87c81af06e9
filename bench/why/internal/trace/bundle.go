package trace

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// bundle is one of the server's own files that a bundler built from many sources, with its source map.
type bundle struct {
	*sourcemap.Consumer
	dir string
	// bytes estimates how many bytes of the bundle come from each source.
	bytes map[string]float64
	total float64
}

var mapComment = lazy.Regexp(`//# sourceMappingURL=(\S+)\s*$`)

// readSourceMap returns a file's source map, or nil if it has none, and the file's code.
func readSourceMap(file string) (*bundle, []byte) {
	code, _ := os.ReadFile(file)
	address := filepath.Base(file) + ".map" // The default, for code without a sourceMappingURL comment.
	if match := mapComment().FindSubmatch(code[max(0, bytes.LastIndex(code, []byte("//# sourceMappingURL="))):]); match != nil {
		address = string(match[1])
	}
	b := &bundle{dir: filepath.Dir(file), bytes: map[string]float64{}}
	var text []byte
	if _, encoded, isInline := strings.Cut(address, ";base64,"); isInline {
		text, _ = base64.StdEncoding.DecodeString(encoded)
	} else {
		path := filepath.Join(b.dir, address)
		text, _ = os.ReadFile(path)
		b.dir = filepath.Dir(path)
	}
	var err error
	b.Consumer, err = sourcemap.Parse("", text)
	if err != nil {
		return nil, code
	}
	return b, code
}

// LastSourceOf returns the source of the last code in a built file, or "" if the file has no source map. In a bundle, that source is the
// entry point, because a module's code follows the code of its imports.
func LastSourceOf(file string) string {
	b, code := readSourceMap(file)
	if b == nil {
		return ""
	}
	for number, line := range slices.Backward(bytes.Split(code, []byte("\n"))) {
		for _, column := range []int{len(line) - 1, len(line) * 9 / 10, len(line) / 2, 0} {
			if source := b.sourceAt(number, column); source != "" {
				return source
			}
		}
	}
	return ""
}

// readBundle reads a file's source map. It returns nil if the file has no source map or contains no code from a dependency.
func (s *Server) readBundle(file string) *bundle {
	b, code := readSourceMap(file)
	if b == nil {
		return nil
	}
	const probeEvery = 200
	for number, line := range bytes.Split(code, []byte("\n")) {
		for column := 0; column < len(line); column += probeEvery {
			size := float64(min(probeEvery, len(line)-column))
			if source := b.sourceAt(number, column+int(size)/2); source != "" {
				b.bytes[source], b.total = b.bytes[source]+size, b.total+size
			}
		}
	}
	for source := range b.bytes {
		if s.Owner(source).Kind == record.PartPackage {
			return b
		}
	}
	return nil
}

// sourceAt returns the source file for a position in the bundle, or "". The position is zero-based, as in a V8 profile.
func (b *bundle) sourceAt(line, column int) string {
	source, _, _, _, isMapped := b.Source(line+1, column)
	if !isMapped || source == "" {
		return ""
	}
	if rest, isWebpack := strings.CutPrefix(source, "webpack://"); isWebpack { // The format is webpack://name/path-in-project.
		_, rest, _ = strings.Cut(rest, "/")
		source = "../" + rest
	}
	source = pathOf(source)
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(b.dir, source)
}

// placeInSource returns the source file and line of an import at a column of a built file, or "" if the map does not have them.
func (s *Server) placeInSource(b *bundle, i Import, column int) string {
	if b == nil {
		return ""
	}
	source := b.sourceAt(i.Line-1, column)
	code, _ := os.ReadFile(source)
	if at := Mentions(i.Specifier).FindIndex(code); at != nil { // This also rejects a map that is out of date.
		return s.Place(source, 1+bytes.Count(code[:at[1]], []byte("\n")))
	}
	return ""
}

// findBundles finds the bundles among the server's own files, and treats each of a bundle's sources as imported by the bundle.
func (s *Server) findBundles() {
	s.bundles = map[string]*bundle{}
	for _, file := range s.Files() {
		if s.Owner(file).Kind != record.PartOwn {
			continue
		}
		if b := s.readBundle(file); b != nil {
			s.bundles[file] = b
			for source := range b.bytes {
				s.first[source] = Import{From: file, To: source}
			}
		}
	}
}

// BundledFiles returns the source files of all bundles.
func (s *Server) BundledFiles() (files []string) {
	for _, b := range s.bundles {
		files = slices.AppendSeq(files, maps.Keys(b.bytes))
	}
	return files
}

// unbundle rewrites a profile so that each function in a bundle points to its source file. A bundle's top level contains code from
// many sources, so its samples are distributed by the line numbers that the profiler recorded.
func (s *Server) unbundle(p *v8Profile) {
	nextID := len(p.Nodes) + 1
	reassigned := map[int][]int{}
	for i := range p.Nodes {
		node := p.Nodes[i]
		frame, b := node.CallFrame, s.bundles[pathOf(node.CallFrame.URL)]
		if b == nil {
			continue
		}
		if !frame.isTopLevel() {
			p.Nodes[i].CallFrame.URL = cmp.Or(b.sourceAt(frame.LineNumber, frame.ColumnNumber), frame.URL)
			continue
		}
		for _, at := range node.PositionTicks {
			const withinAnyIndent = 20
			child := v8Node{ID: nextID, CallFrame: v8Frame{URL: cmp.Or(b.sourceAt(at.Line-1, withinAnyIndent), frame.URL), LineNumber: 1}}
			p.Nodes[i].Children = append(p.Nodes[i].Children, child.ID)
			p.Nodes, nextID = append(p.Nodes, child), nextID+1
			reassigned[node.ID] = append(reassigned[node.ID], slices.Repeat([]int{child.ID}, at.Ticks)...)
		}
	}
	for i, id := range p.Samples {
		if len(reassigned[id]) > 0 {
			p.Samples[i], reassigned[id] = reassigned[id][0], reassigned[id][1:]
		}
	}
}

// spendOn adds time to an activity's bucket. Time spent reading or compiling a bundle is divided among its sources by size.
func (t *timeline) spendOn(a activity, hasReplied bool, ms float64) {
	b := t.bundles[a.file]
	if b == nil || a.step != Compiling && a.step != Reading {
		t.launch.add(t.bucket(a, hasReplied), ms)
		return
	}
	for source, size := range b.bytes {
		t.launch.add(t.bucket(activity{file: source, step: a.step}, hasReplied), ms*size/b.total)
	}
}
