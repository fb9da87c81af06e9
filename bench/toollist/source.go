package toollist

import (
	"io/fs"
	"os"
	"path/filepath"

	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/server"
	"github.com/mcpfine/mcpfine/launcher/server/native"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

var consoleImport = lazy.Regexp(`(?m)^from (\w+)`)

// sourceOf returns the folder that contains a server's own code. isProject is true if its subfolders also belong to the server.
func sourceOf(job *bench.Job) (folder string, isProject bool) {
	id := job.Identity
	switch install := job.Target.Install; {
	case install != nil && install.Ecosystem == launcher.PyPI:
		script, _ := os.ReadFile(install.Entry)
		if module := consoleImport().FindSubmatch(script); module != nil {
			found, _ := fs.Glob(os.DirFS(install.Dir), "venv/lib/*/site-packages/"+string(module[1]))
			packageDir := "absent" // a folder that does not exist, so that no files are found
			if len(found) > 0 {
				packageDir = found[0]
			}
			return filepath.Join(install.Dir, packageDir), true
		}
	case id == nil:
	case id.Project != "":
		return id.Project, true
	case id.Entry != "":
		return filepath.Dir(id.Entry), false
	}
	return "", false
}

// sdkOf returns the advice package's name for a server's SDK. Most tool definitions do not reveal which SDK generated them.
func sdkOf(id *server.Identity) string {
	switch {
	case id == nil:
		return ""
	case id.SDK == native.GoSDK:
		return advice.GoSDK
	case strings.HasPrefix(id.SDK, "@modelcontextprotocol/"):
		return advice.TypeScriptSDK
	}
	return ""
}

// serverClassOf searches a Python server's source for its server class, which depends on the SDK version.
func serverClassOf(job *bench.Job) string {
	folder, isProject := sourceOf(job)
	if folder == "" {
		return ""
	}
	for _, name := range sourceFiles(folder, isProject) {
		if filepath.Ext(name) != ".py" {
			continue
		}
		code, _ := os.ReadFile(filepath.Join(folder, name))
		if class := advice.PythonServerClass(string(code)); class != "" {
			return class
		}
	}
	return ""
}
