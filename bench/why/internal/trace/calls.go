package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
)

// Sample is a short span in which a server was working.
type Sample struct {
	From, To time.Time
	*Stack
}

// Stack is what a server was doing in a sample. Samples with the same call stack share one.
type Stack struct {
	// Part is where the time is attributed: the innermost function of the server's own code, or the innermost dependency.
	Part
	// Path is the stack in the flame graph: the server's own functions, and the first function of each dependency.
	Path []Part
	// Via is the innermost function of the server's own code.
	Via string
	// Registers is true if the server's code is calling the SDK to add a tool. BuildsSchema is true if it is in a schema library.
	Registers, BuildsSchema bool
}

// ProfileCalls calls run with a target whose server has a profiler attached, and returns the samples. run must call stop while the
// server is still running.
func (s *Server) ProfileCalls(ctx context.Context, target *launcher.Target, run func(hooked *launcher.Target, stop func()) error) (
	[]Sample, error,
) {
	in, err := newInstruments()
	if err != nil {
		return nil, err
	}
	defer in.Remove()
	var stopped time.Time
	err = run(in.attachedTo(target, "MCPFINE_CALLS=1"), func() {
		stopped = time.Now()
		in.askForReports(ctx)
	})
	if err != nil {
		return nil, err
	}
	const clockError = 20 * time.Millisecond // the server may report at once, and its clock is only roughly aligned with mcpfine's
	r, err := in.serverReport(stopped.Add(-clockError))
	if err != nil || r == nil {
		return nil, cmp.Or(err, errors.New("the server process did not write a profile"))
	}
	if s.Runtime == Node {
		return s.nodeSamples(r), nil
	}
	return s.pythonSamples(r), nil
}

func (r *report) timeAt(ms float64) time.Time { return time.UnixMicro(int64((ms + r.Epoch) * 1000)) }

var gcStack = &Stack{Part: Part{"GC", record.PartGC}, Path: []Part{{"GC", record.PartGC}}}

func (s *Server) nodeSamples(r *report) (samples []Sample) {
	maps, stacks := map[string]*bundle{}, map[int]*Stack{}
	for id, frames := range r.Profile.frames() {
		var calls []frame
		isIdle := false
		for _, f := range frames {
			isIdle = isIdle || f.FunctionName == "(idle)" || f.isBuiltIn() && strings.Contains(f.FunctionName, "spawnSync")
			if !f.isBuiltIn() {
				calls = append(calls, s.original(f, maps))
			}
		}
		switch {
		case isIdle:
		case len(frames) > 0 && frames[0].FunctionName == "(garbage collector)":
			stacks[id] = gcStack
		default:
			stacks[id] = s.stackOf(calls)
		}
	}
	at := r.profileStart()
	for i, id := range r.Profile.Samples {
		from := at
		at += r.Profile.TimeDeltas[i] / 1000
		if stacks[id] != nil {
			samples = append(samples, Sample{r.timeAt(from), r.timeAt(at), stacks[id]})
		}
	}
	return samples
}

// original returns a function's name and location in its source, if the server's file has a source map. maps caches those by file.
func (s *Server) original(f v8Frame, maps map[string]*bundle) frame {
	call := frame{f.FunctionName, pathOf(f.URL), f.LineNumber + 1}
	if _, isRead := maps[call.File]; !isRead && s.Owner(call.File).Kind == record.PartOwn {
		maps[call.File], _ = readSourceMap(call.File)
	}
	if b := maps[call.File]; b != nil && b.sourceAt(f.LineNumber, f.ColumnNumber) != "" {
		_, name, line, _, _ := b.Source(f.LineNumber+1, f.ColumnNumber)
		call.File, call.Line = b.sourceAt(f.LineNumber, f.ColumnNumber), line
		if isMinified := len(call.Name) <= 3; isMinified && call.Name != "" && name != "" {
			call.Name = name
		}
	}
	return call
}

// callSample is a sample of the busiest thread of a Python process. It covers the CPU time in Busy, which ended At.
type callSample struct {
	At, Busy float64
	// Stack is an index into the report's Stacks, or -1 for GC.
	Stack int
}

func (s *Server) pythonSamples(r *report) (samples []Sample) {
	stacks := map[int]*Stack{-1: gcStack}
	for i, calls := range r.Stacks {
		stacks[i] = s.stackOf(calls)
	}
	for _, sample := range r.CallSamples {
		if stack := stacks[sample.Stack]; stack != nil {
			samples = append(samples, Sample{r.timeAt(sample.At - sample.Busy), r.timeAt(sample.At), stack})
		}
	}
	return samples
}

var (
	sdkPackage    = lazy.Regexp(`^(@modelcontextprotocol/.*|mcp|mcp-types|fastmcp(-slim)?)$`)
	schemaPackage = lazy.Regexp(`^(zod.*|ajv.*|valibot|arktype|@sinclair/typebox|typebox|pydantic.*|jsonschema)$`)
	registration  = lazy.Regexp(`^(registerTool|tool|_createRegisteredTool|addTool|add_tool|from_function|_?McpServer|_?Server)$`)
)

// stackOf classifies a call stack, which starts with the outermost function.
func (s *Server) stackOf(calls []frame) *Stack {
	stack := &Stack{Part: Part{s.Runtime + " runtime", record.PartRuntime}}
	for _, call := range calls {
		part := s.Owner(call.File)
		name := show.Inert(cmp.Or(call.Name, "(anonymous)"))
		switch {
		case part.Kind == record.PartOwn:
			part.Name = fmt.Sprintf("%s (%s)", name, s.Place(call.File, call.Line))
			stack.Via, stack.Path, stack.BuildsSchema = part.Name, append(stack.Path, part), false
		case part.Kind != record.PartPackage:
			continue
		case sdkPackage().MatchString(part.Name):
			part.Kind = record.PartSDK
			stack.Registers = stack.Registers || stack.Kind == record.PartOwn && registration().MatchString(call.Name)
		}
		if part.Kind != record.PartOwn && part != stack.Part {
			stack.Path = append(stack.Path, Part{name + " in " + part.Name, part.Kind})
		}
		stack.Part, stack.BuildsSchema = part, stack.BuildsSchema || part.Kind == record.PartPackage &&
			schemaPackage().MatchString(part.Name)
	}
	if stack.Path == nil {
		stack.Path = []Part{stack.Part}
	}
	stack.Path = slices.Compact(stack.Path)
	return stack
}
