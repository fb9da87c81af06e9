package remedy

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
)

// withStubs is the direct launch with stand-ins for some imports. Naming a stand-in's members is allowed, and using one ends the process.
func (l *lab) withStubs(stubbed []*candidate) (*launcher.Target, error) {
	var imports []trace.Import
	for _, c := range stubbed {
		imports = append(imports, c.imports...)
	}
	if l.Runtime == trace.Node {
		return l.withNodeStubs(imports)
	}
	var changes [][]string
	for _, i := range imports {
		changes = append(changes, []string{"stub", i.From, i.Specifier})
	}
	return l.pythonTrial(slices.CompactFunc(changes, slices.Equal)...), nil
}

const nodeStub = `const used = () => process.exit(70);
const member = (_, key) => (key === "then" ? undefined : typeof key === "symbol" ? used : stub);
const stub = new Proxy(function () {}, { get: member, apply: used, construct: used, set: used });
`

// withNodeStubs copies all the author's files, since Node would follow a link back to the original and go on from there.
func (l *lab) withNodeStubs(imports []trace.Import) (*launcher.Target, error) {
	s, err := l.newShadow()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, file := range l.ownFiles() {
		files[file], err = os.ReadFile(file)
		if err != nil {
			return nil, err
		}
	}
	for n, i := range imports {
		name, stub := fmt.Sprintf("mcpfine-stub-%d.cjs", n), nodeStub+"module.exports = stub;"
		if i.Module {
			name, stub = fmt.Sprintf("mcpfine-stub-%d.mjs", n), nodeStub+exports(files[i.From], i.Specifier)
		}
		files[i.From] = trace.Mentions(i.Specifier).ReplaceAll(files[i.From], []byte(`${1}"./`+name+`"`))
		files[filepath.Join(filepath.Dir(i.From), name)] = []byte(stub)
	}
	for file, content := range files {
		if err := s.put(file, content); err != nil {
			return nil, err
		}
	}
	return l.starting(l.Flags, s.path(l.Entry)), nil
}

var identifier = lazy.Regexp(`[\p{L}_$][\p{L}\d_$]*`)

// exports gives a stub every name that a module's statements take from a specifier. A few words too many do no harm.
func exports(source []byte, specifier string) string {
	names := map[string]bool{"default": true}
	for _, mention := range trace.Mentions(specifier).FindAllIndex(source, -1) {
		before := source[:mention[0]]
		start := max(0, bytes.LastIndex(before, []byte("import ")), bytes.LastIndex(before, []byte("import{")),
			bytes.LastIndex(before, []byte("export ")))
		for _, name := range identifier().FindAll(before[start:], -1) {
			names[string(name)] = true
		}
	}
	return "export { stub as " + strings.Join(slices.Sorted(maps.Keys(names)), ", stub as ") + " };"
}
