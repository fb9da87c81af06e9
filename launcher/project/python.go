package project

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
)

type pyproject struct {
	Project struct {
		Name    string            `toml:"name"`
		Scripts map[string]string `toml:"scripts"`
	} `toml:"project"`
	Tool struct {
		Poetry struct {
			Name    string         `toml:"name"`
			Scripts map[string]any `toml:"scripts"`
		} `toml:"poetry"`
	} `toml:"tool"`
}

// pythonSDK matches a requirement on an MCP SDK, in pyproject.toml or requirements.txt.
var pythonSDK = lazy.Regexp(`(?m)(^|["'])(mcp|fastmcp)\s*($|["'\[<>=~!(;@])`)

// inPythonProject returns a server for each script in pyproject.toml. Without one, it looks for a main module or a main file.
func inPythonProject(dir string) (servers []Server, err error) {
	text := readText(dir, "pyproject.toml")
	if text == "" && !paths.Exists(dir, "requirements.txt") {
		return nil, nil
	}
	var file pyproject
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, "pyproject.toml"), err)
	}
	owner := cmp.Or(file.Project.Name, file.Tool.Poetry.Name)
	add := func(name, source, program string, args ...string) {
		s := inEnvironment(dir, program, args...)
		s.name, s.owner, s.Sources = name, owner, []string{source}
		s.usesSDK = pythonSDK().MatchString(text + "\n" + readText(dir, "requirements.txt"))
		servers = append(servers, s)
	}
	scripts := maps.Collect(maps.All(file.Project.Scripts))
	for name, function := range file.Tool.Poetry.Scripts {
		scripts[name] = fmt.Sprint(function)
	}
	functions := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		if !functions[scripts[name]] || name == owner { // the others are aliases
			add(name, "the script "+name+" in pyproject.toml", name)
		}
		functions[scripts[name]] = true
	}
	module := strings.ReplaceAll(owner, "-", "_")
	if servers == nil && module != "" && (paths.Exists(dir, module, "__main__.py") || paths.Exists(dir, "src", module, "__main__.py")) {
		add(owner, module+"/__main__.py", "python", "-m", module)
	}
	for _, main := range []string{"server.py", "mcp_server.py", "main.py", "app.py", "src/server.py", "src/main.py"} {
		if servers == nil && paths.Exists(dir, main) {
			add(main, "the file "+main, "python", main)
		}
	}
	return servers, nil
}

// inFastMCPJSON returns the server that fastmcp.json describes. It is started over stdio, whatever transport the file names.
func inFastMCPJSON(dir string) ([]Server, error) {
	config, err := readJSON(dir, "fastmcp.json")
	source := config.Get("source", "path").Str()
	if source == "" {
		return nil, err
	}
	if entry := config.Get("source", "entrypoint").Str(); entry != "" {
		source += ":" + entry
	}
	s := inEnvironment(dir, "fastmcp", "run", source)
	s.Sources, s.usesSDK = []string{"fastmcp.json"}, true
	if !paths.Exists(dir, "pyproject.toml") && !paths.Exists(dir, "requirements.txt") {
		install := []string{defaultVenv + "/bin/pip", "install", "fastmcp"}
		for _, dependency := range config.Get("environment", "dependencies").Items() {
			install = append(install, dependency.Str())
		}
		s.Build = steps("python3 -m venv "+defaultVenv, launcher.Join(install))
	}
	for _, pair := range config.Get("deployment", "env").Items() {
		if strings.Contains(pair.Text, "${") {
			s.require(pair.Key, "", "fastmcp.json")
		} else {
			s.preset(pair.Key, pair.Text, "fastmcp.json")
		}
	}
	return []Server{s}, nil
}

const defaultVenv = ".venv"

// inEnvironment returns a server that runs a program from the project's own virtual environment, or else from the activated one.
// It never uses "uv run", which would install packages.
func inEnvironment(dir, program string, args ...string) (s Server) {
	venv := projectVenv(dir)
	built := cmp.Or(venv, defaultVenv)
	if root, _ := findUp(dir, "uv.lock"); root != "" {
		built, s.Build = path.Join(root, defaultVenv), "uv sync --frozen"
	} else {
		built = path.Base(built)
		s.Build = steps("python3 -m venv "+built, pipInstall(dir, built))
	}
	s.BuiltCommand = append([]string{programIn(built, program)}, args...)
	for _, environment := range []string{venv, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		found := programIn(environment, program)
		if environment != "" && (filepath.IsAbs(found) && paths.Exists(found) || !filepath.IsAbs(found) && paths.Exists(dir, found)) {
			s.Command = append([]string{found}, args...)
			return s
		}
	}
	s.Command, s.NotReady = s.BuiltCommand, s.BuiltCommand[0]+" does not exist"
	return s
}

// projectVenv returns the virtual environment in dir or a parent, relative to dir, or "".
func projectVenv(dir string) string {
	folder, config := findUp(dir, ".venv/pyvenv.cfg", "venv/pyvenv.cfg", "env/pyvenv.cfg")
	if config == "" {
		return ""
	}
	return path.Join(folder, path.Dir(config))
}

// pipInstall returns the command that installs the project into a venv. A pyproject.toml that only configures tools is not a package.
func pipInstall(dir, venv string) string {
	isAPackage := strings.Contains(readText(dir, "pyproject.toml"), "[project]") || paths.Exists(dir, "poetry.lock")
	if !isAPackage && paths.Exists(dir, "requirements.txt") {
		return programIn(venv, "pip") + " install -r requirements.txt"
	}
	return programIn(venv, "pip") + " install -e ."
}

func programIn(environment, program string) string {
	if runtime.GOOS == "windows" {
		return path.Join(filepath.ToSlash(environment), "Scripts", program+".exe")
	}
	return path.Join(environment, "bin", program)
}

// pythonFor returns the interpreter for a script: that of its project, or else the one on PATH, which may be an activated venv's.
func pythonFor(script string) string {
	if venv := projectVenv(filepath.Dir(script)); venv != "" {
		return programIn(filepath.Join(filepath.Dir(script), venv), "python")
	}
	if _, err := exec.LookPath("python3"); err != nil {
		return "python"
	}
	return "python3"
}
