package trace

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher"
)

//go:embed hooks/*.*
var hooks embed.FS

// report is what a hook writes about its process. Times are milliseconds on the process's own clock.
type report struct {
	Runtime, Version string
	Argv             []string
	Dir, Entry       string
	// Stdin identifies the pipe that the process reads.
	Stdin string
	// Epoch is the Unix time at which the process's clock was zero. The hook's own setup lasts from Started to Ready.
	Epoch, Started, Ready, Ended float64
	Spans                        []span

	// Node only.
	Flags   []string
	Profile v8Profile
	Stopped float64

	// Python only.
	Samples     []pythonSample
	Imports     []Import
	Path        []string
	Library     string
	Compiled    []string
	Changing    []string
	CallSamples []callSample
	Stacks      [][]frame

	file string
}

// span is the duration of one import, or of one step of an import. To is zero if the span had not ended.
type span struct {
	From, To   float64
	File, Step string
}

// instruments are the hooks for one launch.
type instruments struct{ hook.Folder }

func newInstruments() (instruments, error) {
	folder, err := hook.Unpack(hooks)
	return instruments{folder}, err
}

func (in instruments) attachedTo(target *launcher.Target, env ...string) *launcher.Target {
	return in.Attach(target, append(env, "MCPFINE_TRACE="+in.Path(), in.ForNode(target, "trace.cjs"), in.ForPython(target))...)
}

func (in instruments) files(ending string) []string {
	names, _ := fs.Glob(os.DirFS(in.Path()), "*"+ending)
	return names
}

// askForReports tells every hooked process to write its report, and waits up to 3 seconds. A blocked process writes it on exit.
func (in instruments) askForReports(ctx context.Context) {
	const timeout = 3 * time.Second
	if in.Write("stop", "") != nil {
		return
	}
	for deadline := time.Now().Add(timeout); len(in.files(".started")) > 0 && time.Now().Before(deadline) && ctx.Err() == nil; {
		time.Sleep(5 * time.Millisecond)
	}
}

// serverReport returns the server's report, or nil if there is none. Among the hooked processes that had not ended by the given time,
// the server is the last one to inherit the first one's stdin.
func (in instruments) serverReport(alive time.Time) (*report, error) {
	var reports []*report
	for _, name := range in.files(".json") {
		r := &report{file: in.Path(name)}
		data, err := os.ReadFile(r.file)
		if err := errors.Join(err, jsontree.Unmarshal(data, r)); err != nil {
			return nil, fmt.Errorf("cannot read the profile: %w", err)
		}
		if r.Ended >= r.clockAt(alive) {
			reports = append(reports, r)
		}
	}
	slices.SortFunc(reports, func(a, b *report) int { return cmp.Compare(a.Epoch+a.Started, b.Epoch+b.Started) })
	for _, r := range slices.Backward(reports) {
		if r.Stdin == reports[0].Stdin {
			return r, nil
		}
	}
	return nil, nil
}

func (r *report) clockAt(moment time.Time) float64 { return float64(moment.UnixMicro())/1000 - r.Epoch }

// spanCursor iterates over nested spans in time order.
type spanCursor struct{ ahead, open []span }

// moveTo advances the cursor, so that open has the spans that contain the moment, innermost last.
func (c *spanCursor) moveTo(moment float64) {
	for len(c.ahead) > 0 && c.ahead[0].From <= moment {
		c.open, c.ahead = append(c.open, c.ahead[0]), c.ahead[1:]
	}
	c.open = slices.DeleteFunc(c.open, func(s span) bool { return s.To != 0 && s.To <= moment })
}

// file returns the innermost file that is being loaded.
func (c *spanCursor) file() string {
	for _, s := range slices.Backward(c.open) {
		if s.File != "" {
			return s.File
		}
	}
	return ""
}

func (c *spanCursor) step() string {
	if len(c.open) == 0 {
		return ""
	}
	return c.open[len(c.open)-1].Step
}
