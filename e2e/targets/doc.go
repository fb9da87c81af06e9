// Package targets holds mcpfine's own speed targets. Each is a ratio to something else measured in
// the same run, since machines are noisy. Run them with "make targets".
package targets
