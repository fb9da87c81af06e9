package why

import (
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
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// TokenPatch is the measurement behind tokens --patch. It applies the safe token savings to the server's source, and verifies them on a
// copy.
var TokenPatch = bench.Measurement{
	Name:    bench.MeasureTokenPatch,
	Implied: true,
	Tasks: []bench.Task{{Stage: bench.Use, Doing: "testing the patch on a copy", Run: func(ctx context.Context, s *bench.Step) {
		s.Each(ctx, func(job *bench.Job) {
			quiet.Shared(ctx, func() {
				patch, err := makeTokenPatch(ctx, s, job)
				if err != nil {
					patch = &record.Patch{None: err.Error()}
				}
				job.Result.Patch = patch
			})
		})
	}}},
}

// makeTokenPatch returns a verified patch that makes the tool list smaller. The error explains why there is no patch.
func makeTokenPatch(ctx context.Context, s *bench.Step, job *bench.Job) (*record.Patch, error) {
	before := job.Result.Tools
	savings := advice.WorthAnEdit(before.Savings)
	if len(savings) == 0 {
		return nil, errors.New("no safe change would reduce the tokens sent to the model")
	}
	removable := before.RemovableModelTokens
	if removable != nil && !advice.IsWorthAPatch(*removable, before.ModelTokens) {
		return nil, fmt.Errorf("it would only save %s of the %s sent to the model", show.Count(*removable),
			show.Plural(before.ModelTokens, "token"))
	}
	traced, err := trace.Inspect(ctx, job.Target)
	if err != nil {
		return nil, err
	}
	if traced.Runtime != trace.Node && traced.Runtime != trace.Python {
		return nil, errors.New("mcpfine can only patch a Node or Python server that it launches itself")
	}
	box, err := sandboxForTrials(ctx, s, job)
	if err != nil {
		return nil, err
	}
	project, err := workcopy.Open(ctx, traced, s.Build, s.Env, box)
	if err != nil {
		return nil, err
	}
	defer project.Remove()
	edits, err := tokenEdits(ctx, project, savings)
	if err != nil {
		return nil, err
	}
	if len(edits) == 0 {
		return nil, errors.New("mcpfine could not find where the server's own code creates the SDK's server object")
	}
	edits = project.Formatted(ctx, edits)
	project, err = project.Rebuilding()
	if err != nil {
		return nil, err
	}
	_, baseline, err := project.Baseline(ctx, nil, job.Result.Protocol.Era, callsToVerify(job, box))
	if err != nil {
		return nil, err
	}
	patch := &record.Patch{Files: project.Names(edits), Diff: project.Diff(edits)}
	after, err := verifyAndCount(ctx, project, edits, baseline, job, s.Counter)
	switch {
	case err != nil:
		return nil, fmt.Errorf("with the patch applied, %w", err)
	case after.Count != before.Count+before.LeftOut || before.LeftOut > 0:
		return nil, errors.New("the patched copy lists a different set of tools. If you used --only or --exclude, try again without them")
	case after.ModelTokens >= before.ModelTokens:
		return nil, errors.New("the patch did not reduce the tokens sent to the model when it was tested on a copy")
	}
	patch.SavesTokens, patch.SavesModelTokens = before.Tokens-after.Tokens, before.ModelTokens-after.ModelTokens
	patch.ToolsExercised, patch.Unchecked = baseline.Coverage()
	return patch, checkWorth(patch.SavesModelTokens, before.ModelTokens, workcopy.ChangedLines(edits))
}

// checkWorth returns an error if a saving is too small for the code that the author would have to maintain.
func checkWorth(saved, total, lines int) error {
	const leastTokensPerLine = 3
	if advice.IsWorthAPatch(saved, total) && saved >= leastTokensPerLine*lines {
		return nil
	}
	return fmt.Errorf("it would save %s of %s sent to the model, which is not worth %s of code", show.Count(saved),
		show.Plural(total, "token"), show.Plural(lines, "line"))
}

//go:embed hooks/find_server.py
var findServer string

// editPythonServers returns the new text of each file that creates the SDK's server.
func editPythonServers(ctx context.Context, p *workcopy.Project, files []string, savings []record.Saving) (workcopy.Edits, error) {
	var found struct {
		Sites   map[string]advice.PythonSite
		Listing []string
	}
	err := p.AskPython(ctx, findServer, files, &found)
	if len(found.Listing) > 0 {
		return nil, fmt.Errorf("%s calls list_tools itself, and the patch would change the result", filepath.Base(found.Listing[0]))
	}
	edits := workcopy.Edits{}
	for file, site := range found.Sites {
		edits[file] = advice.EditPython(workcopy.Read(file), site, savings)
	}
	return edits, err
}

// editNodeServers returns the new text of each file that creates the SDK's server.
func editNodeServers(p *workcopy.Project, files []string, savings []record.Saving) workcopy.Edits {
	forbidsAny := strings.Contains(workcopy.Read(filepath.Join(p.Root(), "package.json")), "typescript-eslint")
	edits := workcopy.Edits{}
	for _, file := range files {
		code := workcopy.Read(file)
		if classes := jssource.ServerClasses(file, code); len(classes) > 0 {
			edits[file] = advice.EditNode(code, advice.NodeStyle{IsTypeScript: jssource.IsTypeScript(file), ForbidsAny: forbidsAny},
				classes, savings)
		}
	}
	return edits
}

// tokenEdits returns the edits of the server's source files.
func tokenEdits(ctx context.Context, project *workcopy.Project, savings []record.Saving) (workcopy.Edits, error) {
	var files []string
	for _, file := range project.OwnFiles() {
		files = append(files, project.Source(file))
	}
	if project.Runtime == trace.Python {
		return editPythonServers(ctx, project, files, savings)
	}
	if project.HasSources() {
		_, imports, err := project.NodeSources()
		if err != nil {
			return nil, err
		}
		files = slices.Collect(maps.Keys(imports))
	}
	return editNodeServers(project, files, savings), nil
}

// withSafeSavings returns a tool definition with all safe savings applied. Definitions are compared in this form, so that an edit
// that removes anything else is detected.
func withSafeSavings(definition string) string {
	slim, err := analyze.Slim(jsontext.Value(definition))
	if err != nil || slim.Canonicalize() != nil {
		return definition
	}
	return string(slim)
}

// verifyAndCount applies the edits to a copy, checks that the copy behaves like the baseline, and counts the tokens of its tool list.
func verifyAndCount(
	ctx context.Context, p *workcopy.Project, edits workcopy.Edits, baseline *behavior.Baseline, job *bench.Job, c *tokens.Counter,
) (*record.Tools, error) {
	edited, err := p.Copy(ctx, edits)
	if err != nil {
		return nil, err
	}
	baseline.ToolForm = withSafeSavings
	if err := baseline.Check(ctx, edited.Server()); err != nil {
		return nil, err
	}
	copied := &bench.Job{Target: edited.Target(), Result: &record.Target{}, Request: bench.Request{Measure: []string{bench.MeasureTools}}}
	watchTime := time.Duration(job.Result.Settled.WatchedMS * float64(time.Millisecond))
	toollist.Collect(ctx, []*bench.Job{copied}, bench.Options{Settle: &watchTime}, c)
	if copied.Result.Tools == nil {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("the server failed at %w", copied.Result.Error)
	}
	return copied.Result.Tools, nil
}
