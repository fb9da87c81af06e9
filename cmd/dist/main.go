// Dist builds the release files: an archive, an npm package and a wheel for each platform, and the main npm package that users
// install. Run it with "make dist".
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const command = "./cmd/mcpfine"

func main() {
	out := flag.String("out", "dist", "output folder")
	only := flag.String("platform", "", "build only this platform, such as linux/amd64")
	flag.Parse()
	if err := release(*out, *only); err != nil {
		log.Fatal(err)
	}
}

func release(out, only string) error {
	if given := os.Getenv("VERSION"); given != "" && !released.MatchString(given) {
		return fmt.Errorf("VERSION=%s is not a release; use a version such as v1.2.3, v1.2.3-beta.1 or v1.2.3-rc.1", given)
	}
	described, _ := output(nil, "git", "describe", "--tags", "--match=v*.*.*", "--always", "--dirty") // fails in a source archive
	v := parseVersion(cmp.Or(os.Getenv("VERSION"), strings.TrimSpace(string(described))))
	manual, err := readManual()
	if err != nil {
		return err
	}
	artifacts := map[string][]byte{}
	artifacts[npmName+"-"+v.npm+".tgz"], err = npmWrapper(v)
	for _, p := range platforms {
		if err == nil && (only == "" || only == p.os+"/"+p.arch) {
			err = addPlatform(artifacts, p, v, manual)
		}
	}
	if err != nil {
		return err
	}
	if len(artifacts) == 1 {
		return fmt.Errorf("%s is not a supported release platform", only)
	}
	return write(out, artifacts)
}

// build is the binary for one platform, with the licenses of everything linked into it.
type build struct {
	platform
	version           version
	program, licenses []byte
	manual            []file
}

func addPlatform(artifacts map[string][]byte, p platform, v version, manual []file) error {
	scratch, err := os.MkdirTemp("", "mcpfine-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b, path := build{platform: p, version: v, manual: manual}, filepath.Join(scratch, p.programName())
	if _, err := output(p.env(), "go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+v.npm, "-o", path, command); err != nil {
		return err
	}
	b.program, err = os.ReadFile(path)
	if err != nil {
		return err
	}
	b.licenses, err = licensesOf(p)
	if err != nil {
		return err
	}
	for _, pack := range []func() (name string, content []byte, err error){b.archive, b.npmPackage, b.wheel} {
		name, content, err := pack()
		if err != nil {
			return err
		}
		artifacts[name] = content
	}
	return nil
}

// write saves the release files and their checksums in the output folder.
func write(out string, artifacts map[string][]byte) error {
	var checksums []byte
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(artifacts)) {
		if err := os.WriteFile(filepath.Join(out, name), artifacts[name], 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(artifacts[name]), name)
	}
	fmt.Print(string(checksums))
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums, 0o644)
}

// output runs a command and returns its stdout. The error includes its stderr.
func output(env []string, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	run := exec.Command(program, args...)
	run.Env, run.Stderr = append(os.Environ(), env...), &stderr
	stdout, err := run.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &stderr)
	}
	return stdout, nil
}
