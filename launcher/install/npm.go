package install

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"bytes"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher"
)

type manifest struct {
	Version      string
	Bin          any
	Dependencies map[string]string
}

func readManifest(root, name string) (m manifest, err error) {
	data, err := os.ReadFile(filepath.Join(root, "node_modules", name, "package.json"))
	if err != nil {
		return m, err
	}
	err = jsontree.Unmarshal(data, &m)
	return m, err
}

// installNPM installs the package as the one dependency of an empty project, as npx does.
func (in *Installer) installNPM(j *job) (err error) {
	j.versions["node"], err = in.version(j.ctx, "node")
	if err != nil {
		return err
	}
	if _, err := in.version(j.ctx, "npm"); err != nil {
		return err
	}
	spec := cmp.Or(j.Archive, j.Name+"@"+cmp.Or(j.Version, "latest"))
	if j.Source != nil {
		spec, err = in.packNPM(j)
		if err != nil {
			return err
		}
	}
	dir, err := in.installOnce(j, j.Name, j.npmKey(), func(ctx context.Context, dir string) error {
		files := map[string]string{"package.json": `{"private": true}`, "empty.mjs": ""}
		if j.Source != nil {
			lock, _ := fs.ReadFile(j.Source, "package-lock.json")
			files["package-lock.json"] = string(lock)
		}
		for name, content := range files {
			if err := writeFile(dir, name, content); err != nil {
				return err
			}
		}
		install := []string{"npm", "install", "--omit=dev", "--save-exact"}
		if !j.Before.IsZero() {
			install = append(install, "--before="+j.before())
		}
		if j.IsProgram {
			install = append(install, "--ignore-scripts")
			defer in.reportProgress(j, dir)()
		}
		err := in.fetch(ctx, j, dir, slices.Concat(install, []string{"--", spec}, j.With)...)
		if err == nil && in.isSandboxed(j) {
			_, err = in.runPackage(ctx, j, dir, "npm", "rebuild", "--offline") // runs the install scripts
		}
		return err
	})
	if err != nil {
		return err
	}
	j.placeholders["dir"] = dir
	j.placeholders["spec"] = spec
	j.placeholders["empty"] = filepath.Join(dir, "empty.mjs")
	return j.readNPMPackage(dir)
}

// npmKey returns the cache key of an npm install. The key of a host application omits the Node version: nothing is compiled for
// it, and it is too large to download again after each Node upgrade.
func (j *job) npmKey() []string {
	if j.IsProgram {
		return j.key("program")
	}
	return append(j.key(j.versions["node"]), j.With...)
}

// packNPM builds and packs the source in a separate directory, which keeps the compiler out of the server's install.
func (in *Installer) packNPM(j *job) (tarball string, err error) {
	dir, err := in.once(j.ctx, j.Name+" (build)", j.key(), func(ctx context.Context, dir string) error {
		if err := os.CopyFS(dir, j.Source); err != nil {
			return err
		}
		for _, step := range [][]string{{"npm", "ci", "--include=dev"}, {"npm", "run", "--if-present", "build"}, {"npm", "pack"}} {
			if _, err := in.run(ctx, dir, step...); err != nil {
				return err
			}
		}
		return os.RemoveAll(filepath.Join(dir, "node_modules"))
	})
	return filepath.Join(dir, j.Name+"-"+j.Version+".tgz"), err
}

func (j *job) readNPMPackage(dir string) error {
	m, err := readManifest(dir, j.Name)
	if err != nil {
		return err
	}
	j.noteVersion(j.Name, m.Version)
	for name := range m.Dependencies {
		dependency, _ := readManifest(dir, name)
		j.noteVersion(name, dependency.Version)
	}
	bins, several := m.Bin.(map[string]any)
	if !several {
		bins = map[string]any{path.Base(j.Name): m.Bin}
	}
	files := map[string]string{}
	for name, file := range bins {
		if file, ok := file.(string); ok {
			files[name] = filepath.Join(dir, "node_modules", j.Name, file)
		}
	}
	return j.chooseBin(files)
}

// prepareNpxLatest fills npx's cache without starting the server, so that a timed launch only has to look up the version.
func (in *Installer) prepareNpxLatest(j *job) error {
	_, err := in.run(j.ctx, in.cache, "npx", "--yes", "--package="+j.Name+"@latest", "--", "node", "--version")
	return err
}

// startByLink starts an npm archive through its link in node_modules/.bin, as npx will once it is published. That matters
// only to a script that reads its own path from its arguments.
func (j *job) startByLink(target *launcher.Target) {
	link, entry := filepath.Join(j.placeholders["dir"], "node_modules", ".bin", j.placeholders["bin"]), j.placeholders["entry"]
	if info, err := os.Lstat(link); j.Archive == "" || j.Ecosystem != launcher.NPM || err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return
	}
	if source, _ := os.ReadFile(entry); !bytes.Contains(source, []byte("argv[1]")) {
		return
	}
	if at := slices.Index(target.Argv, entry); at >= 0 {
		target.Argv[at] = link
	}
	target.Install.EarlyExitCause = "npx starts the server through a symbolic link in node_modules/.bin, so process.argv[1] is not " +
		"the script's real path. If the script compares the two, use fs.realpathSync(process.argv[1])"
}
