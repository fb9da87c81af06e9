package install

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

// installBundle unpacks a .mcpb file, which contains everything except the runtime, and reads the command from its manifest.
func (in *Installer) installBundle(j *job) error {
	dir, err := in.once(j.ctx, j.Name, []string{j.Ecosystem, j.digest}, func(_ context.Context, dir string) error {
		return j.unpack(filepath.Join(dir, launcher.BundleFolder))
	})
	if err != nil {
		return err
	}
	root := filepath.Join(dir, launcher.BundleFolder)
	text, err := textfile.Read(root + "/manifest.json")
	manifest, parseErr := jsontree.Parse(text)
	if err := cmp.Or(err, parseErr); err != nil {
		return err
	}
	j.placeholders["dir"], j.placeholders["entry"] = dir, filepath.Join(root, manifest.Get("server", "entry_point").Str())
	j.versions[j.Name] = j.Version
	j.argv, j.env, j.settings = launcher.BundleCommand(manifest, root)
	switch {
	case len(j.argv) == 0:
		return errors.New("the bundle's manifest.json has no server.mcp_config.command")
	case j.argv[0] == "python": // many systems have only python3
		j.argv[0], _, err = in.findPython(j.ctx)
	case j.argv[0] == "uv":
		err = in.syncBundle(j, root)
	}
	return err
}

// syncBundle installs the dependencies of a uv bundle, which declares but does not contain them, so that no launch waits for them.
func (in *Installer) syncBundle(j *job, root string) error {
	if err := in.findUv(j); err != nil {
		return err
	}
	j.argv[0], j.env = j.placeholders["uv"], append(j.env, "UV_PROJECT="+root, "UV_OFFLINE=1")
	return in.fetch(j.ctx, j, root, j.placeholders["uv"], "sync", "--no-dev")
}

func (p *Package) unpack(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // keeps symbolic links from escaping dir
	if err != nil {
		return err
	}
	defer root.Close()
	return p.eachMember(func(m member) error {
		if err := root.MkdirAll(path.Dir(m.name), 0o755); err != nil || m.mode.IsDir() {
			return err
		}
		if m.mode&fs.ModeSymlink != 0 {
			target, _ := io.ReadAll(m.content)
			return root.Symlink(string(target), m.name)
		}
		file, err := root.OpenFile(m.name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755) // a ZIP made on Windows has no permissions
		if err != nil {
			return err
		}
		_, err = io.Copy(file, m.content)
		return errors.Join(err, file.Close())
	})
}
