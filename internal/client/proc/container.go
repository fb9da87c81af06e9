package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/metric"
)

// Container is what "docker run" or its like starts. It is no child of that command, so its engine is asked about it.
// A label tells it from every other container.
type Container struct {
	// engine is the program with its own options, and arguments are those of run.
	engine    Command
	arguments []string
	label     string
}

var engineName = regexp.MustCompile(`^(docker|podman|nerdctl)(\.exe)?$`)

// ContainerOf is nil unless the command is an engine's run.
func ContainerOf(command Command) *Container {
	at := slices.Index(command.Argv, "run")
	if at < 1 || !engineName.MatchString(filepath.Base(command.Argv[0])) {
		return nil
	}
	engine := command.Argv[:at]
	if engine[at-1] == "container" {
		engine = engine[:at-1]
	}
	for i := 1; i < len(engine); i++ {
		isOption := strings.HasPrefix(engine[i], "-")
		isValue := strings.HasPrefix(engine[i-1], "-") && !strings.Contains(engine[i-1], "=") && engine[i] != "compose"
		if !isOption && !isValue { // the run of another subcommand
			return nil
		}
	}
	return &Container{
		engine:    Command{Argv: engine, Env: command.Env, Dir: command.Dir, Inherits: command.Inherits},
		arguments: command.Argv[at+1:],
		label:     "mcpfine.launch=" + rand.Text(),
	}
}

func (c *Container) labelled(verb string) []string {
	return slices.Concat([]string{verb, "--label", c.label}, c.arguments)
}

func (c *Container) ask(ctx context.Context, arguments ...string) (string, error) {
	command := c.engine
	command.Argv = slices.Concat(command.Argv, arguments)
	outcome, err := Run(ctx, command)
	if err != nil {
		_, output := AsRunError(err)
		return "", fmt.Errorf("'%s %s' failed: %.200s", filepath.Base(command.Argv[0]), arguments[0], strings.TrimSpace(output))
	}
	return strings.TrimSpace(outcome.Stdout), nil
}

// engineTimeout bounds a question. It does not end with the run, since a container must go even after an interrupt.
const engineTimeout = 30 * time.Second

// onIt runs a command of the engine with the container's id at its end.
func (c *Container) onIt(arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	id, err := c.ask(ctx, "ps", "--all", "--quiet", "--filter", "label="+c.label)
	if err != nil {
		return "", err
	}
	if id == "" {
		return "", errNoContainer
	}
	return c.ask(ctx, append(arguments, id)...)
}

var errNoContainer = errors.New("the engine does not list the container")

// Memory is the container's, as its engine counts it.
func (c *Container) Memory() (int64, error) {
	answer, err := c.onIt("stats", "--no-stream", "--format", "{{.MemUsage}}")
	if err != nil {
		return 0, err
	}
	used, _, _ := strings.Cut(answer, "/") // the limit follows
	bytes, err := metric.Bytes.Parse(strings.TrimSpace(used))
	if err != nil || bytes == 0 { // an engine that has no control group for it says 0B, or --
		return 0, fmt.Errorf("%w, and its engine gives its memory as %.40q", ErrElsewhere, answer)
	}
	return int64(bytes), nil
}

// ImageSize makes the container without starting it, which leaves it to the engine to tell the image from the options.
func (c *Container) ImageSize(ctx context.Context) (size int64, err error) {
	defer func() { err = errors.Join(err, c.remove()) }()
	if _, err := c.ask(ctx, c.labelled("create")...); err != nil {
		return 0, err
	}
	image, err := c.onIt("container", "inspect", "--format", "{{.Image}}")
	if err != nil {
		return 0, err
	}
	answer, err := c.ask(ctx, "image", "inspect", "--format", "{{.Size}}", image)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(answer, 10, 64)
}

// ImageStore says which size ImageSize gives. A graph driver counts the unpacked layers. Docker's containerd store counts
// the packed ones or both, by its version (moby/moby#53426), and nerdctl has a count of its own.
func (c *Container) ImageStore(ctx context.Context) string {
	engine := strings.TrimSuffix(filepath.Base(c.engine.Argv[0]), ".exe")
	if engine != "docker" {
		return engine
	}
	answer, err := c.ask(ctx, "info", "--format", "{{.ServerVersion}} {{.DriverStatus}}")
	version, status, _ := strings.Cut(answer, " ")
	switch {
	case err != nil:
		return "docker, with a store that it does not name"
	case strings.Contains(status, "io.containerd.snapshotter"):
		return fmt.Sprintf("docker %.20s, with the containerd store", version)
	}
	return "docker, with a graph driver, which counts the unpacked layers"
}

// remove is needed because a container outlives a client that was killed. Its anonymous volumes go with it, and named ones stay.
func (c *Container) remove() error {
	if _, err := c.onIt("rm", "--force", "--volumes"); err == nil || errors.Is(err, errNoContainer) {
		return nil
	}
	time.Sleep(time.Second) // an engine refuses while it is removing the container itself, as for --rm
	if _, err := c.onIt("rm", "--force", "--volumes"); err != nil && !errors.Is(err, errNoContainer) {
		return fmt.Errorf("the container with the label %s may still run: %w", c.label, err)
	}
	return nil
}
