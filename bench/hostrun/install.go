package hostrun

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/launcher/install"
)

// releasesOf returns the hosts to run for a job: the job's own list, or else the --host if mcpfine can run it, or else all hosts.
// With queries, the default is the hosts that have tool search.
func releasesOf(job *bench.Job, o bench.Options) (releases []hosts.Release) {
	named := job.Hosts
	if len(named) == 0 && hosts.ByID(o.Host).Program != nil {
		named = []string{o.Host}
	}
	if len(named) == 0 && job.Queries != "" {
		named = hosts.WithToolSearch()
	}
	for _, text := range bench.FirstGiven(named, hosts.Runnable()) {
		release, _ := hosts.ParseRelease(text) // already validated with the plan
		releases = append(releases, release)
	}
	return releases
}

func packageOf(r hosts.Release) *install.Package {
	return &install.Package{Ecosystem: launcher.NPM, Name: r.Program.Package, Version: r.Version, IsProgram: true, Bytes: r.Program.Bytes}
}

// pinned resolves a tag such as "latest" to a version. On an error, the release keeps its tag.
func pinned(ctx context.Context, installer *install.Installer, r hosts.Release) (hosts.Release, error) {
	p := packageOf(r)
	err := installer.Pin(ctx, p)
	r.Version = p.Version
	return r, err
}

// installHosts installs the hosts and adds a HostRun for each one to every job. A failed install is recorded in the HostRun.
func installHosts(ctx context.Context, s *bench.Step) {
	var wanted []hosts.Release
	for _, job := range s.Jobs {
		for _, asked := range releasesOf(job, s.Options) {
			release, err := pinned(ctx, s.Installer, asked)
			run := record.HostRun{Host: release.ID, Version: release.Version}
			isSame := func(other record.HostRun) bool { return other.Host == run.Host && other.Version == run.Version }
			if err != nil {
				run.Error = err.Error()
			} else if !slices.ContainsFunc(wanted, func(r hosts.Release) bool { return r.ID == run.Host && r.Version == run.Version }) {
				wanted = append(wanted, release)
			}
			if !slices.ContainsFunc(job.Result.Hosts, isSame) {
				job.Result.Hosts = append(job.Result.Hosts, run)
			}
		}
		if s.InstallOnly && job.Result.Error == nil {
			job.Result.Skipped = record.OnlyInstalled
		}
	}
	announceSize(s, wanted)
	for _, release := range wanted {
		var err error
		quiet.Shared(ctx, func() { _, err = installed(ctx, s.Installer, release) })
		for _, job := range s.Jobs {
			for i, run := range job.Result.Hosts {
				if err != nil && run.Host == release.ID && run.Version == release.Version {
					job.Result.Hosts[i].Error = "the host could not be installed: " + err.Error()
				}
			}
		}
	}
}

// announceSize tells the user which hosts will be downloaded and how much disk space they need.
func announceSize(s *bench.Step, wanted []hosts.Release) {
	var names []string
	var bytes int64
	for _, release := range wanted {
		if !s.Installer.Has(packageOf(release)) {
			names, bytes = append(names, release.Name+" "+release.Version), bytes+release.Program.Bytes
		}
	}
	if len(names) > 0 {
		message := fmt.Sprintf("downloading %s from npm (first run only, about %s on disk)", strings.Join(names, ", "), show.Bytes(bytes))
		s.Progress(message, 0, 0)
	}
}

// installed installs a host if necessary and returns its executable.
func installed(ctx context.Context, installer *install.Installer, r hosts.Release) (program, error) {
	target := installer.Target(ctx, packageOf(r), "node")
	if target.Skipped != "" {
		return program{}, errors.New(target.Skipped)
	}
	if _, output := proc.AsRunError(target.Err); output != "" {
		return program{}, fmt.Errorf("%w: %s", target.Err, show.Clip(show.SingleSpaced(output), 300))
	}
	if target.Err != nil {
		return program{}, target.Err
	}
	node, err := installer.Node(ctx)
	p := program{Release: r, argv: []string{node, target.Install.Entry}, dir: target.Install.Dir, node: filepath.Dir(node)}
	modules := filepath.Join(target.Install.Dir, "node_modules")
	for _, pattern := range r.Program.Native {
		if found, _ := fs.Glob(os.DirFS(modules), pattern); len(found) > 0 {
			p.argv = []string{filepath.Join(modules, found[0])}
			break
		}
	}
	return p, err
}
