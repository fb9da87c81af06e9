package setup

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/run/internal/worktree"
	"github.com/mcpfine/mcpfine/run/plan"
)

// Services lists the CI services for which a workflow can be written.
var Services = []string{"github", "gitlab"}

// Workflow is a CI job that runs mcpfine compare on every pull request.
type Workflow struct {
	// Path is relative to the current directory.
	Path    string
	Content []byte
	// Include, if set, is the path that the user has to include from their .gitlab-ci.yml.
	Include string
}

// job has what the workflow templates need to know about a project.
type job struct {
	// Name tells the jobs of a monorepo apart, and Dir is the folder of mcpfine.yaml within the repository.
	Name, Dir string
	// Uses has the names of the programs that the build and the server run, such as pnpm.
	Uses map[string]bool
	// NodeVersion is a major version. GoModule is the path of go.mod within the repository.
	NodeVersion, GoModule string
}

var (
	unsafeInName = lazy.Regexp(`[^a-z0-9]+`)
	majorVersion = lazy.Regexp(`^v?(\d+)`)
)

// NewWorkflow returns the workflow for the mcpfine.yaml in a folder. It installs the toolchains that the file's commands use.
func NewWorkflow(ctx context.Context, service, folder string, file plan.Source) (w Workflow, err error) {
	checkout, err := worktree.Find(ctx)
	if err != nil {
		return w, err
	}
	root := cmp.Or(strings.Repeat("../", strings.Count(checkout.Prefix, "/")), ".")
	if !isInRepository(root, folder) {
		return w, fmt.Errorf("%s is not in this git repository; run mcpfine init from inside that folder", folder)
	}
	j := job{Name: "mcpfine", Dir: inRepository(root, folder), Uses: programsOf(file), NodeVersion: "22"}
	if j.Dir != "." {
		j.Name += "-" + strings.Trim(unsafeInName().ReplaceAllString(strings.ToLower(j.Dir), "-"), "-")
	}
	serverDir := file.Entries[0].Dir
	for _, dir := range []string{root, serverDir} {
		pinned, _ := textfile.Read(filepath.Join(dir, ".nvmrc"))
		if match := majorVersion().FindSubmatch(pinned); match != nil {
			j.NodeVersion = string(match[1])
		}
		if paths.Exists(dir, "go.mod") {
			j.GoModule = inRepository(root, filepath.Join(dir, "go.mod"))
		}
	}
	switch {
	case service == "github":
		w.Path = filepath.Join(root, ".github", "workflows", j.Name+".yml")
	case paths.Exists(root, ".gitlab-ci.yml") && !isGenerated(filepath.Join(root, ".gitlab-ci.yml"), j.Name):
		w.Include = ".gitlab/" + j.Name + ".yml"
		w.Path = filepath.Join(root, w.Include)
	default:
		w.Path = filepath.Join(root, ".gitlab-ci.yml")
	}
	w.Content, err = render(service+".yml", j)
	return w, err
}

// isGenerated reports whether a pipeline already has the job, because an earlier run of init wrote it.
func isGenerated(path, name string) bool {
	text, _ := textfile.Read(path)
	return strings.Contains(string(text), "\n"+name+":")
}

// isInRepository reports whether a folder is below the repository's root, and not in a repository of its own.
func isInRepository(root, folder string) bool {
	relative := filepath.FromSlash(inRepository(root, folder))
	if !filepath.IsLocal(relative) {
		return false
	}
	for ; relative != "."; relative = filepath.Dir(relative) {
		if paths.Exists(root, relative, ".git") {
			return false
		}
	}
	return true
}

// inRepository returns a path relative to the repository's root, with forward slashes.
func inRepository(root, path string) string {
	root, _ = filepath.Abs(root)
	path, _ = filepath.Abs(path)
	relative, _ := paths.Relative(root, path)
	return relative
}

// toolchains maps each program to the toolchain that provides it. A program that is its own toolchain is not listed.
var toolchains = map[string]string{
	"npm": "node", "npx": "node", "pnpm": "node", "yarn": "node", "python3": "python", "pip": "python", "uvx": "uv",
}

func programsOf(file plan.Source) map[string]bool {
	words := strings.FieldsFunc(file.Build, func(r rune) bool { return strings.ContainsRune(" \n&;|()", r) })
	for _, entry := range file.Entries {
		words = slices.Concat(words, entry.Command[:min(1, len(entry.Command))])
	}
	uses := map[string]bool{}
	for _, word := range words {
		uses[word], uses[toolchains[word]] = true, true
	}
	return uses
}
