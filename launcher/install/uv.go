package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

const uvRequirement = "uv==0.13.15"

// findUv uses the uv on PATH, and otherwise installs one from PyPI into the cache.
func (in *Installer) findUv(j *job) (err error) {
	uv, uvErr := exec.LookPath("uv")
	uvx, uvxErr := exec.LookPath("uvx")
	if uvErr != nil || uvxErr != nil {
		dir, err := in.once(j.ctx, "uv", []string{uvRequirement}, func(ctx context.Context, dir string) error {
			return in.newVenv(ctx, dir, "install", uvRequirement)
		})
		if err != nil {
			return err
		}
		uv, uvx = inVenv(dir, "uv"), inVenv(dir, "uvx")
	}
	j.placeholders["uv"], j.placeholders["uvx"] = uv, uvx
	j.versions["uv"], err = in.version(j.ctx, uv)
	return err
}

// uvKey returns the cache key for uv's files. It includes pip's pinned versions, which may change when the package is reinstalled.
func (in *Installer) uvKey(j *job) []string {
	pins, _ := os.ReadFile(filepath.Join(j.placeholders["dir"], "pins.txt"))
	return []string{j.placeholders["dir"], j.versions["uv"], string(pins), in.uvCache()}
}

// prepareUvx fills uv's cache, without starting the server, so that timed launches can be offline.
func (in *Installer) prepareUvx(j *job) error {
	if err := in.findUv(j); err != nil {
		return err
	}
	_, err := in.once(j.ctx, j.Name+" (uvx)", in.uvKey(j), func(ctx context.Context, dir string) error {
		uvx, err := in.fetchForUv(ctx, j, dir, "{uvx}")
		if err != nil {
			return err
		}
		if in.Sandbox.ProtectsFiles() { // a launch in the sandbox cannot save the bytecode for the next one
			uvx = append(uvx, "--compile-bytecode")
		}
		argv := append(uvx, "--python", "{base}", "--constraints", "{pins}", "--from", "{spec}", "python", "-c", "pass")
		_, err = in.runPackage(ctx, j, dir, j.expand(argv)...)
		return err
	})
	return err
}

// fetchForUv fills uv's cache for a sandboxed install, and returns the command with --offline added. Otherwise it does nothing.
func (in *Installer) fetchForUv(ctx context.Context, j *job, dir string, command ...string) ([]string, error) {
	if !in.isSandboxed(j) {
		return command, nil
	}
	download := []string{"{uv}", "pip", "install", "--python", "{base}", "--constraints", "{pins}", "--target", "fetched", "{spec}"}
	err := in.fetch(ctx, j, dir, j.expand(download)...)
	return append(command, "--offline"), errors.Join(err, os.RemoveAll(filepath.Join(dir, "fetched")))
}

// prepareUvxLatest is like prepareUvx, but for the latest release with no pinned versions.
func (in *Installer) prepareUvxLatest(j *job) error {
	if err := in.findUv(j); err != nil {
		return err
	}
	_, err := in.run(j.ctx, in.cache, j.expand([]string{"{uvx}", "--python", "{base}", "--from", "{name}@latest", "python", "-c",
		"pass"})...)
	return err
}

const uvProject = `[project]
name = "mcpfine-host"
version = "0"
requires-python = "==%s"

[tool.uv]
constraint-dependencies = %s
`

// prepareUvProject creates and syncs a uv project whose only dependency is the server.
func (in *Installer) prepareUvProject(j *job) (err error) {
	if err := in.findUv(j); err != nil {
		return err
	}
	j.placeholders["project"], err = in.once(j.ctx, j.Name+" (uv project)", in.uvKey(j), func(ctx context.Context, dir string) error {
		pins, err := os.ReadFile(filepath.Join(j.placeholders["dir"], "pins.txt"))
		if err != nil {
			return err
		}
		constraints, _ := json.Marshal(strings.Fields(string(pins)))
		project := fmt.Sprintf(uvProject, j.versions["python"], constraints)
		if err := writeFile(dir, "pyproject.toml", project); err != nil {
			return err
		}
		// This needs no sandbox: uv runs the environment's Python only before any package is installed in it.
		return in.fetch(ctx, j, dir, j.expand([]string{"{uv}", "add", "--python", "{base}", "{spec}"})...)
	})
	return err
}
