package proc

import (
	"slices"
	"strings"
)

// repositoryVariables are the variables that git sets for a hook, as listed by git rev-parse --local-env-vars.
// If a build, an install or a server inherited them, its own git commands would act on the user's index and HEAD.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_DIR",
	"GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// inherited returns the variables of this process that the command inherits.
func (c Command) inherited(own []string) []string {
	if c.AsItIs {
		return own
	}
	return slices.DeleteFunc(own, func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return slices.Contains(repositoryVariables, name) || c.Inherits != nil && !c.Inherits(name, value)
	})
}
