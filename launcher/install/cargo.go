package install

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

var (
	lockedCrate = lazy.Regexp(`name = "(.+)"\r?\nversion = "(.+)"`)
	rustVersion = lazy.Regexp(`rust-version = "(.+?)"`)
)

// installCargo builds a crate's binaries in release mode, and deletes the intermediate build files.
func (in *Installer) installCargo(j *job) (err error) {
	j.versions["rust"], err = in.version(j.ctx, "cargo")
	if err != nil {
		return err
	}
	dir, err := in.once(j.ctx, j.Name, j.key(j.versions["rust"]), func(ctx context.Context, dir string) error {
		if err := errors.Join(
			os.CopyFS(dir, j.Source),
			writeFile(filepath.Join(dir, "src", "bin"), "empty.rs", "fn main() {}\n"),
		); err != nil {
			return err
		}
		if _, err := in.run(ctx, dir, "cargo", "install", "--quiet", "--path", ".", "--root", ".", "--target-dir", "target"); err != nil {
			return err
		}
		return os.RemoveAll(filepath.Join(dir, "target"))
	})
	if err != nil {
		return err
	}
	j.setBinaryPaths(dir)
	lock, _ := os.ReadFile(filepath.Join(dir, "Cargo.lock"))
	for _, crate := range lockedCrate().FindAllSubmatch(lock, -1) {
		j.noteVersion(string(crate[1]), string(crate[2]))
	}
	manifest, err := os.ReadFile(filepath.Join(dir, "Cargo.toml"))
	if minimum := rustVersion().FindSubmatch(manifest); minimum != nil {
		j.placeholders["requires"] = "rust " + string(minimum[1]) + " to build"
	}
	return err
}
