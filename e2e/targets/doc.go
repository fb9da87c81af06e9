// Package targets checks mcpfine's own performance targets. Machines are noisy, so each target is a ratio to something else
// measured in the same run. Run them with "make targets".
package targets
