package server

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// pip and uv write this in place of a shebang when the interpreter's path is long or has a space.
var shellTrampoline = lazy.Regexp(`^#!/bin/sh\r?\n'''exec' ["']?(.+?)["']? "\$0"`)

// Interpreted returns the target's command with the interpreter made explicit, if the command runs a JavaScript or Python script
// through its shebang. It returns any other command unchanged.
func Interpreted(target *launcher.Target) []string {
	if len(target.Argv) == 0 {
		return nil
	}
	script, err := proc.LookPath(connection.CommandOf(target))
	if err != nil {
		return target.Argv
	}
	interpreter := interpreterOf(head(script))
	if len(interpreter) == 0 || RuntimeOf(interpreter[0]).Registry() == "" {
		return target.Argv
	}
	return slices.Concat(interpreter, []string{script}, target.Argv[1:])
}

func head(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	return string(start)
}

// interpreterOf returns the interpreter and its arguments from a script's shebang, or nil if there is none.
func interpreterOf(script string) []string {
	if match := shellTrampoline().FindStringSubmatch(script); match != nil {
		return match[1:]
	}
	line, _, _ := strings.Cut(script, "\n")
	command, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(command)
	if !isScript || len(words) == 0 {
		return nil
	}
	if filepath.Base(words[0]) == "env" {
		return slices.DeleteFunc(words[1:], func(word string) bool { return word == "-S" })
	}
	return words
}
