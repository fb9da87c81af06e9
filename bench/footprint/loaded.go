package footprint

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server"
)

//go:embed hooks/*.*
var hooks embed.FS

// measure returns the footprint of the packages. It launches the server if launch is true, or if a launch is needed to confirm
// that the server loads an undeclared package.
func (in *installed) measure(id *server.Identity, importLog func() (string, error), launch bool) (*record.Footprint, error) {
	if info, err := os.Stat(id.Binary); err == nil && in.own != nil { // addFile skips a binary that already belongs to a package
		in.addFile(in.own, id.Binary, info)
	}
	in.addEntry(id)
	audited := in.audit(id.Entry)
	var log string
	var launchErr error
	if launch || len(audited.suspects) > 0 {
		log, launchErr = importLog()
	}
	undeclared := audited.undeclared(filesIn(log))
	var lacking []string
	for _, name := range undeclared {
		if !slices.ContainsFunc(in.packages, func(p *pkg) bool { return normalized(p.Name) == normalized(name) }) {
			lacking = append(lacking, name)
		}
	}
	for _, name := range undeclared {
		if err := in.count(name); err != nil {
			return nil, err
		}
	}
	footprint := in.summarize()
	footprint.Undeclared, footprint.Lacking = undeclared, lacking
	if launchErr != nil && launch {
		footprint.LoadedNotMeasured = launchErr.Error()
	} else if launch {
		footprint.Imports = in.imports(log)
		footprint.LoadedPackages = new(len(footprint.Imports))
	}
	footprint.Unused = slices.DeleteFunc(audited.unused, func(name string) bool {
		return slices.ContainsFunc(footprint.Imports,
			func(i record.Import) bool { return in.runtime == "python" && normalized(i.Name) == name })
	})
	return footprint, nil
}

// filesIn returns the absolute paths in an import log.
func filesIn(log string) (files []string) {
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 && filepath.IsAbs(fields[2]) {
			files = append(files, fields[2])
		}
	}
	return files
}

// importLog launches the server with an import hook, and returns what the hook logged up to the tools/list response.
// A server that mcpfine installed is started directly, without its launcher.
func importLog(ctx context.Context, job *bench.Job) (log string, err error) {
	target := *job.Target
	if target.Install != nil {
		target.Argv = target.Install.Direct
	}
	if len(target.Argv) == 0 {
		return "", errors.New("mcpfine cannot start a server from a folder; pass the command that starts it")
	}
	takesHooks := func() bool { return job.Identity.Runtime != nil && job.Identity.Runtime.TakesHooks() }
	if job.Identity == nil || takesHooks() {
		err = withImportLogs(ctx, target, func(s *connection.Connection, logs map[int]string) {
			job.Identify(ctx, s)
			for _, pid := range slices.Sorted(maps.Keys(logs)) {
				log += logs[pid]
			}
		})
	}
	switch {
	case err != nil:
		return "", err
	case !takesHooks():
		return "", fmt.Errorf("%s cannot be instrumented", cmp.Or(job.Result.Identity.Runtime, "the server"))
	case log == "":
		return "", errors.New("the runtime ignored mcpfine's import hook, which happens with python -I and python -S")
	}
	return log, nil
}

// WithModules launches a target once, with its launcher if it has one. After tools/list, it calls visit with the connection and
// with the Node and Python files that each process has loaded, keyed by proc.InnerPID.
func WithModules(ctx context.Context, target launcher.Target, visit func(*connection.Connection, map[int][]string)) error {
	return withImportLogs(ctx, target, func(s *connection.Connection, logs map[int]string) {
		modules := map[int][]string{}
		for pid, log := range logs {
			modules[pid] = filesIn(log)
		}
		visit(s, modules)
	})
}

// withImportLogs launches a target with the import hooks. After tools/list, it calls visit with each process's log.
func withImportLogs(ctx context.Context, target launcher.Target, visit func(*connection.Connection, map[int]string)) error {
	folder, err := hook.Unpack(hooks)
	if err != nil {
		return err
	}
	defer folder.Remove()
	dir := folder.Path("logs")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	hooked := folder.Attach(&target, "MCPFINE_IMPORT_LOG="+dir, folder.ForNode(&target, "loaded.cjs"), folder.ForPython(&target))
	return hook.Listed(ctx, hooked, func(s *connection.Connection, _ *wire.Listing) error {
		files, err := os.ReadDir(dir)
		logs := map[int]string{}
		for _, file := range files {
			pid, _ := strconv.Atoi(file.Name())
			log, readErr := os.ReadFile(filepath.Join(dir, file.Name()))
			logs[pid], err = string(log), cmp.Or(err, readErr)
		}
		if err == nil {
			visit(s, logs)
		}
		return err
	})
}

// imports totals the log by package. Time in a module that belongs to no package, such as the standard library, is attributed
// to the package that imported it. The log is read backward, so that each importer comes before its imports.
func (in *installed) imports(log string) (imports []record.Import) {
	byPackage := map[*pkg]*record.Import{}
	counted := map[string]bool{}
	var importers []*pkg
	for _, line := range slices.Backward(strings.Split(log, "\n")) {
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) < 3 {
			continue
		}
		depth, _ := strconv.Atoi(fields[0])
		nanoseconds, _ := strconv.ParseFloat(fields[1], 64)
		path := realPath(fields[2])
		importers = importers[:max(0, min(depth, len(importers)))]
		owner := in.owners[path]
		if owner != nil && owner.Name == "" { // a project's own file
			owner = nil
		}
		if owner == nil && len(importers) > 0 {
			owner = importers[len(importers)-1]
		}
		importers = append(importers, owner)
		if owner == nil {
			continue
		}
		if byPackage[owner] == nil {
			byPackage[owner] = &record.Import{Name: owner.Name, Version: owner.Version}
		}
		total := byPackage[owner]
		if in.owners[path] == owner && !counted[path] {
			counted[path] = true
			total.Modules++
		}
		if nanoseconds >= 0 {
			total.SelfMS = new(selfMS(*total) + nanoseconds/1e6)
		}
	}
	for _, total := range byPackage {
		imports = append(imports, *total)
	}
	slices.SortFunc(imports, func(a, b record.Import) int {
		return cmp.Or(cmp.Compare(selfMS(b), selfMS(a)), b.Modules-a.Modules, strings.Compare(a.Name, b.Name))
	})
	return imports
}

func selfMS(i record.Import) float64 {
	if i.SelfMS == nil {
		return 0
	}
	return *i.SelfMS
}
