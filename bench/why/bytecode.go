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

// checkBytecode warns if a timed Python server compiles its modules at every start. It takes one untimed launch,
// unless the server is no Python or is one that mcpfine installed, and so compiled.
func checkBytecode(ctx context.Context, job *bench.Job) {
	if job.Result.Startup == nil || job.Target.Install != nil || !job.Identity.Uses(trace.Python) {
		return
	}
	quiet.Beside(ctx, func() {
		if survey, err := trace.NewSurvey(ctx, job.Target); err == nil {
			warnOfBytecode(survey, job.Result)
		}
	})
}

func warnOfBytecode(survey *trace.Survey, result *record.Target) {
	const leastMS, leastShare = 5, 0.05
	if survey.UncompiledMS < max(leastMS, leastShare*result.Startup.MedianMS) {
		return
	}
	cause := ""
	if survey.Direct != nil && hook.Variable(survey.Direct, "PYTHONDONTWRITEBYTECODE") != "" {
		cause = "unset PYTHONDONTWRITEBYTECODE, "
	}
	result.Warn(warning.NoBytecode, fmt.Sprintf(
		"Python compiles %s at every start, for want of bytecode, which took %s in an untimed launch; "+
			"%srun python -m compileall on the install, or install with UV_COMPILE_BYTECODE=1",
		show.Plural(len(survey.Uncompiled), "module"), show.MS(survey.UncompiledMS), cause))
}
