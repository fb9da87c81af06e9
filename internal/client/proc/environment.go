package proc

import (
	"slices"
	"strings"
)

// repositoryVariables are those by which git tells a hook of its repository: what git rev-parse --local-env-vars lists.
// A build, an install or a server that inherited them would have its own git work on the user's index and HEAD.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_DIR",
	"GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// inherited is what the command gets of this process's own variables.
func (c Command) inherited(own []string) []string {
	if c.AsItIs {
		return own
	}
	return slices.DeleteFunc(own, func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return slices.Contains(repositoryVariables, name) || c.Inherits != nil && !c.Inherits(name, value)
	})
}
