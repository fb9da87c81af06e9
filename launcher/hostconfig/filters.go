package hostconfig

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func (e *entry) isDisabled() bool {
	isMarkedDisabled := e.node.Get("disabled").Is('t') || e.node.Get("disabled").Str() == "true" ||
		e.node.Get("enabled").Is('f') || e.node.Get("enabled").Str() == "false"
	return isMarkedDisabled || slices.Contains(e.off, e.node.Key) || len(e.on) > 0 && !slices.Contains(e.on, e.node.Key)
}

// readFilters reads the settings that select which tools the host offers to the model.
func (e *entry) readFilters() {
	only := cmp.Or(at(e.node, e.host.Switches.OnlyTools), e.node.Get("enabled_tools"), e.node.Get("includeTools"))
	emptyMeansAll := only != nil && only.Key == "available_tools" && len(only.Children) == 0
	if only.Is('[') && !emptyMeansAll && !slices.Contains(stringsOf(only), "*") {
		e.Only = append([]string{}, stringsOf(only)...)
	}
	e.Exclude = stringsOf(cmp.Or(e.node.Get("disabled_tools"), e.node.Get("excludeTools"), e.node.Get("disabledTools")))
	e.readToolGlobs()
}

// readToolGlobs applies patterns that match tool names with the server's prefix. Later patterns override earlier ones.
func (e *entry) readToolGlobs() {
	prefix := e.host.Prefix(e.node.Key)
	for _, glob := range at(e.root, e.host.Switches.ToolGlobs).Items() {
		coversAll, _ := path.Match(glob.Key, prefix)
		pattern, isOwn := strings.CutPrefix(glob.Key, prefix)
		switch {
		case coversAll && glob.Is('f'):
			e.Only, e.Exclude = []string{}, nil
		case coversAll:
			e.Only, e.Exclude = nil, nil
		case isOwn && glob.Is('f'):
			e.Exclude = append(e.Exclude, pattern)
		case isOwn && e.Only != nil:
			e.Only = append(e.Only, pattern)
		}
	}
}
