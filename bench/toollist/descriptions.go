package toollist

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/schema"
)

// longDescription is a description to find in the source code, with the best match so far.
type longDescription struct {
	*record.Description
	// phrases are fragments of the description that would appear in source code without escaping.
	phrases [][]byte
	matched int
}

var plainPhrase = lazy.Regexp(`[\p{L}\d][\p{L}\d ,.:;()-]{14,38}[\p{L}\d]`)

// locateDescriptions finds the source location of the longest descriptions. It omits descriptions that are assembled at run time.
func (c *collector) locateDescriptions(tools *record.Tools) (located []record.Description) {
	if folder, _ := sourceOf(c.Job); folder == "" {
		return nil
	}
	longest := c.longestDescriptions(tools)
	locate(c.Job, longest)
	for _, d := range longest {
		if d.Source != "" {
			located = append(located, *d.Description)
		}
	}
	return located
}

func toLocate(d *record.Description, text string) *longDescription {
	const mostPhrases = 8
	return &longDescription{Description: d, phrases: plainPhrase().FindAll([]byte(text), mostPhrases)}
}

// locate sets the Source of each description, if a source file has most of its phrases.
func locate(job *bench.Job, wanted []*longDescription) {
	folder, isProject := sourceOf(job)
	if folder == "" || len(wanted) == 0 {
		return
	}
	for _, name := range sourceFiles(folder, isProject) {
		source, _ := os.ReadFile(filepath.Join(folder, name))
		for _, d := range wanted {
			if d.matched < len(d.phrases) {
				d.lookIn(name, source)
			}
		}
	}
	for _, d := range wanted {
		if 2*d.matched <= len(d.phrases) {
			d.Source = ""
		}
	}
}

func (c *collector) longestDescriptions(tools *record.Tools) (longest []*longDescription) {
	const most, leastTokens, mostTools = 10, 25, 100
	items := slices.SortedStableFunc(slices.Values(tools.Items), func(a, b record.Item) int { return b.ModelTokens - a.ModelTokens })
	seen := map[string]bool{}
	for _, item := range items[:min(len(items), mostTools)] {
		tool, _ := jsontree.Parse(item.Definition)
		for _, site := range append([]schema.Site{{Node: tool}}, schema.Sites(tool.Get("inputSchema"), "inputSchema")...) {
			text := site.Get("description").Str()
			if count := c.counter.Count(text); count >= leastTokens && !seen[text] {
				seen[text] = true
				d := record.Description{Tool: item.Name, Path: strings.TrimPrefix(site.Path+".description", "."), Tokens: count}
				longest = append(longest, toLocate(&d, text))
			}
		}
	}
	slices.SortStableFunc(longest, func(a, b *longDescription) int { return b.Tokens - a.Tokens })
	return longest[:min(len(longest), most)]
}

// lookIn updates the best match from one source file. Descriptions often start alike, so it finds the phrase that is rarest in the
// file and looks for the other phrases near it.
func (d *longDescription) lookIn(name string, source []byte) {
	const near = 2000
	var rarest []byte
	for _, phrase := range d.phrases {
		if count := bytes.Count(source, phrase); count > 0 && (rarest == nil || count < bytes.Count(source, rarest)) {
			rarest = phrase
		}
	}
	if rarest == nil {
		return
	}
	anchor := bytes.Index(source, rarest)
	from, matched, start := max(0, anchor-near), 0, anchor
	for i, phrase := range d.phrases {
		if bytes.Contains(source[from:min(len(source), anchor+near)], phrase) {
			matched++
		}
		if at := bytes.LastIndex(source[from:start], phrase); i == 0 && at >= 0 && !bytes.Equal(phrase, rarest) {
			start = from + at
		}
	}
	if matched > d.matched {
		d.matched, d.Source = matched, fmt.Sprint(name, ":", 1+bytes.Count(source[:start], []byte("\n")))
	}
}

var (
	sourceEnding    = lazy.Regexp(`\.([cm]?[jt]sx?|py|go|rs|java|kt|cs|rb|php|json|ya?ml|toml)$`)
	notSource       = lazy.Regexp(`^(\..+|node_modules|venv|site-packages|__pycache__|target|vendor|tests?|__tests__|testdata)$`)
	lowPriorityFile = lazy.Regexp(`^(dist|build|out|lib)/|\.(json|ya?ml|toml)$|[._](test|spec)\.`)
)

// sourceFiles lists the source files in folder, with handwritten code before build output. It only searches subfolders of a project.
func sourceFiles(folder string, isProject bool) []string {
	const mostEntries, largestFile = 20_000, 4 << 20
	var written, built []string
	entries, sizes := 0, map[string]int64{}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil || path == ".":
			return nil
		case entries > mostEntries:
			return fs.SkipAll
		case entry.IsDir() && (!isProject || notSource().MatchString(entry.Name())):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !sourceEnding().MatchString(path):
			return nil
		}
		info, err := entry.Info()
		if err != nil || info.Size() > largestFile {
			return nil
		}
		sizes[path] = info.Size()
		if lowPriorityFile().MatchString(path) {
			built = append(built, path)
		} else {
			written = append(written, path)
		}
		return nil
	})
	slices.SortStableFunc(built, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) }) // a bundle comes last
	return append(written, built...)
}
