package engine

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/load"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher"
)

// NewRun returns an empty record for a command with these arguments.
func NewRun(args []string) *record.Run {
	run := newRun(args)
	run.Machine.CPU = processorName()
	return run
}

// processorName returns the CPU model. Reading it takes a few milliseconds, so a run does that during its first, untimed launch.
var processorName = sync.OnceValue(func() string {
	if processors, err := cpu.Info(); err == nil && len(processors) > 0 {
		return processors[0].ModelName
	}
	return ""
})

func newRun(args []string) *record.Run {
	return &record.Run{
		Format:  record.Format,
		Version: Version(),
		Date:    time.Now().UTC().Truncate(time.Second),
		Command: commandLine(args, secret.InArgs(args)),
		Machine: thisMachine(),
		Targets: []*record.Target{},
		View:    record.ViewTables,
	}
}

// Version returns the version of the mcpfine module, also when another program uses it as a library.
func Version() string {
	const path = "github.com/mcpfine/mcpfine"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
			if module.Path == path && module.Replace == nil && module.Version != "" && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return "dev"
}

// commandLine joins the arguments with secrets masked. It masks before quoting, because quoting could change how a secret is spelled.
func commandLine(args, secrets []string) string {
	if len(args) == 0 {
		return ""
	}
	words := append([]string{"mcpfine"}, args...)
	secret.Only(slices.Concat(secrets, secret.Typed(args))).Scrub(&words)
	return launcher.Join(words)
}

func thisMachine() *record.Machine {
	machine := &record.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU()}
	if average, err := load.Avg(); err == nil && runtime.GOOS != "windows" { // Windows has no load average
		machine.Load = &average.Load1
	}
	for _, name := range []string{"NODE_EXTRA_CA_CERTS", "NODE_OPTIONS", "PYTHONDONTWRITEBYTECODE"} {
		if os.Getenv(name) != "" {
			machine.Environment = append(machine.Environment, name)
		}
	}
	return machine
}

// SecretsOf returns the secrets that a --build command can see.
func SecretsOf(options bench.Options) []string {
	build := &launcher.Target{Argv: options.Args, Secrets: secret.Inherited(os.Environ())}
	build.AddEnv(options.Env...)
	build.MarkSecret(options.Secrets...)
	return build.AllSecrets()
}
