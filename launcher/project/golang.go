package project

import (
	"debug/buildinfo"
	"go/build"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
)

var (
	modulePath = lazy.Regexp(`(?m)^module\s+"?([^\s"]+)`)
	goSDK      = lazy.Regexp(`(?m)^\s*(require\s+)?\S*(modelcontextprotocol/go-sdk|mcp-go|go-mcp)`)
	majorPath  = lazy.Regexp(`/v\d+$`)
)

// inGoModule returns a server for each main package in a module's root, or in a folder directly under the root or under cmd.
func inGoModule(dir string) (servers []Server, err error) {
	manifest := readText(dir, "go.mod")
	match := modulePath().FindStringSubmatch(manifest)
	if match == nil {
		return nil, nil
	}
	module := match[1]
	owner := majorPath().ReplaceAllString(module, "")
	for _, folders := range [][]string{append(foldersIn(dir, "cmd"), "."), foldersIn(dir, ".")} {
		for _, folder := range folders {
			if p, err := build.ImportDir(filepath.Join(dir, folder), 0); err != nil || !p.IsCommand() {
				continue
			}
			s := Server{name: path.Base(path.Join(owner, folder)), owner: owner, usesSDK: goSDK().MatchString(manifest)}
			s.Sources = []string{"the main package " + path.Join(module, folder)}
			binary := newestBinary(dir, folder, path.Join(module, folder))
			if binary == "" {
				binary, s.NotReady = "bin/"+s.name, "it has no compiled executable"
			}
			s.Command = []string{binary}
			s.Build = launcher.Join([]string{"go", "build", "-o", binary, strings.TrimSuffix("./"+folder, "/.")})
			servers = append(servers, s)
		}
		if servers != nil {
			break
		}
	}
	return servers, nil
}

// foldersIn returns the folders directly inside parent, relative to dir.
func foldersIn(dir, parent string) (folders []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, parent))
	for _, entry := range entries {
		if entry.IsDir() && !skippedFolder().MatchString(entry.Name()) {
			folders = append(folders, path.Join(parent, entry.Name()))
		}
	}
	return folders
}

// newestBinary looks in the usual output folders for an executable that was compiled from a main package. It returns its path, or "".
func newestBinary(dir, packageFolder, importPath string) (binary string) {
	var newest time.Time
	for _, folder := range []string{".", "bin", "build", "dist", "out", packageFolder} {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil || !info.Mode().IsRegular() || !info.ModTime().After(newest) {
				continue
			}
			compiled, err := buildinfo.ReadFile(filepath.Join(dir, folder, entry.Name()))
			// A build from a list of files, such as "go build cmd/x/main.go", records no import path.
			if err == nil && (compiled.Path == importPath || compiled.Path == "command-line-arguments" &&
				entry.Name() == path.Base(importPath)) {
				binary, newest = folder+"/"+entry.Name(), info.ModTime()
			}
		}
	}
	return binary
}
