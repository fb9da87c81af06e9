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

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|ofl)([-._](md|txt|[a-z0-9-]+))?$`)

// licencesOf gathers the licences of Go and of every package that is linked in. Those of a font stand in or above its package.
func licencesOf(p platform) (text []byte, err error) {
	const each = "{{if .Standard}}Go\t{{.Root}}\t{{.Root}}" +
		"{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	listing, err := output(p.env(), "go", "list", "-deps", "-f", each, command)
	if err != nil {
		return nil, err
	}
	found := map[string]string{} // paths, by their headings
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		module, root, folder := fields[0], fields[1], fields[2]
		paths := licencesFrom(folder, root)
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no licence file, and so cannot be released", module)
		}
		for _, name := range paths {
			found[module+filepath.ToSlash(strings.TrimPrefix(name, root))] = name
		}
	}
	text = []byte(preamble)
	for _, heading := range slices.Sorted(maps.Keys(found)) {
		licence, err := os.ReadFile(found[heading])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n===== %s =====\n\n%s", heading, licence)
	}
	return text, nil
}

const preamble = `mcpfine holds the code and fonts of the projects below, under their own licences.
Its tables of tokens are made from the vocabularies of OpenAI's tiktoken (MIT licence), as tiktoken-go-loader has them.
`

// licencesFrom looks in a folder, and in each above it as far as the root.
func licencesFrom(folder, root string) (paths []string) {
	for ; strings.HasPrefix(folder, root); folder = filepath.Dir(folder) {
		entries, _ := os.ReadDir(folder) // go has just listed it
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) && path.Ext(entry.Name()) != ".go" {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}

func ownLicence(folder string) file {
	text, _ := os.ReadFile("LICENSE") // a test looks for it in every package
	return file{name: path.Join(folder, "LICENSE"), content: text}
}

func (b build) licenceFiles(folder string) []file {
	return []file{ownLicence(folder), {name: path.Join(folder, "THIRD_PARTY_LICENSES"), content: b.licences}}
}
