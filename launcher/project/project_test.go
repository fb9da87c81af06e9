package project

import (
	"errors"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

type files = map[string]string

func enter(t *testing.T, project files) {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, ".git/HEAD", "")
	for name, text := range project {
		testenv.Write(t, dir, name, text)
	}
	t.Chdir(dir)
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
}

const (
	sdk       = `"dependencies": {"@modelcontextprotocol/sdk": "1"}`
	pyScripts = "[project]\nname = 'notes'\ndependencies = ['mcp>=1']\n[project.scripts]\nnotes = 'notes:main'\n"
)

func TestTheCommandAndTheBuildComeFromTheProjectsFiles(t *testing.T) {
	for name, c := range map[string]struct {
		project                  files
		command, build, notReady string
	}{
		"npm": {
			files{"package.json": `{"bin": "./dist/a.js", "scripts": {"build": "tsc"}, ` + sdk + `}`, "package-lock.json": "",
				"node_modules/x": "", "dist/a.js": ""},
			"node dist/a.js", "npm ci && npm run build", "",
		},
		"the declared package manager": {
			files{"package.json": `{"packageManager": "yarn@4", "main": "a.js", ` + sdk + `}`, "package-lock.json": "", "yarn.lock": "",
				".yarnrc.yml": ""},
			"node a.js", "yarn install --immutable", "its dependencies are not installed",
		},
		"the stdio executable": {
			files{"package.json": `{"bin": {"x-mcp-http": "h.js", "x-mcp": "s.js", "x-setup": "c.js"}, ` + sdk + `}`, "node_modules/x": ""},
			"node s.js", "npm install", "s.js does not exist",
		},
		"a start script, without its .env": {
			files{"package.json": `{"scripts": {"start": "tsc && node --env-file=.env out/m.js --stdio"}}`, "out/m.js": ""},
			"node out/m.js --stdio", "", "",
		},
		"a start script with a preloaded module and shell syntax": {
			files{"package.json": `{"main": "m.js", "scripts": {"compile": "x",
				"start": "A=b node -r ./r.js . --name 'a b' --port $PORT 2>&1"}}`,
				"m.js": ""},
			"node -r ./r.js m.js --name 'a b'", "npm run compile", "",
		},
		"arguments in server.json": {
			files{"package.json": `{"bin": "a.js"}`, "a.js": "", "server.json": `{"packages": [{"packageArguments": [
				{"type": "named", "name": "--transport", "value": "stdio"}, {"type": "named", "name": "--port"}]}]}`},
			"node a.js --transport stdio", "", "",
		},
		"the only server of a workspace": {
			files{"package.json": `{"scripts": {"build": "x"}}`, "pnpm-workspace.yaml": "", "pnpm-lock.yaml": "", "node_modules/x": "",
				"packages/mcp/package.json": `{"bin": "a.js", ` + sdk + `}`, "packages/mcp/a.js": "",
				"packages/cli/package.json": `{"bin": "a.js"}`, "examples/one/package.json": `{"bin": "a.js", ` + sdk + `}`},
			"node a.js", "cd ../.. && pnpm install --frozen-lockfile && pnpm run build", "",
		},
		"uv, beside a package.json for tooling": {
			files{"pyproject.toml": pyScripts, "uv.lock": "", "package.json": `{"bin": "lint.js"}`},
			".venv/bin/notes", "uv sync --frozen", ".venv/bin/notes does not exist",
		},
		"pip": {
			files{"requirements.txt": "fastmcp\n", "server.py": "", "venv/pyvenv.cfg": "", "venv/bin/python": ""},
			"venv/bin/python server.py", "python3 -m venv venv && venv/bin/pip install -r requirements.txt", "",
		},
		"fastmcp.json": {
			files{"fastmcp.json": `{"source": {"path": "s.py", "entrypoint": "app"}}`},
			".venv/bin/fastmcp run s.py:app", "python3 -m venv .venv && .venv/bin/pip install fastmcp", ".venv/bin/fastmcp does not exist",
		},
		"an MCPB manifest": {
			files{"s/i.js": "", "manifest.json": `{"server": {"entry_point": "s/i.js",
				"mcp_config": {"command": "node", "args": ["${__dirname}/s/i.js", "${user_config.folder}"]}},
				"user_config": {"folder": {"type": "directory", "default": "${HOME}/Documents"}}}`},
			"node ./s/i.js .", "", "",
		},
		"Go, with the subcommand in its Dockerfile": {
			files{"go.mod": "module example.com/notes-mcp/v2\n", "cmd/notes-mcp/main.go": "package main",
				"cmd/mcpcurl/main.go": "package main",
				"Dockerfile":          `CMD ["stdio"]`},
			"bin/notes-mcp stdio", "go build -o bin/notes-mcp ./cmd/notes-mcp", "it has no compiled executable",
		},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.project)
			s, err := FindOne(".")
			testenv.Check(t, err)
			testenv.Equal(t, []string{launcher.Join(s.Command), s.Build, s.NotReady}, []string{c.command, c.build, c.notReady})
		})
	}
}

func TestSeveralServersAreAllListed(t *testing.T) {
	enter(t, files{"a/pyproject.toml": pyScripts, "b/package.json": `{"bin": {"one": "1.js", "two": "2.js"}, ` + sdk + `}`})
	_, err := FindOne(".")
	ambiguous, _ := errors.AsType[*AmbiguousError](err)
	testenv.Equal(t, ambiguous, &AmbiguousError{Choices: []string{"a", "node b/1.js", "node b/2.js"}})
}

func TestABrokenManifestIsNamed(t *testing.T) {
	for name, text := range (files{"package.json": `{"bin": }`, "pyproject.toml": "[project"}) {
		enter(t, files{name: text})
		if _, err := FindOne("."); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func references(t interface{ Fatal(...any) }) (all []string) {
	s, err := FindOne(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range s.Variables {
		all = append(all, v.Reference())
	}
	return all
}

func TestOnlyVariablesThatNeedAValueGetAPlaceholder(t *testing.T) {
	enter(t, files{
		"package.json": `{"bin": "a.js"}`, ".env": "OTHER_TOKEN=real",
		"server.json": `{"packages": [{"environment_variables": [
			{"name": "REGION", "is_required": true, "default": "eu"}, {"name": "X"}]}]}`,
		".env.example": "\ufeffexport API_KEY=sk-0123456789abcdef\r\nPORT=3000\r\nJIRA_URL=https://your-company.example\r\n" +
			"# Optional\r\nEXTRA_TOKEN=\r\n#OLD_TOKEN=x\r\nUSE_AUTH=false\r\nHTTPS_PROXY=http://your-proxy\r\nUSER_EMAIL=\r\n",
	})
	testenv.Equal(t, references(t), []string{
		"${REGION:-eu}", "${API_KEY:-mcpfine-placeholder}", "${JIRA_URL:-https://mcpfine-placeholder.example.com}",
		"${USER_EMAIL:-mcpfine-placeholder@example.com}",
	})
}

// Authors sometimes commit a real key in .env.example.
func TestAnExampleValueIsNeverCopied(t *testing.T) {
	enter(t, files{"package.json": `{"bin": "a.js"}`})
	rapid.Check(t, func(r *rapid.T) {
		line := rapid.StringMatching(`(export )?[A-Z]{1,5}_(KEY|URL|HOST|ID) ?= ?["']?(https://)?`).Draw(r, "start") + "s3cr3t" +
			rapid.StringMatching(`[ -~]{0,20}`).Draw(r, "rest")
		if err := os.WriteFile(".env.example", []byte(line), 0o600); err != nil || strings.Contains(strings.Join(references(r), ""),
			"s3cr3t") {
			r.Fatal(err, references(r))
		}
	})
}

func TestABuildChangesFolderOnlyOnce(t *testing.T) {
	testenv.Equal(t, InFolder("packages/mcp", "cd ../.. && npm ci"), "npm ci")
	testenv.Equal(t, InFolder("js/packages/mcp", "cd ../.. && npm ci"), "cd js && npm ci")
	testenv.Equal(t, InFolder("my server", "npm ci"), "cd 'my server' && npm ci")
	testenv.Equal(t, InFolder(".", "cd .. && npm ci"), "cd .. && npm ci")
}

func TestOnlyPlainSettingsAreSaved(t *testing.T) {
	for pair, isSaved := range map[string]bool{
		"TOOLSETS=repos,issues,actions": true, "REGION=us-east-1": true, "MODE=readOnly": true, "TIMEOUT_MS=300000": true,
		"LOGIN=admin/sunshine": false, "API_KEY=abc": false, "SEED=x8Kq2LmP0zR4": false,
	} {
		if name, value, _ := strings.Cut(pair, "="); (Given(name, value).Fallback == value) != isSaved {
			t.Errorf("%s: saved should be %t", pair, isSaved)
		}
	}
}
