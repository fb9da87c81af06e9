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
	uv, uvAbsent := exec.LookPath("uv")
	uvx, uvxAbsent := exec.LookPath("uvx")
	if uvAbsent != nil || uvxAbsent != nil {
		dir, err := in.once(j.ctx, "uv", []string{uvRequirement}, func(ctx context.Context, dir string) error {
			return in.newVenv(ctx, dir, "install", uvRequirement)
		})
		if err != nil {
			return err
		}
		uv, uvx = inVenv(dir, "uv"), inVenv(dir, "uvx")
	}
	j.words["uv"], j.words["uvx"] = uv, uvx
	j.versions["uv"], err = in.version(j.ctx, uv)
	return err
}

// uvKey changes when pip's install is redone, since its pins may then differ.
func (in *Installer) uvKey(j *job) []string {
	pins, _ := os.ReadFile(filepath.Join(j.words["dir"], "pins.txt"))
	return []string{j.words["dir"], j.versions["uv"], string(pins), in.uvCache()}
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

// fetchForUv fills uv's cache for a sealed install, and then gives the command that is to follow with --offline.
func (in *Installer) fetchForUv(ctx context.Context, j *job, dir string, command ...string) ([]string, error) {
	if !in.isSealed(j) {
		return command, nil
	}
	download := []string{"{uv}", "pip", "install", "--python", "{base}", "--constraints", "{pins}", "--target", "fetched", "{spec}"}
	err := in.fetch(ctx, j, dir, j.expand(download)...)
	return append(command, "--offline"), errors.Join(err, os.RemoveAll(filepath.Join(dir, "fetched")))
}

// prepareUvxLatest is prepareUvx for a launch that has no pins.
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

// prepareUvProject makes a synced project whose one dependency is the server.
func (in *Installer) prepareUvProject(j *job) (err error) {
	if err := in.findUv(j); err != nil {
		return err
	}
	j.words["project"], err = in.once(j.ctx, j.Name+" (uv project)", in.uvKey(j), func(ctx context.Context, dir string) error {
		pins, err := os.ReadFile(filepath.Join(j.words["dir"], "pins.txt"))
		if err != nil {
			return err
		}
		constraints, _ := json.Marshal(strings.Fields(string(pins)))
		project := fmt.Sprintf(uvProject, j.versions["python"], constraints)
		if err := writeFile(dir, "pyproject.toml", project); err != nil {
			return err
		}
		// uv starts the environment's Python only while that is still empty.
		return in.fetch(ctx, j, dir, j.expand([]string{"{uv}", "add", "--python", "{base}", "{spec}"})...)
	})
	return err
}
