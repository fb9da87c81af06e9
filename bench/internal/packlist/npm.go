package packlist

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher/server/node"
)

const (
	// npmDefaultIgnores apply in every folder, unless a later rule includes the file again.
	npmDefaultIgnores = `{.npmignore,.gitignore,.git,.svn,.hg,CVS,.npmrc,.DS_Store,npm-debug.log,.*.swp,._*,*.orig}
		/{.lock-wscript,.wafpickle-*,build/config.gypi,archived-packages/**}`
	// npmForcedRules apply in the project's root folder, and override its "files" list and its ignore files.
	npmForcedRules = `!/package.json !/{readme,copying,license,licence}{,.*[^~$]}
		.npmrc /{.git,node_modules,package-lock.json,yarn.lock,pnpm-lock.yaml,bun.lockb}`
)

// NPM lists the files that npm pack would include. It returns nil if the manifest has neither "name" nor "files", like a
// package.json in a home folder that only lists dependencies.
func NPM(project string, manifest *jsontree.Node) []string {
	listed := manifest.Get("files")
	if manifest.Get("name") == nil && listed == nil {
		return nil
	}
	skips := parseRules(strings.Fields(npmDefaultIgnores)...)
	patterns, named := splitFilesList(project, listed)
	return walk(project, nil, func(folder string) []rule {
		own := readRules(filepath.Join(project, folder), ".npmignore", ".gitignore")
		if folder != "" {
			return slices.Concat(skips, own, parseRules(namedIn(folder, named)...))
		}
		if listed != nil {
			own = parseRules(append([]string{"*"}, patterns...)...)
		}
		forced := slices.Concat(named, strings.Fields(npmForcedRules), entryPoints(project, manifest))
		return slices.Concat(skips, workspaceRules(project), own, parseRules(forced...))
	})
}

// splitFilesList converts the "files" list to rules. Entries that name an existing file are returned separately, because they
// take precedence over the patterns.
func splitFilesList(project string, listed *jsontree.Node) (patterns, named []string) {
	for _, item := range listed.Items() {
		entry := item.Str()
		if strings.HasPrefix(entry, "./") {
			entry = entry[1:]
		}
		if strings.HasSuffix(entry, "/*") {
			entry += "*"
		}
		switch info, err := os.Lstat(filepath.Join(project, strings.TrimLeft(entry, "!"))); {
		case err != nil:
			patterns = append(patterns, "!"+entry)
		case info.IsDir():
			patterns = append(patterns, "!"+entry, "!"+entry+"/**")
		default:
			named = slices.Insert(named, 0, "!"+entry)
		}
	}
	return patterns, named
}

// namedIn returns rules for the named files that override a folder's own ignore file. npm does this only one level down.
func namedIn(folder string, named []string) (rules []string) {
	for _, line := range named {
		if dir, file := path.Split(strings.TrimPrefix(line[1:], "/")); dir == folder+"/" && !strings.Contains(folder, "/") {
			rules = append(rules, "!"+file)
		}
	}
	return rules
}

// entryPoints returns rules that include the "browser", "main" and "bin" files, which npm always packs.
func entryPoints(project string, manifest *jsontree.Node) (rules []string) {
	rules = []string{"!/" + manifest.Get("browser").Str(), "!/" + manifest.Get("main").Str()}
	bin := manifest.Get("bin")
	for _, program := range append(bin.Items(), bin) {
		rules = append(rules, "!"+path.Clean("/"+program.Str()))
	}
	if folder := path.Clean("/" + manifest.Get("directories", "bin").Str())[1:]; bin == nil && folder != "" {
		_ = fs.WalkDir(os.DirFS(project), folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && entry.Name()[0] != '.' {
				rules = append(rules, "!/"+name)
			}
			return nil
		})
	}
	return rules
}

// workspaceRules returns the rules of the ignore files between a workspace root and the project, if the project is a member.
func workspaceRules(project string) (rules []rule) {
	for dir := filepath.Dir(project); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		rules = append(readRules(dir, ".npmignore", ".gitignore"), rules...)
		manifest := node.Manifest(dir)
		member, _ := filepath.Rel(dir, project)
		for _, pattern := range cmp.Or(manifest.Get("workspaces", "packages"), manifest.Get("workspaces")).Items() {
			for _, g := range parseGlobs(path.Clean(pattern.Str())) {
				if isMember, _ := g.match(strings.Split(filepath.ToSlash(member), "/")); isMember {
					return rules
				}
			}
		}
	}
	return nil
}
