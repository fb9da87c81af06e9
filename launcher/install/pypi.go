package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// printUsablePython prints the interpreter's path, or an empty line if it is too old or cannot install pip.
const printUsablePython = `import importlib.util as u, sys; ` +
	`print(sys.executable if sys.version_info >= (3, 10) and u.find_spec("ensurepip") else "")`

// findPython returns the path and version of a usable Python interpreter, bypassing any version manager's shim.
func (in *Installer) findPython(ctx context.Context) (path, version string, err error) {
	// On macOS, python3 is often Xcode's old version, and a newer one is installed under a versioned name.
	for _, name := range []string{"python3", "python", "python3.15", "python3.14", "python3.13", "python3.12", "python3.11", "python3.10"} {
		path, _ = in.query(ctx, name, "-c", printUsablePython)
		if path != "" {
			version, err = in.version(ctx, path)
			return path, version, err
		}
	}
	return "", "", missingToolError("Python 3.10 or later, with venv and pip, is not on PATH")
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

func inVenv(dir, program string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(dir, "venv", "Scripts", executable(program))
	}
	return filepath.Join(dir, "venv", "bin", program)
}

func (in *Installer) newVenv(ctx context.Context, dir string, pipArguments ...string) error {
	python, _, err := in.findPython(ctx)
	if err != nil {
		return err
	}
	if _, err := in.run(ctx, dir, python, "-m", "venv", "venv"); err != nil || len(pipArguments) == 0 {
		return err
	}
	_, err = in.run(ctx, dir, append([]string{inVenv(dir, "python"), "-m", "pip"}, pipArguments...)...)
	return err
}

// describePython prints the package's scripts, and every installed version.
const describePython = `
import json, os, sys, sysconfig
from importlib import metadata
folder = os.path.realpath(sysconfig.get_path("scripts"))
files = [os.path.realpath(f.locate()) for f in metadata.files(sys.argv[1])]
scripts = {os.path.basename(f).removesuffix(".exe"): f for f in files if os.path.dirname(f) == folder}
print(json.dumps({"scripts": scripts, "versions": {d.metadata["Name"]: d.version for d in metadata.distributions()}}))
`

func (in *Installer) installPyPI(j *job) (err error) {
	j.placeholders["base"], j.versions["python"], err = in.findPython(j.ctx)
	if err != nil {
		return err
	}
	spec := j.Name
	if j.Source != nil {
		spec, err = in.buildWheel(j)
		if err != nil {
			return err
		}
	} else if j.Archive != "" {
		spec = j.Archive
	} else if j.Version != "" {
		spec += "==" + j.Version
	}
	key := j.key(append([]string{j.placeholders["base"], j.versions["python"]}, j.With...)...)
	dir, err := in.installOnce(j, j.Name, key, func(ctx context.Context, dir string) error {
		var constraints []byte
		if j.Source != nil {
			constraints, _ = fs.ReadFile(j.Source, "constraints.txt")
		}
		if err := writeFile(dir, "constraints.txt", string(constraints)); err != nil {
			return err
		}
		if err := in.pipInstall(ctx, dir, j, spec); err != nil {
			return err
		}
		// Pin uv to the versions that pip chose, so that every launcher runs the same code.
		pins, err := in.runPackage(ctx, j, dir, inVenv(dir, "python"), "-m", "pip", "list", "--format=freeze")
		if err != nil {
			return err
		}
		description, err := in.runPackage(ctx, j, dir, inVenv(dir, "python"), "-c", describePython, j.bareName())
		return errors.Join(err, writeFile(dir, "pins.txt", pins), writeFile(dir, "description.json", description))
	})
	if err != nil {
		return err
	}
	j.placeholders["dir"] = dir
	j.placeholders["spec"] = spec
	j.placeholders["python"] = inVenv(dir, "python")
	j.placeholders["pins"] = fileURL(dir, "pins.txt")
	return j.readPyPIPackage(dir)
}

func (in *Installer) pipInstall(ctx context.Context, dir string, j *job, spec string) error {
	install := []string{inVenv(dir, "python"), "-m", "pip", "install", "--constraint", "constraints.txt"}
	var first []string
	if !j.Before.IsZero() {
		first = []string{"install", "pip>=26"} // the first version with --uploaded-prior-to
		install = append(install, "--uploaded-prior-to", j.before())
	}
	if err := in.newVenv(ctx, dir, first...); err != nil {
		return err
	}
	return in.fetch(ctx, j, dir, slices.Concat(install, []string{"--", spec}, j.With)...)
}

// fileURL returns a file: URL with spaces escaped, because uv splits the value of --constraints at spaces.
func fileURL(dir, name string) string {
	path := strings.TrimPrefix(filepath.ToSlash(filepath.Join(dir, name)), "/")
	return "file:///" + strings.ReplaceAll(path, " ", "%20")
}

func (j *job) readPyPIPackage(dir string) error {
	data, err := os.ReadFile(filepath.Join(dir, "description.json"))
	if err != nil {
		return err
	}
	var description struct{ Scripts, Versions map[string]string }
	if err := jsontree.Unmarshal(data, &description); err != nil {
		return err
	}
	for name, version := range description.Versions {
		j.noteVersion(name, version)
	}
	return j.chooseBin(description.Scripts)
}

func (in *Installer) buildWheel(j *job) (string, error) {
	dir, err := in.once(j.ctx, j.Name+" (build)", j.key(), func(ctx context.Context, dir string) error {
		if err := os.CopyFS(filepath.Join(dir, "source"), j.Source); err != nil {
			return err
		}
		if err := in.newVenv(ctx, dir, "wheel", "--no-deps", "./source"); err != nil {
			return err
		}
		return os.RemoveAll(filepath.Join(dir, "venv"))
	})
	wheel := fmt.Sprintf("%s-%s-py3-none-any.whl", strings.ReplaceAll(j.Name, "-", "_"), j.Version)
	return filepath.Join(dir, wheel), err
}
