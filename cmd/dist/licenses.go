package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|ofl)([-._](md|txt|[a-z0-9-]+))?$`)

// licensesOf collects the licenses of Go and of every linked package. It searches each package's folder and its parents, which
// also finds the licenses of embedded fonts.
func licensesOf(p platform) (text []byte, err error) {
	const each = "{{if .Standard}}Go\t{{.Root}}\t{{.Root}}" +
		"{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	listing, err := output(p.env(), "go", "list", "-deps", "-f", each, command)
	if err != nil {
		return nil, err
	}
	found := map[string]string{} // file paths, keyed by heading
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		module, root, folder := fields[0], fields[1], fields[2]
		paths := licensesFrom(folder, root)
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no license file, so it cannot be included in a release", module)
		}
		for _, name := range paths {
			found[module+filepath.ToSlash(strings.TrimPrefix(name, root))] = name
		}
	}
	text = []byte(preamble)
	for _, heading := range slices.Sorted(maps.Keys(found)) {
		license, err := os.ReadFile(found[heading])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n===== %s =====\n\n%s", heading, license)
	}
	return text, nil
}

const preamble = `mcpfine includes code and fonts from the projects below, under their own licenses.
Its token tables are generated from the vocabularies of OpenAI's tiktoken (MIT license), as distributed by tiktoken-go-loader.
`

// licensesFrom returns the license files in a folder and in its parents, up to root.
func licensesFrom(folder, root string) (paths []string) {
	for ; strings.HasPrefix(folder, root); folder = filepath.Dir(folder) {
		entries, _ := os.ReadDir(folder) // go list has just read this folder
		for _, entry := range entries {
			if !entry.IsDir() && licenseName.MatchString(entry.Name()) && path.Ext(entry.Name()) != ".go" {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}

func ownLicense(folder string) file {
	text, _ := os.ReadFile("LICENSE") // a test checks that every package contains it
	return file{name: path.Join(folder, "LICENSE"), content: text}
}

func (b build) licenseFiles(folder string) []file {
	return []file{ownLicense(folder), {name: path.Join(folder, "THIRD_PARTY_LICENSES"), content: b.licenses}}
}
