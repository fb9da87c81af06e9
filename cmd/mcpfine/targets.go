package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/internal/show"
)

func (in *invocation) targets(args []string) ([]mcpfine.Target, error) {
	dash := in.command.ArgsLenAtDash()
	if dash < 0 {
		dash = len(args)
	}
	var templates []template
	for _, arg := range args[:dash] {
		templates = append(templates, lineTemplate(arg))
	}
	if dash < len(args) {
		templates = append(templates, wordsTemplate(args[dash:]))
	}
	configured, err := in.configTargets()
	if err != nil {
		return nil, err
	}
	for _, target := range configured {
		templates = append(templates, fixedTemplate(target))
	}
	if len(templates) == 0 && in.config == "" && !in.options.InstallOnly {
		found, err := in.find(".")
		if err != nil {
			return nil, err
		}
		templates = []template{fixedTemplate(found)}
	}
	if len(templates) == 0 {
		return nil, fmt.Errorf("no server was given; for example: %s 'node server.js'", in.command.CommandPath())
	}
	targets, err := in.variants(templates)
	if err != nil {
		return nil, err
	}
	return targets, in.findInFolders(targets)
}

// variants applies -L and --name. The names go to the targets as typed, or to their variants if there are more names than targets.
func (in *invocation) variants(templates []template) ([]mcpfine.Target, error) {
	parameters, err := parseParameters(in.parameters)
	if err != nil {
		return nil, err
	}
	namesVariants := len(in.names) > len(templates)
	for i := 0; i < len(in.names) && !namesVariants; i++ {
		templates[i].name = in.names[i]
	}
	var fixed, varying []string
	for _, pair := range in.options.Env {
		if slices.ContainsFunc(parameters, func(p parameter) bool { return p.isIn(pair) }) {
			varying = append(varying, pair)
		} else {
			fixed = append(fixed, pair)
		}
	}
	in.options.Env = fixed
	targets, err := sweep(templates, parameters, varying)
	if err != nil {
		return nil, err
	}
	if len(in.names) > len(targets) {
		return nil, fmt.Errorf("there are %d --name flags but only %s; give one name per target, in order",
			len(in.names), show.Plural(len(targets), "target"))
	}
	for i := 0; i < len(in.names) && namesVariants; i++ {
		targets[i].Name = in.names[i]
		if variant := targets[i].Variant; variant != nil {
			variant.Unnamed = nil
		}
	}
	return targets, in.checkInputsAreSafe(targets)
}

func (in *invocation) configTargets() ([]mcpfine.Target, error) {
	if in.config != "" {
		return mcpfine.ReadConfig(in.config, mcpfine.ConfigOptions{Servers: in.servers, Env: in.options.Env, Host: in.options.Host})
	}
	if len(in.servers) > 0 {
		return nil, errors.New("--server selects a server from a host's config, so it needs --config FILE")
	}
	return nil, nil
}

func parseCalls(flags, expectations []string, repeat int) (calls []mcpfine.Call, err error) {
	if len(expectations) > len(flags) {
		return nil, errors.New("there are more --expect flags than --call flags; give one --expect per call, in order")
	}
	for _, flag := range flags {
		tool, text, _ := strings.Cut(flag, "=")
		arguments := jsontext.Value(cmp.Or(text, "{}"))
		if tool == "" || arguments.Compact() != nil || arguments.Kind() != '{' {
			return nil, fmt.Errorf(`the arguments of --call %s must be a JSON object, for example: --call 'search={"query":"x"}'`, tool)
		}
		calls = append(calls, mcpfine.Call{Tool: tool, Arguments: arguments, Repeat: repeat})
	}
	for i, expectation := range expectations {
		calls[i].Expect = expectation
	}
	return calls, nil
}
