package trace

import (
	"bytes"
	"cmp"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// v8Profile is a CPU profile in the V8 inspector's format. Times are in microseconds.
type v8Profile struct {
	Nodes              []v8Node
	StartTime, EndTime float64
	Samples            []int
	TimeDeltas         []float64
}

type v8Node struct {
	ID        int
	CallFrame v8Frame
	Children  []int
	// PositionTicks counts the node's own samples by line. Lines start at 1.
	PositionTicks []struct{ Line, Ticks int }
}

type v8Frame struct {
	FunctionName, URL        string
	LineNumber, ColumnNumber int
}

func (f v8Frame) isTopLevel() bool {
	return f.FunctionName == "" && f.LineNumber == 0 && f.ColumnNumber == 0
}

func (f v8Frame) isHook() bool { return strings.HasSuffix(f.URL, "trace.cjs") }

func (f v8Frame) isLoader() bool {
	return strings.HasPrefix(f.URL, "node:internal/modules/") || f.isHook()
}

func (f v8Frame) isBuiltIn() bool { return !filepath.IsAbs(pathOf(f.URL)) || f.isHook() }

// pathOf converts a file URL to a path, and returns any other string unchanged.
func pathOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return address
	}
	if rest := strings.TrimPrefix(parsed.Path, "/"); filepath.IsAbs(rest) { // A Windows path, which starts with a drive letter.
		return filepath.FromSlash(rest)
	}
	return parsed.Path
}

// nodeWork is what Node is doing, according to a sampled stack.
type nodeWork int

const (
	running   nodeWork = iota // the server's JavaScript
	requiring                 // the CommonJS loader; the hook's spans identify the file
	importing                 // the ES module loader; the file is unknown
	internal                  // Node's own code, with none of the server's on the stack
	idling
	unattributed // GC and other native work, which is attributed to the previous activity
)

type nodeStack struct {
	work nodeWork
	activity
}

var (
	findingFrame   = lazy.Regexp(`(?i)resolve|_findPath|realpath|package_json_reader|get_format`)
	readingFrame   = lazy.Regexp(`readFile|getSource|loadSource|fs/promises`)
	strippingFrame = lazy.Regexp(`internal/deps/amaro|(?m)^(parseTypeScript|processTypeScriptCode|stripTypeScript)`)
	builtInFrame   = lazy.Regexp(`compileForPublicLoader|getESMFacade|loadBuiltin`)
)

// readStack classifies one sample from its frames, outermost first.
func readStack(frames []v8Frame) (s nodeStack) {
	var beyond strings.Builder // Node's own frames below the server's innermost frame
	s.work = internal
	for _, f := range frames {
		switch {
		case f.FunctionName == "(idle)":
			return nodeStack{idling, activity{idle: true}}
		case f.FunctionName == "(garbage collector)" || f.FunctionName == "(program)":
			return nodeStack{work: unattributed}
		case !f.isBuiltIn():
			if f.isTopLevel() {
				s.file, s.calls = pathOf(f.URL), nil
			}
			s.work, s.calls = running, append(s.calls, frame{f.FunctionName, pathOf(f.URL), 0})
			beyond.Reset()
		case f.isHook():
			s.work = requiring
			beyond.Reset()
		case f.isLoader() && s.work != requiring:
			s.work = importing
		}
		if f.isBuiltIn() {
			beyond.WriteString(f.FunctionName + " " + f.URL + "\n")
		}
	}
	text := beyond.String()
	switch {
	case strippingFrame().MatchString(text):
		return nodeStack{running, activity{file: typeStripper, step: Compiling}}
	case builtInFrame().MatchString(text):
		return nodeStack{running, activity{file: "node:", step: Compiling}}
	case s.work == running:
		s.idle = strings.Contains(text, "spawnSync")
	case findingFrame().MatchString(text):
		s.step = Finding
	case readingFrame().MatchString(text):
		s.step = Reading
	default:
		s.step = Compiling
	}
	return s
}

// frames returns the stack of each sampled node, outermost first.
func (p *v8Profile) frames() map[int][]v8Frame {
	frames, parents := map[int]v8Frame{}, map[int]int{}
	for _, node := range p.Nodes {
		frames[node.ID] = node.CallFrame
		for _, child := range node.Children {
			parents[child] = node.ID
		}
	}
	stacks := map[int][]v8Frame{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(p.Samples))) {
		var stack []v8Frame
		for at := id; parents[at] != 0; at = parents[at] {
			stack = append(stack, frames[at])
		}
		slices.Reverse(stack)
		stacks[id] = stack
	}
	return stacks
}

// stretch is one sample, or a run of consecutive idle samples.
type stretch struct {
	from, to float64
	nodeStack
}

// profileStart returns when the profile began, on the report's clock.
func (r *report) profileStart() float64 {
	const sameClock = 20 // ms
	at := r.Profile.StartTime / 1000
	if offset := r.Stopped - r.Profile.EndTime/1000; math.Abs(offset) > sameClock {
		at += offset
	}
	return at
}

func (r *report) stretches() (all []stretch) {
	stacks := map[int]nodeStack{}
	for id, frames := range r.Profile.frames() {
		stacks[id] = readStack(frames)
	}
	at, last := r.profileStart(), nodeStack{work: internal, activity: activity{step: Compiling}}
	for i, id := range r.Profile.Samples {
		from, stack := at, stacks[id]
		at += r.Profile.TimeDeltas[i] / 1000
		if stack.work == unattributed {
			stack = last
		}
		if stack.work == idling && len(all) > 0 && all[len(all)-1].work == idling {
			all[len(all)-1].to = at
			continue
		}
		if stack.work != idling {
			last = stack
		}
		all = append(all, stretch{from, at, stack})
	}
	return all
}

// longestReadMS is the longest pause during module loading that counts as reading a file rather than as waiting.
const longestReadMS = 8

// readNode attributes the samples of a Node profile to buckets.
func (t *timeline) readNode(r *report) {
	t.unbundle(&r.Profile)
	stretches, lastImport := r.stretches(), 0.0
	for _, s := range stretches {
		if s.work == importing && s.to < t.until {
			lastImport = s.to
		}
	}
	spans, byStep := spanCursor{ahead: r.Spans}, map[string]float64{}
	for _, s := range stretches {
		duringImports := s.to <= lastImport
		switch {
		case s.work == requiring:
			spans.moveTo(s.to)
			s.file = cmp.Or(spans.file(), s.file, t.Entry)
		case s.work == idling && duringImports && s.to-s.from < longestReadMS:
			byStep[Reading] += t.within(s)
			continue
		case s.work == importing || s.work == internal && duringImports:
			byStep[s.step] += t.within(s)
			continue
		case s.work == internal:
			s.activity = activity{}
		}
		t.spend(s.from, s.to, s.activity)
	}
	for step, ms := range byStep {
		t.shareAmongModules(step, ms)
	}
}

func (t *timeline) within(s stretch) float64 { return max(0, min(s.to, t.until)-max(s.from, t.from)) }

// shareAmongModules divides the time of one ES module loader step among the files, because the loader works on many files at once.
// Finding is divided by how often each file is imported, reading is divided equally, and compiling is divided by file size.
func (t *timeline) shareAmongModules(step string, ms float64) {
	weights, total := map[string]float64{}, 0.0
	for _, i := range t.Imports {
		_, counted := weights[i.To]
		if !i.Module || counted && step != Finding {
			continue
		}
		weight := 1.0
		if info, err := os.Stat(i.To); err == nil && step == Compiling {
			const perFile = 2000 // Creating a module costs about as much as compiling this many bytes of source.
			weight = float64(info.Size() + perFile)
		}
		weights[i.To] += weight
		total += weight
	}
	if total == 0 {
		weights[t.Entry], total = 1, 1
	}
	for file, weight := range weights {
		t.spendOn(activity{file: file, step: step}, false, ms*weight/total)
	}
}

// nodeImports reads the hook's import log, and finds the line number of each import in the server's own files.
func (s *Server) nodeImports(log string) (imports []Import) {
	text, _ := os.ReadFile(log)
	sources, maps := map[string][]byte{}, map[string]*bundle{}
	for line := range bytes.Lines(text) {
		var i Import
		if jsontree.Unmarshal(line, &i) != nil {
			continue
		}
		i.From, i.To = pathOf(i.From), pathOf(i.To)
		if s.Owner(i.From).Kind == record.PartOwn {
			if sources[i.From] == nil {
				maps[i.From], sources[i.From] = readSourceMap(i.From)
			}
			if at := Mentions(i.Specifier).FindIndex(sources[i.From]); at != nil {
				i.Line = 1 + bytes.Count(sources[i.From][:at[1]], []byte("\n"))
				column := at[1] - 2 - bytes.LastIndexByte(sources[i.From][:at[1]], '\n')
				i.Source = s.placeInSource(maps[i.From], i, column)
			}
		}
		imports = append(imports, i)
	}
	return imports
}

// Mentions returns a pattern that matches a JavaScript import of the specifier, from the keyword to the closing quote. Group 1 is
// the text before the opening quote.
func Mentions(specifier string) *regexp.Regexp {
	return regexp.MustCompile(`(\b(?:from|import|require)\s*\(?\s*)["'` + "`]" + regexp.QuoteMeta(specifier) + `["'` + "`]")
}
