package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/run/plan"
)

// sameRelease allows for packages that are released together but reach the registry some minutes apart.
const sameRelease = time.Hour

// OfVersions measures the last published versions of a package. If possible, each version is installed with the dependencies
// that were current when it was published.
func OfVersions(ctx context.Context, options bench.Options, last int, source plan.Source) (*record.Run, error) {
	source, err := oneServer(source, options)
	if err := errors.Join(err, plan.Validate(options), input.AtLeast("--last", last, 2)); err != nil {
		return nil, err
	}
	entry := source.Entries[0]
	p, err := install.ParsePackage(entry.Package)
	if err != nil || options.Build != "" {
		return nil, errors.New("--last needs a package, such as npm:NAME or pypi:NAME, and cannot be used with --build")
	}
	releases, err := lastReleases(ctx, p, last)
	if err != nil {
		return nil, err
	}
	options.Launchers = bench.FirstGiven(options.Launchers, entry.Launchers, p.Launchers(false)[:1])
	entry.Launchers = options.Launchers
	if source.IsSuite {
		options.Launchers = nil
	}
	s := &search{options: options.WithDefaults(), source: source, of: record.OfVersions}
	for i, r := range releases {
		s.points = append(s.points, &point{Point: record.Point{Ref: r.Version, Label: r.Version, Index: i, Date: r.Date}})
	}
	s.prepare = func(ctx context.Context, at *point) (plan.Entry, error) {
		own := entry
		own.Package, at.Dependencies = p.Ecosystem+":"+p.Name+"@"+at.Ref, "latest (the registry has no release date)"
		if !at.Date.IsZero() {
			own.Before, at.Dependencies = at.Date.Add(sameRelease), "as of "+at.Date.Format(time.DateOnly)
		}
		failure := s.probe(ctx, own)
		if failure != nil && failure.Step == "install" && !own.Before.IsZero() {
			own.Before, at.Dependencies = time.Time{}, "latest (those from the release date could not be installed)"
			failure = s.probe(ctx, own)
		}
		if failure != nil {
			return own, fmt.Errorf("failed at %w", failure)
		}
		return own, nil
	}
	return s.run(ctx)
}

// lastReleases returns the most recent releases, oldest first. If the package names a version, the list ends with that version.
func lastReleases(ctx context.Context, p *install.Package, last int) ([]install.Release, error) {
	installer := install.New()
	releases, err := installer.Releases(ctx, p)
	if err != nil {
		return nil, err
	}
	if p.Version != "" {
		releases = releases[:1+slices.IndexFunc(releases, func(r install.Release) bool { return r.Version == p.Version })]
	}
	if len(releases) < 2 {
		return nil, fmt.Errorf("%s has fewer than two releases to compare (prereleases are ignored); check the name and version", p.Name)
	}
	return releases[max(0, len(releases)-last):], nil
}
