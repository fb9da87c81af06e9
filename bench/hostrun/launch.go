package hostrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/hostrun/internal/model"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// program is a host that is installed.
type program struct {
	hosts.Release
	argv []string
	// dir is where it is installed, and node the folder of the Node that some hosts run on.
	dir, node string
}

// launch is one run of a host, against a model and a stand-in of its own.
type launch struct {
	*model.Model
	standIn  *standIn
	home     *scratch.Folder
	process  *proc.Process
	web      *http.Server
	patience time.Duration
	// notEnclosed says why it has no network of its own.
	notEnclosed error
}

// conditions are what a launch needs beside its program and its stand-in.
type conditions struct {
	// server is the name that the host's config gives the stand-in.
	server   string
	patience time.Duration
	// mustEnclose refuses to start a host that could reach the network.
	mustEnclose bool
	count       func(string) int
}

// start is followed by stop, even if it fails.
func (l *launch) start(p program, c conditions) (err error) {
	l.Model, l.patience = model.New(c.count), c.patience
	l.home, err = scratch.New("host")
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	command, err := l.furnish(p, c.server, "http://"+listener.Addr().String())
	if err == nil {
		listener, err = l.spawn(command, listener, c.mustEnclose)
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	_, _ = l.process.Stdin.Close(), l.process.Stdout.Close()
	routes := http.NewServeMux()
	routes.Handle("/mcp", l.standIn)
	routes.Handle("/", l.Model)
	l.web = &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = l.web.Serve(listener) }()
	return nil
}

// spawn gives the listener that the host can reach: one in its own network, or failing that the one that it was given.
func (l *launch) spawn(command proc.Command, open net.Listener, mustEnclose bool) (net.Listener, error) {
	box, _ := sandbox.NetworkOnly(context.Background()) // without one, the next call gives ErrNoListener
	process, listener, err := box.PrepareWithListener(command, open.Addr().(*net.TCPAddr).Port)
	if errors.Is(err, sandbox.ErrNoListener) && !mustEnclose {
		l.notEnclosed, listener = err, open
		process, err = proc.Prepare(command)
	}
	if err != nil {
		return open, err
	}
	if listener != open {
		_ = open.Close()
	}
	if err := process.Start(); err != nil {
		return listener, err
	}
	l.process = process
	return listener, nil
}

// furnish writes the host's config into its home, and gives a command that has none of the user's variables.
func (l *launch) furnish(p program, server, base string) (proc.Command, error) {
	home := l.home.Path()
	fill := strings.NewReplacer("{base}", base, "{mcp}", base+"/mcp", "{server}", server, "{home}", home, "{install}", p.dir).Replace
	// Hosts look for a project's instructions in each folder above, up to the first that has a repository.
	files := bench.Layered(p.Program.Files, map[string]string{
		"work/.git/HEAD": "ref: refs/heads/main\n", "work/.git/objects/.keep": "", "work/.git/refs/.keep": "", "tmp/.keep": "",
	})
	for name, content := range files {
		path := l.home.Path(filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(fill(content)), 0o600)); err != nil {
			return proc.Command{}, err
		}
	}
	command := proc.Command{Argv: slices.Clone(p.argv), Dir: l.home.Path("work"), Inherits: isOfTheSystem, StdoutToStderr: true}
	for _, argument := range p.Program.Args {
		command.Argv = append(command.Argv, fill(argument))
	}
	for value, names := range map[string]string{
		home:                   "HOME USERPROFILE GIT_CEILING_DIRECTORIES",
		l.home.Path("tmp"):     "TMPDIR TEMP TMP",
		l.home.Path("AppData"): "APPDATA LOCALAPPDATA",
		systemPath(p.node):     "PATH",
		base:                   "HTTP_PROXY HTTPS_PROXY http_proxy https_proxy", // which leads nowhere
		"127.0.0.1":            "NO_PROXY no_proxy",
	} {
		for name := range strings.FieldsSeq(names) {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	for _, pair := range p.Program.Env {
		command.Env = append(command.Env, fill(pair))
	}
	return command, nil
}

// isOfTheSystem has the variables without which no program runs on Windows.
func isOfTheSystem(name, _ string) bool {
	return slices.Contains([]string{"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT"}, strings.ToUpper(name))
}

func systemPath(node string) string {
	folders := []string{node, "/usr/bin", "/bin"}
	if runtime.GOOS == "windows" {
		folders = []string{node, filepath.Join(os.Getenv("SYSTEMROOT"), "System32")}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// await waits for the host's next request, and says what became of a host that sends none.
func (l *launch) await(ctx context.Context) error {
	hung := fmt.Errorf("it asked the model nothing for %v; --timeout gives it longer", l.patience)
	ctx, stopWaiting := context.WithTimeoutCause(ctx, l.patience, hung)
	defer stopWaiting()
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-l.process.Exited():
			end(fmt.Errorf("it ended (%s) and said: %s", l.process.Status(), l.lastWords()))
		case <-ctx.Done():
			end(nil)
		}
	}()
	return l.Await(ctx)
}

func (l *launch) lastWords() string {
	time.Sleep(100 * time.Millisecond) // for the pipes to be read
	lines := strings.Split(strings.TrimSpace(ansi.Strip(cmp.Or(strings.TrimSpace(l.process.Stderr()), "nothing"))), "\n")
	return show.Clip(show.SingleSpaced(strings.Join(lines[max(0, len(lines)-3):], " ")), 300)
}

// stop does not let the host finish its turn, since all has been seen by then.
func (l *launch) stop() {
	if l.process != nil {
		l.process.Stop(proc.Grace{})
	}
	if l.web != nil {
		_ = l.web.Close()
	}
	if l.home != nil {
		l.home.Remove()
	}
}
