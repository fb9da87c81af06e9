package footprint

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestPythonAuditHandlesMetapackagesAndExtras(t *testing.T) {
	venv, project := t.TempDir(), t.TempDir()
	install := func(name, requires, record string) {
		info := filepath.Join("lib", "python3", "site-packages", name+"-1.dist-info")
		testenv.Write(t, venv, filepath.Join(info, "METADATA"), "Name: "+name+"\nVersion: 1\n"+requires)
		testenv.Write(t, venv, filepath.Join(info, "RECORD"), record)
	}
	install("kit", "Requires-Dist: kit-slim\n", "")
	install("kit-slim", "Requires-Dist: brought\n", "kit/__init__.py,,\n")
	install("brought", "", "brought/__init__.py,,\n")
	install("idle", "", "idle.py,,\n")
	install("optional", "", "optional.py,,\n")
	testenv.Write(t, project, "pyproject.toml",
		"[project]\nname = 'app'\ndependencies = ['kit', 'idle']\noptional-dependencies = {more = ['optional']}\n")
	script := testenv.Write(t, project, "app/__init__.py", "import os\nfrom kit import Server\nimport brought\nimport optional\n")

	in, err := pythonPackages(venv, project)
	testenv.Check(t, err)
	found := in.audit(script)
	testenv.Equal(t, [][]string{slices.Sorted(maps.Keys(found.suspects)), found.unused}, [][]string{{"brought"}, {"idle"}})
}
