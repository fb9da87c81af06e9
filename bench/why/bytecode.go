package why

import (
	"context"
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// checkBytecode warns if a timed Python server recompiles its modules on every launch. The check costs one untimed launch. It is
// skipped for other runtimes, and for servers that mcpfine installed, which are already compiled.
func checkBytecode(ctx context.Context, job *bench.Job) {
	if job.Result.Startup == nil || job.Target.Install != nil || !job.Identity.Uses(trace.Python) {
		return
	}
	quiet.Shared(ctx, func() {
		if traced, err := trace.Inspect(ctx, job.Target); err == nil {
			warnAboutBytecode(traced, job.Result)
		}
	})
}

func warnAboutBytecode(traced *trace.Server, result *record.Target) {
	const minMS, minShare = 5, 0.05
	if traced.UncompiledMS < max(minMS, minShare*result.Startup.MedianMS) {
		return
	}
	advice := "Run"
	if traced.Direct != nil && hook.Variable(traced.Direct, "PYTHONDONTWRITEBYTECODE") != "" {
		advice = "Unset PYTHONDONTWRITEBYTECODE, run"
	}
	result.Warn(warning.NoBytecode, fmt.Sprintf(
		"Python recompiles %s on every launch because there is no cached bytecode (%s in an untimed launch). "+
			"%s python -m compileall on the installed files, or install with UV_COMPILE_BYTECODE=1",
		show.Plural(len(traced.Uncompiled), "module"), show.MS(traced.UncompiledMS), advice))
}
