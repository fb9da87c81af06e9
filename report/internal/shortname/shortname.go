// Package shortname chooses short labels for targets, so that their names fit in a table row.
package shortname

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// longestLabel leaves room for a table's figures within the width of a terminal.
const longestLabel = 36

// shortLabels returns a short, unique label for each name that is too long for a row. It prefers the suggested labels.
func shortLabels(names []string, suggested map[string]string) map[string]string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	isShort := func(name string) bool { return ansi.StringWidth(name) <= longestLabel }
	var long []string
	for _, name := range names {
		if !isShort(name) {
			long = append(long, name)
		}
	}
	taken := map[string]bool{}
	for _, name := range names {
		taken[name] = true
	}
	labels := map[string]string{}
	for _, shorten := range shorteners(long, suggested) {
		uses := map[string]int{}
		for _, name := range long {
			uses[shorten(name)]++
		}
		for _, name := range long {
			if label := shorten(name); labels[name] == "" && label != "" && isShort(label) && uses[label] == 1 && !taken[label] {
				labels[name], taken[label] = label, true
			}
		}
	}
	for i, name := range long {
		if labels[name] == "" {
			labels[name] = fmt.Sprintf("%s [%d]", show.WithoutMiddle(keepingOfPaths(1)(name), longestLabel-6), i+1)
		}
	}
	return labels
}

// shorteners returns the ways to shorten a name, starting with the one that loses the least information.
func shorteners(names []string, suggested map[string]string) []func(string) string {
	unshared := withoutShared(names)
	return []func(string) string{
		func(name string) string { return suggested[name] },
		func(name string) string { return npmScope().ReplaceAllString(name, "") },
		keepingOfPaths(1), keepingOfPaths(2), keepingOfPaths(3), unshared,
		func(name string) string { return show.WithoutMiddle(keepingOfPaths(1)(name), longestLabel) },
		func(name string) string { return show.WithoutMiddle(unshared(name), longestLabel) },
	}
}

var (
	// filePath matches a path at the start of a word or of a flag's value. A relative path must have at least two folders.
	filePath = lazy.Regexp(`(^|[ =])((?:[A-Za-z]:|~|\.\.?)?[/\\][^ ]+|[\w.-]+[/\\][^ /\\]+[/\\][^ ]+)`)
	npmScope = lazy.Regexp(`^@[^ /]+/`)
	scheme   = lazy.Regexp(`^https?://`)
	// part is a word, or a piece of a path.
	part = lazy.Regexp(`[^ /]*[ /]|[^ /]+`)
)

// keepingOfPaths returns a function that keeps only the last elements of each path in a name.
func keepingOfPaths(elements int) func(string) string {
	return func(name string) string {
		if scheme().MatchString(name) {
			return scheme().ReplaceAllString(name, "")
		}
		return filePath().ReplaceAllStringFunc(name, func(match string) string {
			groups := filePath().FindStringSubmatch(match)
			all := strings.FieldsFunc(groups[2], func(r rune) bool { return r == '/' || r == '\\' })
			return groups[1] + strings.Join(all[max(0, len(all)-elements):], "/")
		})
	}
}

// withoutShared returns a function that omits the parts that all the names have, except a name's first and last part.
func withoutShared(names []string) func(string) string {
	holders := map[string]int{}
	for _, name := range names {
		for _, p := range slices.Compact(slices.Sorted(slices.Values(part().FindAllString(name+" ", -1)))) {
			holders[p]++
		}
	}
	return func(name string) string {
		parts := part().FindAllString(name+" ", -1)
		label := ""
		for i, p := range parts {
			if holders[p] < max(2, len(names)) || i == 0 || i == len(parts)-1 {
				label += p
			} else if !strings.HasSuffix(label, "…") {
				label += "…"
			}
		}
		return strings.TrimSpace(label)
	}
}

// OfTargets maps the names of targets and servers to the labels that replace them. Names that need no label are absent.
func OfTargets(targets []*record.Target) map[string]string {
	var names []string
	settings := map[string]string{}
	for _, t := range targets {
		names = append(names, t.Name, t.Server, t.VariantOf)
		if len(t.Parameters) > 0 {
			settings[t.Name] = section.SettingOf(t, "")
		}
	}
	labels := shortLabels(names, settings)
	maps.Copy(labels, baseNames(targets))
	maps.Copy(labels, reportedNames(targets, labels))
	// Label all variants of a target in the same way. A very short name is left alone, because it could appear in other text by chance.
	for _, t := range targets {
		setting := settings[t.Name]
		fits := setting != "" && len(setting) <= longestLabel && len(t.Name) > longestLabel/2
		if labels[t.Name] != "" || !fits {
			continue
		}
		goesBySetting := func(other *record.Target) bool {
			return other.VariantOf == t.VariantOf && labels[other.Name] == settings[other.Name] && settings[other.Name] != ""
		}
		isFree := !slices.Contains(names, setting) && !slices.Contains(slices.Collect(maps.Values(labels)), setting)
		if isFree && slices.ContainsFunc(targets, goesBySetting) {
			labels[t.Name] = setting
		}
	}
	return labels
}

// reportedNames labels the targets that were given as a command with the name that their server reports. That is only done if the
// names tell the targets apart, and if the run has one target or some name is too long to show.
func reportedNames(targets []*record.Target, shortened map[string]string) map[string]string {
	labels, used := map[string]string{}, map[string]bool{}
	for _, t := range targets {
		used[t.Name] = true
	}
	for _, t := range targets {
		if t.Protocol == nil || !isNamedByItsCommand(t) || t.Side != "" || len(t.Parameters) > 0 {
			continue
		}
		reported := strings.TrimSpace(t.Protocol.ServerName)
		if used[reported] {
			return nil
		}
		used[reported] = true
		if reported != "" && ansi.StringWidth(reported) <= longestLabel && (len(targets) == 1 || len(shortened) > 0) {
			labels[t.Name] = reported
		}
	}
	return labels
}

// isNamedByItsCommand reports whether a target's name is its command line, rather than a name that the user chose.
// A single word is never replaced, because it could appear in other text by chance.
func isNamedByItsCommand(t *record.Target) bool {
	unquoted := strings.NewReplacer("'", "", `"`, "")
	isCommand := t.Labels[record.LabelKind] == "command" && strings.HasSuffix(unquoted.Replace(t.Command), unquoted.Replace(t.Name))
	return (isCommand || t.Tap != nil) && strings.ContainsAny(t.Name, " /")
}

// baseNames labels each file with the shortest end of its path that no other target shares.
func baseNames(targets []*record.Target) map[string]string {
	const mostFolders = 3
	ending := func(name string, elements int) string {
		all := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
		return strings.Join(all[max(0, len(all)-elements):], "/")
	}
	labels := map[string]string{}
	for _, t := range targets {
		for elements := 1; elements <= mostFolders && section.IsFile(t) && t.Name == t.Command; elements++ {
			label := ending(t.Name, elements)
			if !slices.ContainsFunc(targets, func(other *record.Target) bool {
				return other != t &&
					ending(other.Name, elements) == label
			}) {
				labels[t.Name] = label
				break
			}
		}
	}
	maps.DeleteFunc(labels, func(name, label string) bool { return label == name || label == "" || len(label) > longestLabel })
	return labels
}

// Replacer returns a replacer that substitutes the labels for the names in any text.
func Replacer(labels map[string]string) *strings.Replacer {
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(labels), longestFirst) {
		pairs = append(pairs, name, labels[name])
	}
	return strings.NewReplacer(pairs...)
}
