package e2e

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// FilesIn returns the text of each file in dir that is not hidden, keyed by its relative path.
func FilesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	testenv.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, ".") {
			files[name] = testenv.Read(t, dir, name)
		}
		return err
	}))
	return files
}

// Blocks returns the fenced code blocks of a Markdown page that have the given language tag.
func Blocks(page, kind string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+kind+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

// OneTool is a tool list with a single tool.
const OneTool = `[{"name": "find", "description": "Find a note.",
	"inputSchema": {"type": "object", "properties": {"id": {"title": "Id", "type": "string", "format": "uuid"}}}}]`

// SavedTools writes a tool list to a file, and returns its path.
func SavedTools(t *testing.T, text string) string {
	t.Helper()
	return testenv.Write(t, t.TempDir(), "tools.json", text)
}

// Released is the folder of files that earlier releases wrote, relative to the module's root.
const Released = "cmd/mcpfine/testdata/released"

// Project writes files into a new folder, and makes it the test's working directory.
func Project(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		testenv.Write(t, dir, name, content)
	}
	t.Chdir(dir)
	return dir
}

// ListFiles is a shell script whose output changes if any file under the current folder changes.
const ListFiles = `find . -type f -exec cksum {} + | sort; find . | sort`
