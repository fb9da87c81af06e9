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

// installGo builds every command of a module. Its go.mod and go.sum come with a .txt ending,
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
	j.foundPrograms(dir)
	build, err := buildinfo.ReadFile(j.words["entry"])
	if err != nil {
		return err
	}
	j.versions["go"] = versionNumber().FindString(build.GoVersion)
	if module, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
		j.words["requires"] = goDirective().FindString(string(module)) + " to build"
	}
	for _, module := range build.Deps {
		j.noteVersion(module.Path, module.Version)
	}
	return nil
}
