package footprint

import (
	"os"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher/install"
)

// jars counts each file in a folder as one package.
func jars(dir string) (*installed, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	found := &installed{runtime: "java"}
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			return nil, err
		}
		name, version := install.JarName(file.Name())
		found.packages = append(found.packages, &pkg{Package: record.Package{Name: name, Version: version, Files: 1, Bytes: info.Size()}})
	}
	return found, nil
}
