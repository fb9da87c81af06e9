package bundle

import (
	"maps"
	"path/filepath"
	"slices"
)

// Package is an installed package.
type Package struct{ Name, Folder string }

// Inlinable returns the wanted dependencies that a project's own bundler can safely copy into its output, while all other dependencies
// stay external. Each comes with the packages that would be copied along with it, including itself.
func Inlinable(s Server, wanted []string) (map[string][]Package, error) {
	p := newPlanner(s)
	if err := p.readGraph(); err != nil {
		return nil, err
	}
	direct := p.directDependencies()
	for name, isDirect := range direct {
		if isDirect && !slices.Contains(wanted, name) || slices.Contains(peersOf(s.Root), name) {
			p.keepOutside(name, "stays external")
		}
	}
	for _, file := range slices.Sorted(maps.Keys(p.imports)) {
		if p.isOwn(file) || p.isOutside(file) {
			continue
		}
		_ = p.place(file) // Only the server's own files cause an error.
		if s.IsESM && !p.modules[file].IsESM && filepath.Ext(file) != ".json" {
			p.keepOutside(p.unitOf(file), "calls require, which an ES module does not have")
		}
	}
	for {
		inlinable, outside := map[string][]Package{}, len(p.outside)
		for _, name := range wanted {
			if packages := p.copiedWith(name, direct); packages != nil {
				inlinable[name] = packages
			} else {
				p.keepOutside(name, "cannot be copied")
			}
		}
		if len(p.outside) == outside {
			return inlinable, nil
		}
	}
}

// copiedWith returns a package and the indirect dependencies that it imports, or nil if one of them has to stay outside.
func (p *planner) copiedWith(name string, direct map[string]bool) (packages []Package) {
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		unit := queue[0]
		if slices.ContainsFunc(packages, func(known Package) bool { return known.Name == unit }) {
			continue
		}
		if p.outside[unit] != "" || p.files[unit] == nil {
			return nil
		}
		_, folder := p.PackageOf(slices.Min(p.files[unit]))
		packages = append(packages, Package{unit, folder})
		for _, file := range slices.Sorted(slices.Values(p.files[unit])) {
			for _, e := range p.imports[file] {
				if e.file == "" {
					return nil
				}
				if next := p.unitOf(e.file); next != unit && !direct[next] {
					queue = append(queue, next)
				}
			}
		}
	}
	return packages
}
