package why

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// Lean makes a catalogue's safe savings as an edit of the server's source, and proves that on a copy.
var Lean = bench.Measurement{
	Name:    bench.MeasureLean,
	Implied: true,
	Tasks: []bench.Task{{Stage: bench.Use, Doing: "trying the edit on a copy", Run: func(ctx context.Context, s *bench.Step) {
		s.Each(ctx, func(job *bench.Job) {
			quiet.Beside(ctx, func() {
				patch, err := makeLean(ctx, s, job)
				if err != nil {
					patch = &record.Patch{None: err.Error()}
				}
				job.Result.Patch = patch
			})
		})
	}}},
}

func makeLean(ctx context.Context, s *bench.Step, job *bench.Job) (*record.Patch, error) {
	before := job.Result.Tools
	savings := advice.WorthAnEdit(before.Savings)
	if len(savings) == 0 {
		return nil, errors.New("no safe change would save the model anything")
	}
	survey, err := trace.NewSurvey(ctx, job.Target)
	if err != nil {
		return nil, err
	}
	if survey.Runtime != trace.Node && survey.Runtime != trace.Python {
		return nil, errors.New("an edit can be placed only in a Node or Python server that mcpfine starts")
	}
	box, err := sandboxForTrials(ctx, s, job)
	if err != nil {
		return nil, err
	}
	project, err := workshop.Open(survey, s.Build, s.Env, box)
	if err != nil {
		return nil, err
	}
	defer project.Remove()
	running, sources, err := leanEdits(ctx, project, savings)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, errors.New("none of its own files creates the SDK's server, so there is no place for the edit")
	}
	_, baseline, err := project.Baseline(ctx, nil, job.Result.Protocol.Era, job.Calls)
	if err != nil {
		return nil, err
	}
	patch := &record.Patch{Files: project.Names(sources), Diff: project.Diff(sources), Unchecked: baseline.Coverage()}
	if s.Build != "" {
		running = sources
	} else if !maps.Equal(running, sources) {
		patch.Unchecked += " The same edit was counted in the built file; give --build to compile the source itself."
	}
	after, err := verifyAndCount(ctx, project, running, baseline, job, s.Counter)
	switch {
	case err != nil:
		return nil, fmt.Errorf("with the edit, %w", err)
	case after.Count != before.Count+before.LeftOut || before.LeftOut > 0:
		return nil, errors.New("the copy lists other tools; leave out --only and --exclude, if you gave them")
	case after.ModelTokens >= before.ModelTokens:
		return nil, errors.New("in a copy, the edit saved the model nothing")
	}
	patch.SavesTokens, patch.SavesModelTokens = before.Tokens-after.Tokens, before.ModelTokens-after.ModelTokens
	return patch, nil
}

//go:embed hooks/find_server.py
var findServer string

// editPythonServers returns the new text of each file that creates the SDK's server.
func editPythonServers(ctx context.Context, p *workshop.Project, files []string, savings []record.Saving) (workshop.Edits, error) {
	var found struct {
		Sites   map[string]advice.PythonSite
		Listing []string
	}
	err := p.AskPython(ctx, findServer, files, &found)
	if len(found.Listing) > 0 {
		return nil, fmt.Errorf("%s calls list_tools itself, and the edit would change what it gets", filepath.Base(found.Listing[0]))
	}
	edits := workshop.Edits{}
	for file, site := range found.Sites {
		edits[file] = advice.EditPython(workshop.Read(file), site, savings)
	}
	return edits, err
}

func editNodeServers(files []string, savings []record.Saving) workshop.Edits {
	edits := workshop.Edits{}
	for _, file := range files {
		code := workshop.Read(file)
		if classes := jssource.ServerClasses(file, code); len(classes) > 0 {
			edits[file] = advice.EditNode(code, jssource.IsTypeScript(file), classes, savings)
		}
	}
	return edits
}

// leanEdits are those of the files that run, and those of the files that they are built from, which may be the same.
func leanEdits(ctx context.Context, project *workshop.Project, savings []record.Saving) (running, sources workshop.Edits, err error) {
	var loaded []string
	for _, file := range project.OwnFiles() {
		loaded = append(loaded, project.Source(file))
	}
	if project.Runtime == trace.Python {
		running, err = editPythonServers(ctx, project, loaded, savings)
		return running, running, err
	}
	running = editNodeServers(loaded, savings)
	stem := func(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }
	compiled := slices.DeleteFunc(project.Search(".ts", ".mts", ".cts"), func(file string) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(running)), func(built string) bool { return stem(built) == stem(file) })
	})
	sources = editNodeServers(compiled, savings)
	if len(sources) == 0 {
		return running, running, nil
	}
	return running, sources, nil
}

// withoutWaste is a tool's definition with all safe savings made. An edit that removes anything else gives a different result.
func withoutWaste(definition string) string {
	slim, err := analyze.Slim(jsontext.Value(definition))
	if err != nil || slim.Canonicalize() != nil {
		return definition
	}
	return string(slim)
}

func verifyAndCount(
	ctx context.Context, p *workshop.Project, edits workshop.Edits, baseline *behavior.Baseline, job *bench.Job, c *tokens.Counter,
) (*record.Tools, error) {
	edited, err := p.Copy(ctx, edits)
	if err != nil {
		return nil, err
	}
	baseline.ToolForm = withoutWaste
	if err := baseline.Check(ctx, edited.Server()); err != nil {
		return nil, err
	}
	copied := &bench.Job{Target: edited.Target(), Result: &record.Target{}, Request: bench.Request{Measure: []string{bench.MeasureTools}}}
	settle := time.Duration(job.Result.Settled.WatchedMS * float64(time.Millisecond))
	toollist.Collect(ctx, []*bench.Job{copied}, bench.Options{Settle: &settle}, c)
	if copied.Result.Tools == nil {
		return nil, fmt.Errorf("it failed at %w", cmp.Or(context.Cause(ctx), error(copied.Result.Error)))
	}
	return copied.Result.Tools, nil
}
