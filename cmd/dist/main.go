// Dist builds what is released into a folder: an archive, an npm package and a wheel for each platform, and the npm package that
// users name. Run it with "make dist".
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
	out := flag.String("out", "dist", "the folder to write to")
	only := flag.String("platform", "", "build only this one, such as linux/amd64")
	flag.Parse()
	if err := release(*out, *only); err != nil {
		log.Fatal(err)
	}
}

func release(out, only string) error {
	described, _ := output(nil, "git", "describe", "--tags", "--always", "--dirty") // a source archive has no git
	v := parseVersion(cmp.Or(os.Getenv("VERSION"), strings.TrimSpace(string(described))))
	manual, err := readManual()
	if err != nil {
		return err
	}
	made := map[string][]byte{}
	made[npmName+"-"+v.npm+".tgz"], err = npmWrapper(v)
	for _, p := range platforms {
		if err == nil && (only == "" || only == p.os+"/"+p.arch) {
			err = addPlatform(made, p, v, manual)
		}
	}
	if err != nil {
		return err
	}
	if len(made) == 1 {
		return fmt.Errorf("%s is not a platform that is released", only)
	}
	return write(out, made)
}

// build is the program for one platform, with the licences of all that is in it.
type build struct {
	platform
	version           version
	program, licences []byte
	manual            []file
}

func addPlatform(made map[string][]byte, p platform, v version, manual []file) error {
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
	b.licences, err = licencesOf(p)
	if err != nil {
		return err
	}
	for _, pack := range []func() (name string, content []byte, err error){b.archive, b.npmPackage, b.wheel} {
		name, content, err := pack()
		if err != nil {
			return err
		}
		made[name] = content
	}
	return nil
}

func write(out string, made map[string][]byte) error {
	var checksums []byte
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(made)) {
		if err := os.WriteFile(filepath.Join(out, name), made[name], 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(made[name]), name)
	}
	fmt.Print(string(checksums))
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums, 0o644)
}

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
