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

// Container is a container started by "docker run" or a similar command. It is not a child of that command, so mcpfine gives it a
// unique label and queries the engine about it.
type Container struct {
	// engine is the engine's command with its global options, and arguments are the arguments after "run".
	engine    Command
	arguments []string
	label     string
}

var engineName = regexp.MustCompile(`^(docker|podman|nerdctl)(\.exe)?$`)

// ContainerOf returns the container that a command starts, or nil if the command is not "run" of docker, podman or nerdctl.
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
		if !isOption && !isValue { // "run" belongs to another subcommand
			return nil
		}
	}
	return &Container{
		engine:    Command{Argv: engine, Env: command.Env, Dir: command.Dir, Inherits: command.Inherits},
		arguments: command.Argv[at+1:],
		label:     "mcpfine.launch=" + rand.Text(),
	}
}

func (c *Container) labeled(verb string) []string {
	return slices.Concat([]string{verb, "--label", c.label}, c.arguments)
}

func (c *Container) runEngine(ctx context.Context, arguments ...string) (string, error) {
	command := c.engine
	command.Argv = slices.Concat(command.Argv, arguments)
	outcome, err := Run(ctx, command)
	if err != nil {
		_, output := AsRunError(err)
		return "", fmt.Errorf("'%s %s' failed: %.200s", filepath.Base(command.Argv[0]), arguments[0], strings.TrimSpace(output))
	}
	return strings.TrimSpace(outcome.Stdout), nil
}

// engineTimeout limits an engine command. It is independent of the run's context, so that containers are removed after an interrupt.
const engineTimeout = 30 * time.Second

// runWithID runs an engine command with the container's id as its last argument.
func (c *Container) runWithID(arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	id, err := c.runEngine(ctx, "ps", "--all", "--quiet", "--filter", "label="+c.label)
	if err != nil {
		return "", err
	}
	if id == "" {
		return "", errNoContainer
	}
	return c.runEngine(ctx, append(arguments, id)...)
}

var errNoContainer = errors.New("the container engine does not list the container")

// Memory returns the container's memory usage as reported by its engine.
func (c *Container) Memory() (int64, error) {
	answer, err := c.runWithID("stats", "--no-stream", "--format", "{{.MemUsage}}")
	if err != nil {
		return 0, err
	}
	used, _, _ := strings.Cut(answer, "/") // the limit follows
	bytes, err := metric.Bytes.Parse(strings.TrimSpace(used))
	if err != nil || bytes == 0 { // an engine without a cgroup for the container reports 0B or --
		return 0, fmt.Errorf("%w, and the container engine reports its memory as %.40q", ErrElsewhere, answer)
	}
	return int64(bytes), nil
}

// ImageSize returns the size of the image. It creates the container without starting it, so that the engine parses the arguments.
func (c *Container) ImageSize(ctx context.Context) (size int64, err error) {
	defer func() { err = errors.Join(err, c.remove()) }()
	if _, err := c.runEngine(ctx, c.labeled("create")...); err != nil {
		return 0, err
	}
	image, err := c.runWithID("container", "inspect", "--format", "{{.Image}}")
	if err != nil {
		return 0, err
	}
	answer, err := c.runEngine(ctx, "image", "inspect", "--format", "{{.Size}}", image)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(answer, 10, 64)
}

// ImageStore describes the image store, which determines what ImageSize counts. A graph driver counts the unpacked layers. Docker's
// containerd store counts the compressed layers or both, depending on its version (moby/moby#53426), and nerdctl has its own count.
// The text is stored in records and compared between them, so it must not change.
func (c *Container) ImageStore(ctx context.Context) string {
	engine := strings.TrimSuffix(filepath.Base(c.engine.Argv[0]), ".exe")
	if engine != "docker" {
		return engine
	}
	answer, err := c.runEngine(ctx, "info", "--format", "{{.ServerVersion}} {{.DriverStatus}}")
	version, status, _ := strings.Cut(answer, " ")
	switch {
	case err != nil:
		return "docker, with a store that it does not name"
	case strings.Contains(status, "io.containerd.snapshotter"):
		return fmt.Sprintf("docker %.20s, with the containerd store", version)
	}
	return "docker, with a graph driver, which counts the unpacked layers"
}

// remove deletes the container, which would outlive a client that was killed. It also deletes anonymous volumes, but not named ones.
func (c *Container) remove() error {
	if _, err := c.runWithID("rm", "--force", "--volumes"); err == nil || errors.Is(err, errNoContainer) {
		return nil
	}
	time.Sleep(time.Second) // rm fails while the engine is already removing the container, as it does for --rm
	if _, err := c.runWithID("rm", "--force", "--volumes"); err != nil && !errors.Is(err, errNoContainer) {
		return fmt.Errorf("the container with the label %s could not be removed and may still be running: %w", c.label, err)
	}
	return nil
}
