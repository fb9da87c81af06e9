package footprint

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcpfine/mcpfine/bench/internal/packlist"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// distribution is one .dist-info folder.
type distribution struct {
	dir    string
	fields map[string][]string
}

func (d distribution) field(name string) string { return strings.Join(d.fields[name], ",") }

var (
	requirement = lazy.Regexp(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?`)
	extraMarker = lazy.Regexp(`extra\s*==\s*["']([^"']+)["']`)
	separators  = lazy.Regexp(`[-_.]+`)
)

func normalized(name string) string {
	return separators().ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "-")
}

// pythonPackages counts the project's dependencies in a virtual environment, transitively, which excludes development tools.
// If the project does not declare its dependencies, it counts every package except pip, setuptools and wheel.
func pythonPackages(venv, project string) (*installed, error) {
	all, err := distributions(venv)
	if err != nil {
		return nil, err
	}
	queue, settings, err := declared(project)
	if err != nil {
		return nil, err
	}
	for _, line := range queue {
		name := requirement().FindStringSubmatch(line)
		conditional := strings.Contains(line, ";") // an environment marker may exclude it on this machine
		if name != nil && !conditional && all[normalized(name[1])].dir == "" {
			return nil, fmt.Errorf("%s is not installed in %s; install the project's dependencies first", name[1], venv)
		}
	}
	in, isDeclared := newInstalled("python"), queue != nil
	if project != "" {
		project, _ = filepath.Abs(project)
		project, _ = filepath.EvalSymlinks(project)
		in.addOwn(project, settings.filesInWheel(project))
	}
	own := normalized(settings.Project.Name)
	if isDeclared {
		in.declarations = in.pythonDeclarations(own, queue, slices.Concat(slices.Collect(maps.Values(settings.Project.Extras))...), all)
	} else {
		queue = slices.DeleteFunc(slices.Sorted(maps.Keys(all)), isInstaller)
	}
	return in, in.followRequirements(queue, all)
}

// installedFromPyPI counts a virtual environment that mcpfine created for one package.
func installedFromPyPI(venv, name string) (*installed, error) {
	in, err := pythonPackages(venv, "")
	all, _ := distributions(venv)
	if own := all[normalized(name)]; err == nil && own.dir != "" {
		in.own = in.packages[slices.IndexFunc(in.packages, func(p *pkg) bool { return p.Name == own.field("Name") })]
		in.declarations = in.pythonDeclarations(normalized(name), own.fields["Requires-Dist"], nil, all)
	}
	return in, err
}

// pythonDeclarations treats optional extras as declared: the code may import them, although a default install omits them.
func (in *installed) pythonDeclarations(own string, requirements, extras []string, all map[string]distribution) *declarations {
	d := &declarations{count: func(name string) error { return in.followRequirements([]string{name}, all) }}
	conditional := map[string]bool{}
	for _, line := range requirements {
		if match := requirement().FindStringSubmatch(line); match != nil {
			d.direct, conditional[normalized(match[1])] = append(d.direct, normalized(match[1])), strings.Contains(line, ";")
		}
	}
	providers := map[string][]string{} // several packages may share a namespace, such as google
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, module := range all[name].modules() {
			providers[module] = append(providers[module], name)
		}
	}
	d.installedAs = func(module string) (string, func(string) bool) {
		names := providers[module]
		isOptional := func(line string) bool {
			match := requirement().FindStringSubmatch(line)
			return match != nil && slices.Contains(names, normalized(match[1])) && !slices.Contains(d.direct, normalized(match[1]))
		}
		if len(names) == 0 || slices.Contains(names, own) || slices.ContainsFunc(extras, isOptional) {
			return "", nil
		}
		name := names[max(0, slices.IndexFunc(names, func(name string) bool { return slices.Contains(d.direct, name) }))]
		start := filepath.Join(filepath.Base(filepath.Dir(all[name].dir)), module)
		if slices.Contains(d.direct, normalized(module)) && len(all[normalized(module)].modules()) == 0 {
			name = normalized(module) // a metapackage declares the package that has its code, as fastmcp does for fastmcp-slim
		}
		return name, func(path string) bool {
			return strings.Contains(path, start+".") || strings.Contains(path, start+string(filepath.Separator))
		}
	}
	d.mayGoUnimported = func(name string) bool {
		isShared := func(module string) bool { return len(providers[module]) > 1 }
		return conditional[name] || len(all[name].modules()) == 0 || slices.ContainsFunc(all[name].modules(), isShared)
	}
	return d
}

var topModule = lazy.Regexp(`(?m)^(\w+)(?:/[^,]*)?\.(?:py|[\w.-]*so|[\w.-]*pyd),`)

// modules returns the distribution's top-level modules.
func (d distribution) modules() (names []string) {
	text, _ := os.ReadFile(filepath.Join(d.dir, "RECORD"))
	for _, match := range topModule().FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isInstaller(name string) bool { return name == "pip" || name == "setuptools" || name == "wheel" }

// followRequirements counts the required distributions and their transitive dependencies.
func (in *installed) followRequirements(queue []string, all map[string]distribution) (err error) {
	type need struct{ name, extra string }
	followed := map[need]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		match := requirement().FindStringSubmatch(queue[0])
		if match == nil {
			continue
		}
		for _, extra := range append(strings.Split(match[2], ","), "") {
			n := need{normalized(match[1]), normalized(extra)}
			d, present := all[n.name]
			if !present || followed[n] {
				continue
			}
			followed[n] = true
			queue = append(queue, d.requirements(n.extra)...)
			if n.extra == "" && !slices.ContainsFunc(in.packages, func(p *pkg) bool { return p.Name == d.field("Name") }) {
				err = errors.Join(err, in.addDistribution(d))
			}
		}
	}
	return err
}

// requirements returns the requirements of an extra, or those of the package itself if extra is "".
func (d distribution) requirements(extra string) (lines []string) {
	namesExtra := func(marker []string) bool { return normalized(marker[1]) == extra }
	for _, line := range d.fields["Requires-Dist"] {
		markers := extraMarker().FindAllStringSubmatch(line, -1)
		if markers == nil && extra == "" || slices.ContainsFunc(markers, namesExtra) {
			lines = append(lines, line)
		}
	}
	return lines
}

// distributions returns the packages in a virtual environment, keyed by normalized name.
func distributions(venv string) (map[string]distribution, error) {
	venv, _ = filepath.Abs(venv)
	venv, err := filepath.EvalSymlinks(venv)
	if err != nil {
		return nil, err
	}
	unix, _ := fs.Glob(os.DirFS(venv), "lib/*/site-packages/*.dist-info")
	windows, _ := fs.Glob(os.DirFS(venv), "Lib/site-packages/*.dist-info")
	all := map[string]distribution{}
	for _, dir := range append(unix, windows...) {
		d := distribution{filepath.Join(venv, dir), map[string][]string{}}
		text, err := os.ReadFile(filepath.Join(d.dir, "METADATA"))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			line = strings.TrimRight(line, "\r\n")
			if line == "" {
				break
			}
			name, value, _ := strings.Cut(line, ": ")
			d.fields[name] = append(d.fields[name], value)
		}
		all[normalized(d.field("Name"))] = d
	}
	return all, nil
}

// pyProject is the part of pyproject.toml that has the project's name, its dependencies and the folders of its wheel.
type pyProject struct {
	Project struct {
		Name         string
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Tool struct {
		Hatch struct {
			Build struct {
				Targets struct{ Wheel struct{ Packages []string } }
			}
		}
	}
}

func (p pyProject) filesInWheel(dir string) []string {
	return packlist.Wheel(dir, strings.ReplaceAll(normalized(p.Project.Name), "-", "_"), p.Tool.Hatch.Build.Targets.Wheel.Packages)
}

// addEditable counts the source files of an editable install, since the environment contains only a link to them.
func (in *installed) addEditable(p *pkg, d distribution) {
	text, _ := os.ReadFile(filepath.Join(d.dir, "direct_url.json"))
	origin, _ := jsontree.Parse(text)
	address, err := url.Parse(origin.Get("url").Str())
	if err != nil || !origin.Get("dir_info", "editable").Is('t') {
		return
	}
	dir := realPath(filepath.FromSlash(address.Path))
	_, settings, _ := declared(dir)
	settings.Project.Name = d.field("Name")
	in.addFiles(p, dir, settings.filesInWheel(dir))
}

// declared reads a project's direct dependencies from pyproject.toml or requirements.txt. They are nil if neither lists them all.
func declared(project string) (requirements []string, settings pyProject, err error) {
	if project == "" {
		return nil, settings, nil
	}
	if text, err := textfile.Read(filepath.Join(project, "pyproject.toml")); err == nil {
		if err := toml.Unmarshal(text, &settings); err != nil {
			return nil, settings, fmt.Errorf("%s: %w", filepath.Join(project, "pyproject.toml"), err)
		}
		if settings.Project.Dependencies != nil {
			return settings.Project.Dependencies, settings, nil
		}
	}
	text, _ := textfile.Read(filepath.Join(project, "requirements.txt"))
	if len(text) == 0 || indirect().Match(text) {
		return nil, settings, nil
	}
	return strings.Split(string(text), "\n"), settings, nil
}

// indirect matches a line that refers to requirements elsewhere: an include, a path or a URL.
var indirect = lazy.Regexp(`(?m)^\s*(-[re]\b|--(requirement|editable)|[./]|[\w+]+://)`)

// addDistribution counts the files listed in RECORD. If pip installed the package, they include bytecode.
func (in *installed) addDistribution(d distribution) error {
	p := &pkg{
		Package:  record.Package{Name: d.field("Name"), Version: d.field("Version")},
		dir:      filepath.Dir(d.dir),
		requires: minVersion(d.field("Requires-Python")),
	}
	in.packages = append(in.packages, p)
	in.addEditable(p, d)
	file, err := os.Open(filepath.Join(d.dir, "RECORD"))
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	for _, row := range rows {
		path := filepath.Join(filepath.Dir(d.dir), row[0])
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			in.addFile(p, path, info)
		}
	}
	return err
}
