package footprint

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"

	"github.com/mcpfine/mcpfine/bench/record"
)

func native(path string) (*record.Footprint, error) {
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(program, []byte("#!")) || bytes.IndexByte(program, 0) < 0 {
		return nil, fmt.Errorf("%s is a script for neither Node nor Python; give the command that it runs, or the project's folder", path)
	}
	footprint := &record.Footprint{Files: 1, Bytes: int64(len(program)), LoadedNotMeasured: "a native program is one file"}
	if build, err := buildinfo.Read(bytes.NewReader(program)); err == nil {
		footprint.Packages = new(len(build.Deps))
		for _, module := range build.Deps {
			footprint.Installed = append(footprint.Installed, record.Package{Name: module.Path, Version: module.Version})
		}
	}
	return footprint, nil
}
