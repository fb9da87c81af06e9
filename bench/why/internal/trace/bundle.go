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

// bundle is one of the author's files that a bundler has made of many, with the source map that tells them apart.
type bundle struct {
	*sourcemap.Consumer
	dir string
	// bytes is how much of it each source makes up.
	bytes map[string]float64
	total float64
}

var mapComment = lazy.Regexp(`//# sourceMappingURL=(\S+)\s*$`)

// readBundle is nil for a file that has no source map, or that holds no package's code.
func (s *Survey) readBundle(file string) *bundle {
	code, _ := os.ReadFile(file)
	address := filepath.Base(file) + ".map" // for a map that the code does not name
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

// sourceAt takes a place that counts from zero, as a profile has it.
func (b *bundle) sourceAt(line, column int) string {
	source, _, _, _, isMapped := b.Source(line+1, column)
	if !isMapped || source == "" {
		return ""
	}
	if rest, isWebpacks := strings.CutPrefix(source, "webpack://"); isWebpacks { // from the project's folder, after a name
		_, rest, _ = strings.Cut(rest, "/")
		source = "../" + rest
	}
	source = pathOf(source)
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(b.dir, source)
}

// findBundles makes each source of a bundle an import of it.
func (s *Survey) findBundles() {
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

// BundledFiles lists the sources of the bundles.
func (s *Survey) BundledFiles() (files []string) {
	for _, b := range s.bundles {
		files = slices.AppendSeq(files, maps.Keys(b.bytes))
	}
	return files
}

// unbundle gives each function of a bundle the file that it was written in. The top level holds the code of many, so its own
// samples are dealt out to those by the lines that the profiler saw.
func (s *Survey) unbundle(p *v8Profile) {
	nextID := len(p.Nodes) + 1
	dealt := map[int][]int{}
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
			dealt[node.ID] = append(dealt[node.ID], slices.Repeat([]int{child.ID}, at.Ticks)...)
		}
	}
	for i, id := range p.Samples {
		if len(dealt[id]) > 0 {
			p.Samples[i], dealt[id] = dealt[id][0], dealt[id][1:]
		}
	}
}

// spendOn notes some time, and shares that of reading or compiling a bundle among its sources by their sizes.
func (t *timeline) spendOn(a activity, hasReplied bool, ms float64) {
	b := t.bundles[a.file]
	if b == nil || a.step != Compiling && a.step != Reading {
		t.launch.add(t.use(a, hasReplied), ms)
		return
	}
	for source, size := range b.bytes {
		t.launch.add(t.use(activity{file: source, step: a.step}, hasReplied), ms*size/b.total)
	}
}
