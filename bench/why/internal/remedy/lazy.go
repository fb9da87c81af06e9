package remedy

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/show"
)

// candidate is all the author's imports of one module, which must become lazy together for it to stay unloaded.
type candidate struct{ imports []trace.Import }

type site struct{ file, specifier string }

func (l *lab) candidates() (all []*candidate) {
	byModule := map[string]*candidate{}
	for _, i := range l.Imports {
		if l.Owner(i.From).Kind != record.PartOwn || i.Line == 0 || i.Specifier == "" || l.IsGenerated(i.From) {
			continue
		}
		module := i.Specifier
		if strings.HasPrefix(module, ".") {
			module = filepath.Join(filepath.Dir(i.From), module)
		}
		if byModule[module] == nil {
			byModule[module] = &candidate{}
			all = append(all, byModule[module])
		}
		byModule[module].imports = append(byModule[module].imports, i)
	}
	return all
}

// graph answers what would be loaded if some imports were not made.
type graph struct {
	*lab
	importsOf map[string][]trace.Import
	roots     []string
}

func (l *lab) graph() graph {
	g := graph{lab: l, importsOf: map[string][]trace.Import{}}
	for _, i := range l.Imports {
		if g.importsOf[i.From] == nil && len(l.Chain(i.From)) == 0 {
			g.roots = append(g.roots, i.From)
		}
		g.importsOf[i.From] = append(g.importsOf[i.From], i)
	}
	return g
}

func (g graph) loaded(without []*candidate) map[string]bool {
	cut := map[site]bool{}
	for _, c := range without {
		for _, i := range c.imports {
			cut[site{i.From, i.Specifier}] = true
		}
	}
	return g.reach(g.roots, cut)
}

func (g graph) reach(files []string, cut map[site]bool) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		if reached[queue[0]] {
			continue
		}
		reached[queue[0]] = true
		for _, i := range g.importsOf[queue[0]] {
			if !cut[site{i.From, i.Specifier}] {
				queue = append(queue, i.To)
			}
		}
	}
	return reached
}

// brings is the time of all that a candidate loads beyond some files. It is zero if none of those imports it.
func (g graph) brings(c *candidate, loaded map[string]bool) (ms float64) {
	var files []string
	for _, i := range c.imports {
		if loaded[i.From] {
			files = append(files, i.To)
		}
	}
	for file := range g.reach(files, nil) {
		if !loaded[file] {
			ms += g.Costs[file]
		}
	}
	return ms
}

// lazyImports stubs out imports from the top down, the costliest first, and keeps each stub with which the server still starts.
func (l *lab) lazyImports(ctx context.Context) (t trial, err error) {
	const mostTries, leastShare = 16, 0.01
	g, open := l.graph(), l.candidates()
	var stubbed []*candidate
	for try := 0; try < mostTries && len(open) > 0 && ctx.Err() == nil; try++ {
		needed := g.loaded(slices.Concat(open, stubbed))
		next := slices.MaxFunc(open, func(a, b *candidate) int { return cmp.Compare(g.brings(a, needed), g.brings(b, needed)) })
		if g.brings(next, needed) < leastShare*l.StartMS {
			break
		}
		open = slices.DeleteFunc(open, func(c *candidate) bool { return c == next })
		target, err := l.withStubs(append(slices.Clone(stubbed), next))
		if err != nil {
			return t, err
		}
		if l.check(ctx, target, nil) == nil {
			stubbed, t.target = append(stubbed, next), target
		}
	}
	lines := g.costliestLines(stubbed, leastShare*l.StartMS)
	if len(lines) == 0 {
		return trial{}, noGain("the start uses every costly import")
	}
	t.how = append([]string{"The start does not use these imports. Move each into the function that needs it:"}, lines...)
	return t, nil
}

// costliestLines lists the stubbed imports that keep something from being loaded, with their time under the profile.
func (g graph) costliestLines(stubbed []*candidate, leastMS float64) (lines []string) {
	loaded := g.loaded(stubbed)
	slices.SortStableFunc(stubbed, func(a, b *candidate) int { return cmp.Compare(g.brings(b, loaded), g.brings(a, loaded)) })
	for _, c := range stubbed {
		if g.brings(c, loaded) < leastMS/2 {
			continue
		}
		var places []string
		for _, i := range c.imports {
			if place := g.Place(i.From, i.Line); loaded[i.From] && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
		lines = append(lines, fmt.Sprintf("%s: %s, %s", strings.Join(places, ", "), c.imports[0].Specifier, show.MS(g.brings(c, loaded))))
	}
	return lines
}
