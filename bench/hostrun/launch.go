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
	"net/netip"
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

// program is an installed host.
type program struct {
	hosts.Release
	argv []string
	// moreArgs follows the arguments of the release.
	moreArgs []string
	// dir is the install directory. node is the directory of the Node executable that some hosts need.
	dir, node string
}

// launch is one run of a host, with its own scripted model and mock server.
type launch struct {
	*model.Model
	mock    *mockServer
	home    *scratch.Folder
	process *proc.Process
	web     *http.Server
	timeout time.Duration
	// isolationErr is the reason why the host could not be isolated from the network, if any.
	isolationErr error
}

// launchOptions has the settings of a launch, apart from its program and mock server.
type launchOptions struct {
	// server is the name of the mock server in the host's config.
	server  string
	timeout time.Duration
	// mustIsolate makes the launch fail if the host cannot be isolated from the network.
	mustIsolate bool
	count       func(string) int
}

// start starts the host, the model and the mock server. The caller must call stop, even if start fails.
func (l *launch) start(p program, c launchOptions) (err error) {
	l.Model, l.timeout = model.New(c.count), c.timeout
	l.home, err = scratch.New("host")
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	command, err := l.prepareHome(p, c.server, "http://"+listener.Addr().String())
	if err == nil {
		listener, err = l.spawn(command, listener, c.mustIsolate)
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	_, _ = l.process.Stdin.Close(), l.process.Stdout.Close()
	routes := http.NewServeMux()
	routes.Handle("/mcp", l.mock)
	routes.Handle("/", l.Model)
	l.web = &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = l.web.Serve(listener) }()
	return nil
}

// spawn starts the host and returns the listener that the host can reach: a new one inside the host's isolated network, or open
// if isolation is unavailable.
func (l *launch) spawn(command proc.Command, open net.Listener, mustIsolate bool) (net.Listener, error) {
	listener := open
	box, _ := sandbox.NetworkOnly(context.Background()) // without a sandbox, the next call returns an error
	box, err := box.VisitedBy(func(network *sandbox.Network) (err error) {
		listener, err = network.Listen(netip.MustParseAddrPort(open.Addr().String()))
		return err
	})
	if err != nil && mustIsolate {
		return open, err
	}
	l.isolationErr = err
	process, err := proc.Prepare(box.Confine(command))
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

// prepareHome writes the host's config into its temporary home, and returns a command without the user's environment variables.
func (l *launch) prepareHome(p program, server, base string) (proc.Command, error) {
	home := l.home.Path()
	fill := strings.NewReplacer("{base}", base, "{mcp}", base+"/mcp", "{server}", server, "{home}", home, "{install}", p.dir).Replace
	// Hosts search parent directories for project instructions, up to the first repository root. An empty repository stops them.
	files := bench.Layered(p.Program.Files, map[string]string{
		"work/.git/HEAD": "ref: refs/heads/main\n", "work/.git/objects/.keep": "", "work/.git/refs/.keep": "", "tmp/.keep": "",
	})
	for name, content := range files {
		path := l.home.Path(filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(fill(content)), 0o600)); err != nil {
			return proc.Command{}, err
		}
	}
	command := proc.Command{Argv: slices.Clone(p.argv), Dir: l.home.Path("work"), Inherits: isSystemVariable, StdoutToStderr: true}
	for _, argument := range slices.Concat(p.Program.Args, p.moreArgs) {
		command.Argv = append(command.Argv, fill(argument))
	}
	for value, names := range map[string]string{
		home:                   "HOME USERPROFILE GIT_CEILING_DIRECTORIES",
		l.home.Path("tmp"):     "TMPDIR TEMP TMP",
		l.home.Path("AppData"): "APPDATA LOCALAPPDATA",
		systemPath(p.node):     "PATH",
		base:                   "HTTP_PROXY HTTPS_PROXY http_proxy https_proxy", // the model's server forwards nothing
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

// isSystemVariable reports whether an environment variable is one that every program needs on Windows.
func isSystemVariable(name, _ string) bool {
	return slices.Contains([]string{"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT"}, strings.ToUpper(name))
}

func systemPath(node string) string {
	folders := []string{node, "/usr/bin", "/bin"}
	if runtime.GOOS == "windows" {
		folders = []string{node, filepath.Join(os.Getenv("SYSTEMROOT"), "System32")}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// await waits for the host's next request to the model. It returns an error if the host exits or times out first.
func (l *launch) await(ctx context.Context) error {
	hung := fmt.Errorf("the host sent no request to the model for %v; use --timeout to wait longer", l.timeout)
	ctx, stopWaiting := context.WithTimeoutCause(ctx, l.timeout, hung)
	defer stopWaiting()
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-l.process.Exited():
			end(fmt.Errorf("the host exited (%s) and printed: %s", l.process.Status(), l.outputTail()))
		case <-ctx.Done():
			end(nil)
		}
	}()
	return l.Await(ctx)
}

// outputTail returns the last three lines of the host's output, as one line.
func (l *launch) outputTail() string {
	time.Sleep(100 * time.Millisecond) // let the pipes drain
	lines := strings.Split(strings.TrimSpace(ansi.Strip(cmp.Or(strings.TrimSpace(l.process.Stderr()), "nothing"))), "\n")
	return show.Clip(show.SingleSpaced(strings.Join(lines[max(0, len(lines)-3):], " ")), 300)
}

// stop ends the host without letting it finish its turn, because everything has been measured by then.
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
