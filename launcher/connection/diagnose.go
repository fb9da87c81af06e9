package connection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
)

var (
	usageLine    = lazy.Regexp(`(?im)^\s*(usage|available commands|commands):`)
	portInUse    = lazy.Regexp(`(?i)EADDRINUSE|address already in use`)
	variableName = lazy.Regexp(`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b`)
	missingFlag  = lazy.Regexp(`(?i)(--[a-z][\w-]*)'? is required|(?:missing option|required option|are required:) '?(--[a-z][\w-]*)`)
	// requiredFolder matches a usage line whose first argument is a folder, such as "Usage: server <allowed-directory>".
	requiredFolder = lazy.Regexp(`(?im)^\s*usage:[^<\n]*<[\w -]*(dir|folder)[\w -]*>`)
)

// diagnose recognizes the usual reasons why a command does not answer its first request. It returns the reason with the next step, and
// what the command lacks if that is known. The message is "" if it recognizes no reason. output has the command's stderr and stray
// stdout, and ports are those that it listened on.
func diagnose(output string, ports []int, exited bool) (message string, needs *record.Needs) {
	stdio := launcher.StdioArgumentsIn(output)
	switch variables, flag := missingVariables(output), missingFlag().FindStringSubmatch(output); {
	case exited && variables != nil:
		return fmt.Sprintf("the server needs the environment variable %s; set it with --env %s=VALUE", strings.Join(variables, " or "),
			variables[0]), &record.Needs{Variable: variables[0]}
	case exited && flag != nil:
		name := flag[1] + flag[2]
		return "the server needs the argument " + name + "; add it to the command", &record.Needs{Flag: name}
	case exited && usageLine().MatchString(output):
		const printedUsage = "the command printed its usage instead of starting a server; "
		if stdio != nil {
			return printedUsage + "add " + strings.Join(stdio, " ") + " to the command", &record.Needs{Arguments: stdio}
		}
		if requiredFolder().MatchString(output) {
			return printedUsage + "add a folder to the command", &record.Needs{Arguments: []string{"."}}
		}
		return printedUsage + "run it yourself to see which arguments it needs", nil
	case !exited && ports != nil:
		message = fmt.Sprintf("the server is listening on port %d and does not answer on stdio", ports[0])
	case exited && portInUse().MatchString(output):
		message = "the server tried to listen on a port"
	default:
		return "", nil
	}
	needs = &record.Needs{Stdio: true}
	fix := "add the argument that selects stdio (often --stdio or --transport stdio)"
	if stdio != nil && strings.HasPrefix(stdio[0], "-") {
		fix, needs.Arguments = "add "+strings.Join(stdio, " ")+" to the command", stdio
	}
	return message + ", so it is probably in HTTP mode; " + fix + ", or start it yourself and give mcpfine its URL", needs
}

// missingVariables returns the variables that the last complaint about a missing variable names.
func missingVariables(output string) []string {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		isSourceCode := strings.HasPrefix(line, " ") && strings.ContainsAny(line, "([")
		if missingVariable().MatchString(line) && !notFatal().MatchString(line) && !isSourceCode && !missingCode().MatchString(line) {
			return slices.Compact(variableName().FindAllString(line, 3))
		}
	}
	return nil
}
