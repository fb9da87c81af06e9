package footprint

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"

	"cmp"
	"debug/elf"
	"debug/gosym"
	"debug/macho"
	"net/url"
	"path"
	"runtime/debug"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// native returns the footprint of a compiled binary. For a Go binary, it also lists the linked modules.
func native(file string) (*record.Footprint, error) {
	program, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(program, []byte("#!")) || bytes.IndexByte(program, 0) < 0 {
		return nil, fmt.Errorf("%s is a script, but not for Node or Python; pass the command that it runs, or the project folder", file)
	}
	footprint := &record.Footprint{Files: 1, Bytes: int64(len(program)), LoadedNotMeasured: "the server is a single compiled binary"}
	if build, err := buildinfo.Read(bytes.NewReader(program)); err == nil {
		footprint.Packages = new(len(build.Deps))
		code := codeByModule(program, build.Deps)
		for _, module := range build.Deps {
			footprint.Installed = append(footprint.Installed,
				record.Package{Name: module.Path, Version: module.Version, Bytes: code[module.Path]})
		}
		slices.SortStableFunc(footprint.Installed, func(a, b record.Package) int { return cmp.Compare(b.Bytes, a.Bytes) })
	}
	return footprint, nil
}

// codeByModule returns the size of each module's machine code. It reads the Go runtime's line table, which even a stripped
// binary has. It finds no code in a Windows binary, where the table has no section of its own.
func codeByModule(program []byte, modules []*debug.Module) map[string]int64 {
	var table []byte
	if file, err := elf.NewFile(bytes.NewReader(program)); err == nil && file.Section(".gopclntab") != nil {
		table, _ = file.Section(".gopclntab").Data()
	} else if file, err := macho.NewFile(bytes.NewReader(program)); err == nil && file.Section("__gopclntab") != nil {
		table, _ = file.Section("__gopclntab").Data()
	}
	symbols, err := gosym.NewTable(nil, gosym.NewLineTable(table, 0))
	if err != nil {
		return nil
	}
	code := map[string]int64{}
	for _, module := range modules {
		code[module.Path] = 0
	}
	for _, function := range symbols.Funcs {
		name, _ := url.PathUnescape(function.PackageName()) // the linker escapes the dot in yaml.v3
		for ; name != "." && name != "/" && name != ""; name = path.Dir(name) {
			if _, isModule := code[name]; isModule {
				code[name] += int64(function.End - function.Entry)
				break
			}
		}
	}
	return code
}
