package install

import (
	"context"
	"debug/buildinfo"
	"errors"
	"os"
	"path/filepath"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

var goDirective = lazy.Regexp(`(?m)^go \d+\.\d+`)

// installGo builds every command of a module. The source has go.mod.txt and go.sum.txt instead of go.mod and go.sum,
// because a folder with a go.mod cannot be embedded.
func (in *Installer) installGo(j *job) (err error) {
	j.versions["go"], err = in.version(j.ctx, "go")
	if err != nil {
		return err
	}
	dir, err := in.once(j.ctx, j.Name, j.key(j.versions["go"]), func(ctx context.Context, dir string) error {
		empty := filepath.Join(dir, "cmd", "empty")
		if err := errors.Join(
			os.CopyFS(dir, j.Source),
			os.Rename(filepath.Join(dir, "go.mod.txt"), filepath.Join(dir, "go.mod")),
			os.Rename(filepath.Join(dir, "go.sum.txt"), filepath.Join(dir, "go.sum")),
			os.MkdirAll(empty, 0o755),
			writeFile(empty, "main.go", "package main\n\nfunc main() {}\n"),
		); err != nil {
			return err
		}
		_, err := in.run(ctx, dir, "go", "build", "-buildvcs=false", "-o", "bin/", "./cmd/...")
		return err
	})
	if err != nil {
		return err
	}
	j.setBinaryPaths(dir)
	build, err := buildinfo.ReadFile(j.placeholders["entry"])
	if err != nil {
		return err
	}
	j.versions["go"] = versionNumber().FindString(build.GoVersion)
	if module, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
		j.placeholders["requires"] = goDirective().FindString(string(module)) + " to build"
	}
	for _, module := range build.Deps {
		j.noteVersion(module.Path, module.Version)
	}
	return nil
}
