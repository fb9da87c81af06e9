package toollist

import (
	"cmp"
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

// sourceOf is the folder of a server's own code, and whether it is a project, whose folders are all the server's.
func sourceOf(job *bench.Job) (folder string, isProject bool) {
	id := cmp.Or(job.Identity, &server.Identity{})
	switch install := job.Target.Install; {
	case install != nil && install.Ecosystem == launcher.PyPI:
		script, _ := os.ReadFile(install.Entry)
		if module := consoleImport().FindSubmatch(script); module != nil {
			found, _ := fs.Glob(os.DirFS(install.Dir), "venv/lib/*/site-packages/"+string(module[1]))
			return filepath.Join(install.Dir, cmp.Or(append(found, "absent")...)), true
		}
	case id.Project != "":
		return id.Project, true
	case id.Entry != "":
		return filepath.Dir(id.Entry), false
	}
	return "", false
}

// sdkOf is the SDK as the token advice names it, since most tool definitions do not show which SDK wrote them.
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

// serverClassOf reads a Python server's source for the class that its version of the SDK has.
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
