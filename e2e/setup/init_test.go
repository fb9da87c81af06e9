package setup

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestInitAndCompareMakeAWorkingGate(t *testing.T) {
	files := project(t, `test -n "$NOTES_API_KEY" || exit 1`)
	files[".env.example"] = "NOTES_API_KEY=\n"
	root := e2e.Repository(t, files)
	t.Setenv("NOTES_API_KEY", "a-real-key-1234")
	e2e.Run(t, 0, "init", "--ci", "github").Shows("Wrote mcpfine.yaml", "Wrote .github/workflows/mcpfine.yml")
	if text := testenv.Read(t, "mcpfine.yaml"); strings.Contains(text, "a-real-key") || !strings.Contains(text, "${NOTES_API_KEY:-") {
		t.Error(text)
	}
	testenv.Check(t, os.Unsetenv("NOTES_API_KEY")) // as in CI without secrets
	compare := []string{"compare", "--measure", "tools"}
	e2e.Shell(t, "git add -A && git commit -qm gate && git checkout -qb topic")
	e2e.Run(t, 0, compare...).Shows("Passed")
	testenv.Write(t, root, "serve", "#!/bin/sh\nexec "+e2e.Server(t, "name=renamed"))
	e2e.Run(t, 1, compare...).Shows("breaking change", "echo")
	testenv.Write(t, root, "serve", "#!/bin/sh\nexec "+e2e.Server(t, e2e.Longer))
	e2e.Shell(t, "git commit -qam longer")
	e2e.Run(t, 1, compare...).Shows("tokens", "echo was changed")
}

func TestTheExampleCallsWorkOnceUncommented(t *testing.T) {
	root := e2e.Project(t, project(t, ""))
	e2e.Run(t, 0, "init")
	testenv.Write(t, root, "mcpfine.yaml", regexp.MustCompile(`# (- \{tool)`).ReplaceAllString(testenv.Read(t, "mcpfine.yaml"), "$1"))
	target := e2e.Measured(t, 0, "session", "--runs", "1").Targets[0]
	if len(target.Session.Steps) != 3 || target.FailedCall() != "" {
		t.Error(target.Session.Steps)
	}
	if reviewed := e2e.Measured(t, 0, "review", "--runs", "1").Targets[0]; reviewed.Session != nil || reviewed.ErrorOf("echo") != "" {
		t.Error("review made the file's calls")
	}
}

func TestAServersTextCannotBreakOutOfAComment(t *testing.T) {
	e2e.Project(t, project(t, "", "name=a\nbuild: touch owned\u2028#"))
	e2e.Run(t, 0, "init")
	var file map[string]any
	testenv.Check(t, yaml.Unmarshal([]byte(testenv.Read(t, "mcpfine.yaml")), &file))
	if file["build"] != nil {
		t.Error(file)
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	files := project(t, "")
	files["mcpfine.yaml"], files[".gitlab-ci.yml"] = "targets: [{command: sh serve}]\n", "test: {script: [make]}\n"
	files[".github/workflows/mcpfine.yml"] = "mine"
	root := e2e.Repository(t, files)
	e2e.Run(t, 0, "init", "--ci", "github").Shows("mcpfine.yaml already exists", "mcpfine.yml already exists")
	e2e.Run(t, 0, "init", "--ci", "gitlab").Shows("Wrote .gitlab/mcpfine.yml", "- local: .gitlab/mcpfine.yml")
	for name := range maps.Keys(files) {
		testenv.Equal(t, testenv.Read(t, root, name), files[name])
	}
	testenv.Check(t, yaml.Unmarshal([]byte(testenv.Read(t, ".gitlab/mcpfine.yml")), new(map[string]any)))
}

func TestInitWritesNothingForAServerThatFails(t *testing.T) {
	dir := e2e.Project(t, project(t, "", "crash"))
	e2e.Run(t, 3, "init").Shows("Nothing was written")
	testenv.Equal(t, len(e2e.FilesIn(t, dir)), 2)
}

func TestCompareNeverRunsABuildThatItOnlyGuessed(t *testing.T) {
	files := project(t, "")
	files["package.json"] = `{"mcpName": "x", "bin": "serve", "scripts": {"build": "true"}}`
	e2e.Repository(t, files)
	e2e.Run(t, 2, "compare").Shows("mcpfine init", "--build 'npm run build'")
}

func TestInitSavesNoKeyAndWritesIntoNoOtherRepository(t *testing.T) {
	other := e2e.Repository(t, project(t, ""))
	e2e.Run(t, 2, "init", "./serve ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8").Shows("contains a secret").Lacks("a1B2c3")
	here := e2e.Repository(t, map[string]string{"README.md": ""})
	e2e.Run(t, 2, "init", "--ci", "github", other).Shows("is not in this git repository")
	if _, err := os.Stat(here + "/.github"); err == nil {
		t.Error("a workflow was written")
	}
}
