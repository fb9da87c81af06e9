package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/render"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/servers"
)

// Read reads a suite file. Its commands and paths are relative to the file's folder.
func Read(path string) (plan.Source, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return plan.Source{}, err
	}
	source, err := parse(text)
	if err != nil {
		return plan.Source{}, fmt.Errorf("%s: %w", path, err)
	}
	beside := func(relative string) string {
		if relative == "" || filepath.IsAbs(relative) {
			return relative
		}
		return filepath.Join(filepath.Dir(path), relative)
	}
	source.Build = plan.BuildIn(filepath.Dir(path), source.Build)
	for i := range source.Entries {
		e := &source.Entries[i]
		e.Where = path + ": " + e.Where
		e.Dir, e.Saved, e.Project = beside(cmp.Or(e.Dir, ".")), beside(e.Saved), beside(e.Project)
		e.Replay, e.Queries = beside(e.Replay), beside(e.Queries)
		if install.IsArchive(e.Package) {
			e.Package = beside(e.Package)
		}
		e.Models = slices.Clone(e.Models)
		for m, model := range e.Models {
			e.Models[m] = modelBeside(model, beside)
		}
		for _, model := range toollist.BudgetedModels(e.Budgets) {
			limit := e.Budgets[record.MetricRendered+model]
			delete(e.Budgets, record.MetricRendered+model)
			e.Budgets[record.MetricRendered+modelBeside(model, beside)] = limit
		}
	}
	return source, nil
}

// Figures reads only the figures of a suite file.
func Figures(path string) ([]Figure, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	file, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file.Figures, nil
}

// modelBeside resolves a model that is a folder relative to the suite file.
func modelBeside(model string, beside func(string) string) string {
	folder := beside(strings.TrimPrefix(model, "hf:"))
	if info, err := os.Stat(folder); err == nil && info.IsDir() && model != render.GPTOSS {
		return folder
	}
	return model
}

// BuiltIn returns the built-in suite. If a toolchain is not installed, its targets are skipped instead of failing.
func BuiltIn() (plan.Source, error) {
	source, err := parse([]byte(servers.Suite()))
	for i := range source.Entries {
		source.Entries[i].Optional = true
	}
	return source, err
}

func parse(text []byte) (plan.Source, error) {
	file, err := decode(text)
	if err != nil {
		return plan.Source{}, err
	}
	var positions struct {
		Targets []yaml.Node `yaml:"targets"`
	}
	if err := errors.Join(yaml.Unmarshal(text, &positions), plan.ValidateRequest(&file.Request)); err != nil {
		return plan.Source{}, err
	}
	source := plan.Source{IsSuite: true, Runs: file.Runs, Warmup: file.Warmup, Build: file.Build, FailOnBreaking: file.FailOnBreaking}
	for i, written := range file.Targets {
		where := fmt.Sprint("line ", positions.Targets[i].Line)
		if written == nil {
			return plan.Source{}, errors.New(where + ": the target is empty")
		}
		entry := written.planned(file)
		entry.Where = where
		if err := entry.Validate(); err != nil {
			return plan.Source{}, fmt.Errorf("%s: %w", where, err)
		}
		source.Entries = append(source.Entries, entry)
	}
	return source, nil
}

func decode(text []byte) (*File, error) {
	var file File
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(&file)
	switch {
	case file.Version > Version:
		return nil, fmt.Errorf("the file has version %d, but this mcpfine only reads up to %d; upgrade mcpfine", file.Version, Version)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, textfile.Explain(explain(err), text, true)
	case len(file.Targets) == 0:
		return nil, errors.New(`the file lists no targets; add "targets:" with an entry such as "- command: node server.js"`)
	case file.Runs < 0 || file.Warmup != nil && *file.Warmup < 0:
		return nil, errors.New("runs and warmup cannot be negative")
	}
	var next yaml.Node
	if decoder.Decode(&next) == nil && next.Content[0].Tag != "!!null" {
		return nil, fmt.Errorf("line %d: a second YAML document starts here; list all targets in one document", next.Line)
	}
	return &file, nil
}
