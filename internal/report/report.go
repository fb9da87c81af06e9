package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Options say how much to show.
type Options struct {
	// Detail puts every table on the terminal.
	Detail bool
	// Tables, if given, are the ids of the only tables to show.
	Tables []string
	// Select, if given, picks targets by name, in its order; * matches anything. Sort is one of SortKeys.
	Select []string
	Sort   string
	// Top bounds the rows for one server in a list that is sorted by weight.
	Top int
	// Tools names the tools to unfold by path, and Depth says how far.
	Tools []string
	Depth int
}

// Report is a run, laid out as tables.
type Report struct {
	Options
	// whole is the run, and run the part of it that is shown.
	whole, run *record.Run
	tables     []*table
}

// sections make the tables, in the order shown. One that has nothing to show returns nil or no rows.
var sections = []struct {
	id   string
	make func(*Report) *table
}{
	{"changes", (*Report).changes},
	{"tool-changes", (*Report).toolChanges},
	{"registry-servers", serversByInstall},
	{"registry-packages", packagesByRegistry},
	{"registry-transports", packagesByTransport},
	{"registry-remotes", remotesByTransport},
	{"clients", (*Report).clients},
	{"received", (*Report).received},
	{"tool-use", (*Report).toolUse},
	{"setup", (*Report).setup},
	{"collisions", (*Report).collisions},
	{"startup", (*Report).startup},
	{"connections", (*Report).connections},
	{"launchers", (*Report).launchers},
	{"runtimes", (*Report).runtimes},
	{"split", (*Report).split},
	{"phases", (*Report).phases},
	{"memory", (*Report).memory},
	{"cold", (*Report).cold},
	{"footprint", (*Report).footprint},
	{"requirements", (*Report).requirements},
	{"packages", (*Report).heaviestPackages},
	{"imports", (*Report).imports},
	{"tokens", (*Report).tokenTotals},
	{"tokens-by-key", (*Report).tokensByKey},
	{"tools", (*Report).tokensByTool},
	{"paths", (*Report).paths},
	{"savings", (*Report).safeSavings},
	{"choices", (*Report).choices},
	{"places", (*Report).places},
	{"context", (*Report).contextCost},
	{"listings", (*Report).otherListings},
	{"resources", (*Report).resourceBodies},
	{"calls", (*Report).callResults},
	{"result-savings", (*Report).resultSavings},
	{"load", (*Report).latency},
	{"load-cost", (*Report).loadCost},
	{"checks", (*Report).checkSummary},
	{"checks-compared", (*Report).checksCompared},
	{"failures", (*Report).checkFailures},
	{"eras-stdio", (*Report).erasOverStdio},
	{"eras-http", (*Report).erasOverHTTP},
	{"stdout", (*Report).stdout},
	{"ladder", (*Report).ladder},
	{"sequences", (*Report).sequences},
	{"disclosure", (*Report).disclosure},
	{"errors", (*Report).errorPayloads},
	{"errors-by-key", (*Report).errorsByKey},
	{"all-checks", (*Report).allChecks},
	{"evidence", (*Report).evidence},
	{"budgets", (*Report).budgets},
	{"not-measured", (*Report).unmeasured},
	{"warnings", (*Report).warnings},
	{"versions", (*Report).versions},
}

// New lays out a run. It fails only if a target, table or tool that was asked for is not
// there, and the report can be used even then.
func New(run *record.Run, options Options) (*Report, error) {
	view, selectErr := narrow(run, options)
	r := &Report{Options: options, whole: run, run: view}
	r.Top = cmp.Or(r.Top, DefaultTop)
	var ids []string
	for _, section := range sections {
		if t := section.make(r); t != nil && len(t.rows) > 0 {
			t.id = section.id
			t.detail = t.detail || r.answer() != nil && !slices.Contains(r.answer(), t.id)
			t.prune()
			r.tables, ids = append(r.tables, t), append(ids, t.id)
		}
	}
	for _, id := range r.Tables {
		if !slices.Contains(ids, id) {
			return r, fmt.Errorf("this run has no table %q; it has %s", id, strings.Join(ids, ", "))
		}
	}
	for _, name := range r.Tools {
		if len(r.having(func(t *record.Target) bool {
			return t.Tools != nil && slices.ContainsFunc(t.Tools.Items, func(item record.Item) bool { return item.Name == name })
		})) == 0 && len(r.having(hasTools)) > 0 {
			return r, fmt.Errorf("no tool is named %q; --table tools lists them", name)
		}
	}
	return r, selectErr
}

// WriteJSON writes the record, with the targets that are shown.
func (r *Report) WriteJSON(w io.Writer) error { return r.run.Write(w) }

// answer names the tables that answer a comparison, a log or a host's config. The rest are then detail.
func (r *Report) answer() []string {
	if len(r.comparisons()) > 0 {
		return []string{"changes", "tool-changes", "budgets"}
	}
	if len(r.tapped()) == len(r.run.Targets) && len(r.run.Targets) > 0 {
		return []string{"clients", "received", "tool-use", "paths", "context"}
	}
	if r.run.Config != "" && len(r.having(hasTools)) > 0 && len(r.having(isProbed)) == 0 {
		return []string{"setup", "collisions", "cold", "paths", "context", "budgets", "not-measured"}
	}
	return nil
}

// isProbed is true of a target on which more than start-up and tokens was measured.
func isProbed(t *record.Target) bool {
	return t.Footprint != nil || t.Behaviour != nil || t.Load != nil
}

// DefaultTop is the default for Options.Top.
const DefaultTop = 10

// chosen is the tables that were asked for, or else all; with brief, all but the detail.
func (r *Report) chosen(brief bool) []*table {
	return slices.DeleteFunc(slices.Clone(r.tables), func(t *table) bool {
		if len(r.Tables) > 0 {
			return !slices.Contains(r.Tables, t.id)
		}
		return brief && t.detail && !r.Detail
	})
}

// having lists the targets for which the test holds.
func (r *Report) having(test func(*record.Target) bool) []*record.Target {
	return slices.DeleteFunc(slices.Clone(r.run.Targets), func(t *record.Target) bool { return !test(t) })
}

// server is a target standing for all the launchers of its server.
type server struct {
	*record.Target
	label string
}

// servers lists the targets that have a section, and folds the launchers of one server into one row
// when the section is the same for all. digest says what the section holds, or "" if it is absent.
func (r *Report) servers(digest func(*record.Target) string) (servers []server) {
	digests := map[string]map[string]bool{}
	targets := r.having(func(t *record.Target) bool { return digest(t) != "" })
	for _, t := range targets {
		if digests[t.Server] == nil {
			digests[t.Server] = map[string]bool{}
		}
		digests[t.Server][digest(t)] = true
	}
	folded := map[string]bool{}
	for _, t := range targets {
		if t.Server == "" || len(digests[t.Server]) > 1 {
			servers = append(servers, server{t, t.Name})
		} else if !folded[t.Server] {
			servers, folded[t.Server] = append(servers, server{t, t.Server}), true
		}
	}
	return servers
}

func (r *Report) unmeasured() *table {
	t := &table{title: "Not measured", columns: []column{label("target"), label("reason")}}
	for _, target := range r.run.Targets {
		if target.Skipped != "" {
			t.add(text(target.Name), text("skipped: "+target.Skipped))
		} else if target.Error != nil {
			t.add(text(target.Name), text("failed at "+target.Error.Error()))
		}
	}
	return t
}

func (r *Report) warnings() *table {
	t := &table{title: "Warnings", columns: []column{label("target"), label("id"), label("warning")}, detail: true}
	for _, target := range r.run.Targets {
		for _, warning := range target.Warnings {
			t.add(text(target.Name), text(warning.ID), text(warning.Message))
		}
	}
	return t
}

func (r *Report) versions() *table {
	t := &table{title: "Versions", columns: []column{label("target"), label("protocol"), label("software")}, detail: true}
	for _, target := range r.having(func(t *record.Target) bool { return t.Protocol != nil }) {
		var software []string
		for _, name := range slices.Sorted(maps.Keys(target.Versions)) {
			software = append(software, name+" "+target.Versions[name])
		}
		p := target.Protocol
		if len(software) == 0 {
			software = []string{strings.TrimSpace(p.ServerName + " " + p.ServerVersion)}
		}
		protocol := p.Version + " over " + p.Transport
		if len(p.ClientCapabilities) > 0 {
			protocol += ", declaring " + strings.Join(p.ClientCapabilities, ", ")
		}
		t.add(text(target.Name), text(protocol), text(strings.Join(software, ", ")))
	}
	return t
}
