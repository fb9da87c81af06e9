package record

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// ErrNotARun is returned for JSON that is not a run record.
var ErrNotARun = errors.New(`not a run record, which has the keys "format" and "targets"; create one with --out or --format json`)

var options = json.JoinOptions(json.JoinOptions(jsontree.Lenient...), json.Deterministic(true))

// Write writes the run as JSON.
func (r *Run) Write(w io.Writer) error {
	if err := json.MarshalWrite(w, r, options, jsontext.WithIndent(" ")); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// Read reads a run written by this release or an earlier one. Keys that were added since then are filled in.
func Read(path string) (*Run, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	run, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return run, nil
}

func parse(data []byte) (*Run, error) {
	var head struct {
		Format  int            `json:"format"`
		Targets jsontext.Value `json:"targets"`
	}
	if json.Unmarshal(data, &head, options) == nil && head.Format > Format {
		return nil, fmt.Errorf("the record has format %d, but this mcpfine only reads up to format %d; upgrade mcpfine", head.Format,
			Format)
	}
	if head.Format == 0 && head.Targets == nil {
		return nil, ErrNotARun
	}
	var run Run
	if err := json.Unmarshal(data, &run, options); err != nil {
		return nil, textfile.LocateJSON(data, err)
	}
	if run.Format < 1 || run.Targets == nil || slices.Contains(run.Targets, nil) || slices.Contains(run.Runtimes, nil) {
		return nil, ErrNotARun
	}
	run.migrate()
	return &run, nil
}

// OutputList is the file that marks an --out folder. It lists the files that mcpfine has written there.
const OutputList = ".mcpfine-files"
