package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/servers"
)

// addJobs installs the entries that need it, and then adds a job for each entry and launcher.
// Installs run concurrently, because they mostly wait for the network.
func (e *Engine) addJobs(ctx context.Context) {
	installed := make([][]*launcher.Target, len(e.plan.Entries))
	var installs sync.WaitGroup
	for i, entry := range e.plan.Entries {
		if installable, _ := entry.Installable(); installable != nil { // the plan has already been validated
			installs.Go(func() { installed[i] = e.install(ctx, entry, installable) })
		}
	}
	installs.Wait()
	for i, entry := range e.plan.Entries {
		e.addEntry(ctx, entry, installed[i])
	}
}

// addEntry adds a job for each of an installed entry's launchers, or one job for any other entry.
func (e *Engine) addEntry(ctx context.Context, entry *plan.Entry, installed []*launcher.Target) {
	if installed == nil {
		target := plainTarget(entry)
		target.Name = cmp.Or(entry.Name, target.Name)
		e.addJob(ctx, entry, target)
		return
	}
	server := e.unique(entry.Side, entry.Variant.Named(serverName(entry)))
	hasDirect := slices.ContainsFunc(installed, func(t *launcher.Target) bool { return t.Direct && t.Skipped == "" })
	for _, target := range installed {
		target.Server, target.Name = server, server+"/"+target.Launcher
		if hasDirect && !target.Direct {
			e.addJob(ctx, entry.BehindLauncher(), target)
		} else {
			e.addJob(ctx, entry, target)
		}
	}
}

func (e *Engine) install(ctx context.Context, entry *plan.Entry, installable *install.Package) (targets []*launcher.Target) {
	for _, name := range launchersOf(entry, installable) {
		target := &launcher.Target{Launcher: name} // used as it is if the run is interrupted
		quiet.Shared(ctx, func() { target = e.installer.Target(ctx, installable, name) })
		if slices.Contains(entry.Variants, "http") {
			target.URL = servers.URL
		}
		if target.Skipped != "" && !entry.Optional {
			target.Err = fmt.Errorf("%s; install it, or remove %s from the launchers", target.Skipped, name)
			target.Skipped = ""
		}
		targets = append(targets, target)
	}
	return targets
}

func serverName(entry *plan.Entry) string {
	_, spec, _ := strings.Cut(entry.Package, ":")
	if install.IsArchive(entry.Package) {
		spec = filepath.Base(entry.Package)
	}
	withVariants := strings.Join(append([]string{entry.Incident}, entry.Variants...), "+")
	return cmp.Or(entry.Name, strings.TrimPrefix(spec, "@modelcontextprotocol/"), withVariants)
}

func launchersOf(entry *plan.Entry, installable *install.Package) []string {
	if len(entry.Launchers) > 0 {
		return entry.Launchers
	}
	if entry.Wants(bench.MeasureStartup, bench.MeasureCold) && !entry.Wants(bench.MeasureProfile) {
		return installable.Launchers(false)
	}
	return installable.Launchers(false)[:1] // launchers only differ in startup time, and why profiles only one
}

func plainTarget(entry *plan.Entry) *launcher.Target {
	switch entry.Kind() {
	case plan.KindSaved, plan.KindProject:
		name := connection.NewMasker(nil).Text(cmp.Or(entry.Saved, entry.Project))
		return &launcher.Target{Name: name, Saved: entry.Saved, Project: entry.Project}
	}
	if entry.Ready != nil {
		return copyOf(entry.Ready)
	}
	if len(entry.Command) == 0 {
		return &launcher.Target{}
	}
	target, err := launcher.FromArgv(slices.Concat(entry.Command, entry.Args))
	if err != nil {
		return &launcher.Target{Name: "command", Err: err}
	}
	return target
}

// copyOf copies a target, so that the run does not modify one that the caller may use again.
func copyOf(target *launcher.Target) *launcher.Target {
	own := *target
	own.Env, own.Secrets, own.Header = slices.Clone(own.Env), slices.Clone(own.Secrets), own.Header.Clone()
	return &own
}

var variable = regexp.MustCompile(`\$\{([^{}]+)\}`)

// configure applies the entry's settings and the plan's to a target, and returns its bearer tokens.
// It expands ${VAR}, so that a suite file does not need to contain secrets.
func (e *Engine) configure(entry *plan.Entry, target *launcher.Target) (tokens map[string]string) {
	env := e.plan.Env
	if entry.Variant != nil {
		env = slices.Concat(env, entry.Variant.Env)
	}
	given := map[string]string{}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		given[name] = value
	}
	expand := func(text string) string { return target.Expand(text, variable, given) }
	note := func(err error) {
		if target.Err == nil {
			target.Err = err
		}
	}

	if target.Install != nil && target.Install.Ecosystem == launcher.MCPB {
		settings := map[string]string{}
		for name, value := range entry.Env {
			settings[name] = expand(value)
		}
		maps.Copy(settings, given)
		target.FillBundle(settings)
		target.Dir = cmp.Or(entry.Dir, filepath.Join(target.Install.Dir, launcher.BundleFolder))
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		target.AddEnv(name + "=" + expand(entry.Env[name]))
	}
	target.AddEnv(env...)
	if entry.URL != "" {
		note(target.SetURL(expand(entry.URL)))
	}
	for name, value := range entry.Headers {
		note(target.AddHeader(name, expand(value)))
	}
	for _, header := range e.plan.Headers {
		name, value, _ := strings.Cut(header, ":")
		note(target.AddHeader(name, value))
	}
	tokens = map[string]string{}
	for kind, token := range entry.Tokens {
		tokens[kind] = expand(token)
	}
	maps.Copy(tokens, e.plan.Tokens)
	target.Secrets = slices.AppendSeq(target.Secrets, maps.Values(tokens))
	target.Secrets = append(target.Secrets, secret.Inherited(os.Environ())...)
	target.MarkSecret(e.plan.Secrets...)

	target.Dir = cmp.Or(target.Dir, entry.Dir)
	target.Transport = cmp.Or(target.Transport, entry.Transport)
	target.Client, target.MaxMessage, target.Roots = target.Client.OverriddenBy(entry.Client), e.plan.MaxMessage, e.plan.Roots
	note(useLogin(target))
	if e.sandbox != nil {
		note(confine(target, e.sandbox))
	}
	return tokens
}

// addJob configures a target, and adds it to the record and to the list of jobs.
func (e *Engine) addJob(ctx context.Context, entry *plan.Entry, target *launcher.Target) {
	if target.Hosting.Host == "" && e.plan.Host != "" {
		target.StartAs(hosts.ByID(e.plan.Host))
	}
	tokens := e.configure(entry, target)
	placeholders := e.isolatePlaceholders(ctx, entry, target)
	result := e.identify(entry, target)
	if placeholders != "" {
		result.Warn(warning.Placeholders, placeholders)
	}
	if entry.Found != nil {
		result.FoundIn = entry.Found.In
	}
	result.Command, result.Skipped = target.Masked(), target.Skipped
	result.Asked, result.Defaults = entry.Asked(), entry.Defaults()
	result.Budgets, result.FailOnRefusal = maps.Clone(entry.Budgets), entry.FailOnRefusal
	if len(entry.Calls)+len(entry.Load.Calls) > 0 {
		host := target.Hosting.Host
		if len(entry.Hosts) == 1 {
			host, _, _ = strings.Cut(entry.Hosts[0], "@")
		}
		result.ResultRule = cmp.Or(hosts.ByID(host).ResultForm, record.FormHeavier)
	}
	if target.Install != nil {
		result.Runtime, result.Versions = target.Install.Runtime, target.Install.Versions
	}
	step := "configure"
	if target.Launcher != "" {
		step = "install"
	}
	if target.Skipped == "" {
		connection.NewConnector(target).Record(ctx, result, step, target.Err)
	}
	if e.plan.InstallOnly && result.Measurable() && ctx.Err() == nil {
		result.Skipped, result.Budgets, result.FailOnRefusal = "there is nothing to install", nil, false
		if target.Install != nil {
			result.Skipped = record.OnlyInstalled
		}
	}
	e.Record.Targets = append(e.Record.Targets, result)
	job := &bench.Job{Target: target, Result: result, Request: entry.Request, Tokens: tokens}
	env := e.plan.Env
	if entry.Variant != nil {
		env = slices.Concat(env, entry.Variant.Env)
	}
	known := variablesOf(target, env)
	job.Calls, job.Load.Calls = withVariables(job.Calls, target, known), withVariables(job.Load.Calls, target, known)
	if slices.Contains(entry.Variants, "auth") {
		job.KeyVariable = servers.KeyVariable
	}
	if entry.Found != nil && entry.Side == "" {
		e.builds[job] = entry.Found.Build
	}
	e.jobs, e.arguments = append(e.jobs, job), append(e.arguments, e.argumentsOf(entry, target))
}

// identify returns a target's record with its id, name and labels. They are masked before the name is made unique, so that it stays so.
func (e *Engine) identify(entry *plan.Entry, target *launcher.Target) *record.Target {
	masker := connection.NewMasker(target.AllSecrets())
	name := cmp.Or(masker.Name(target.Name), masker.Text(target.URL), "url")
	if target.Launcher == "" { // otherwise the server's name shows the variant
		name += masker.Text(entry.Variant.Named(""))
	}
	name = e.unique(entry.Side, name)
	result := &record.Target{
		ID:       e.ids.New(entry.Side + " " + name),
		Name:     name,
		Labels:   map[string]string{},
		Server:   masker.Name(target.Server),
		Launcher: target.Launcher,
		Direct:   target.Direct,
		Side:     entry.Side,
	}
	for key, value := range entry.Labels {
		result.Labels[key] = masker.Name(value)
	}
	result.Labels[record.LabelKind] = entry.Kind()
	result.Labels[record.LabelServer] = cmp.Or(result.Server, name)
	if target.Launcher != "" {
		result.Labels[record.LabelLauncher] = target.Launcher
	}
	if target.Install != nil && target.Install.Network != "" {
		result.Labels[record.LabelNetwork] = target.Install.Network
	}
	if target.Sandbox.ProtectsFiles() {
		result.Labels[record.LabelSandbox] = target.Sandbox.Method()
	}
	if entry.Variant != nil {
		result.Parameters, result.VariantOf = maps.Clone(entry.Variant.Parameters), entry.Variant.Of
	}
	if target.Hosting.Host != "" {
		result.Labels[record.LabelHost] = target.Hosting.Host
	}
	if entry.Side != "" {
		result.Labels[record.LabelSide] = entry.Side
	}
	return result
}

func (e *Engine) unique(side, name string) string {
	key := side + " " + name
	e.names[key]++
	if e.names[key] > 1 {
		return e.unique(side, fmt.Sprintf("%s #%d", name, e.names[key]))
	}
	return name
}
