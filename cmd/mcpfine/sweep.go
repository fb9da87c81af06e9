package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine"
)

const maxVariants = 1000

// parameter is one -L flag.
type parameter struct {
	name   string
	values []string
}

var (
	parameterName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	// placeholder also matches a leading $, so that a shell-style ${NAME} can be recognized and left alone.
	placeholder = regexp.MustCompile(`\$?\{[\w-]+\}`)
)

func parseParameters(flags []string) (parameters []parameter, err error) {
	variants := 1
	for _, flag := range flags {
		name, list, found := strings.Cut(flag, "=")
		if !found || !parameterName.MatchString(name) {
			return nil, errors.New("-L needs NAME=a,b,c without spaces, for example: -L N=1,2,4")
		}
		if slices.ContainsFunc(parameters, func(p parameter) bool { return p.name == name }) {
			return nil, fmt.Errorf("-L %s is given twice; put all its values in one list", name)
		}
		values := splitValues(list)
		parameters = append(parameters, parameter{name, values})
		variants *= len(values)
		if variants > maxVariants {
			return nil, fmt.Errorf("the -L lists make more than %d variants; give fewer values", maxVariants)
		}
	}
	return parameters, nil
}

// splitValues splits a list at its commas, except those escaped with a backslash.
func splitValues(list string) (values []string) {
	const escapedComma = "\x00" // no command-line argument can contain this
	for value := range strings.SplitSeq(strings.ReplaceAll(list, `\,`, escapedComma), ",") {
		values = append(values, strings.ReplaceAll(value, escapedComma, ","))
	}
	return values
}

// setting maps parameter names to one value each.
type setting map[string]string

func (s setting) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(braced string) string {
		if value, isParameter := s[strings.Trim(braced, "{}")]; isParameter {
			return value
		}
		return braced
	})
}

func (p parameter) isIn(texts ...string) bool {
	return slices.Contains(placeholder.FindAllString(strings.Join(texts, " "), -1), "{"+p.name+"}")
}

// settingsFor returns every combination of the parameters that appear in the texts. The last parameter varies fastest.
func settingsFor(parameters []parameter, texts ...string) []setting {
	settings := []setting{{}}
	for _, p := range parameters {
		if !p.isIn(texts...) {
			continue
		}
		var longer []setting
		for _, earlier := range settings {
			for _, value := range p.values {
				next := maps.Clone(earlier)
				next[p.name] = value
				longer = append(longer, next)
			}
		}
		settings = longer
	}
	return settings
}

// template is a target as it was typed, perhaps with placeholders.
type template struct {
	texts []string
	name  string
	make  func(setting) (mcpfine.Target, error)
}

func lineTemplate(line string) template {
	return template{texts: []string{line}, make: func(s setting) (mcpfine.Target, error) { return mcpfine.ParseTarget(s.fill(line)) }}
}

// wordsTemplate makes a template from separate arguments. Like a shell, it drops an argument that expands to nothing.
func wordsTemplate(words []string) template {
	return template{texts: words, make: func(s setting) (mcpfine.Target, error) {
		var filled []string
		for _, word := range words {
			if word == "" || s.fill(word) != "" {
				filled = append(filled, s.fill(word))
			}
		}
		return mcpfine.TargetOf(filled...), nil
	}}
}

func fixedTemplate(target mcpfine.Target) template {
	return template{make: func(setting) (mcpfine.Target, error) { return target, nil }}
}

// sweep returns a target for each template and each combination of values. env holds the --env pairs that have a placeholder.
func sweep(templates []template, parameters []parameter, env []string) (targets []mcpfine.Target, err error) {
	for _, p := range parameters {
		if !p.isIn(env...) && !slices.ContainsFunc(templates, func(t template) bool { return p.isIn(t.texts...) }) {
			return nil, fmt.Errorf("-L %s has no effect; write {%[1]s} in a target or in --env", p.name)
		}
	}
	for _, t := range templates {
		for _, s := range settingsFor(parameters, slices.Concat(t.texts, env)...) {
			target, err := t.make(s)
			if err != nil {
				return nil, err
			}
			target.Name = s.fill(t.name)
			if len(s) > 0 {
				target.Variant = t.variant(s, parameters, env)
			}
			targets = append(targets, target)
		}
	}
	return targets, nil
}

func (t template) variant(s setting, parameters []parameter, env []string) *mcpfine.Variant {
	v := &mcpfine.Variant{Of: strings.Join(t.texts, " "), Parameters: s}
	shown := t.texts
	if t.name != "" {
		v.Of, shown = t.name, []string{t.name}
	}
	for _, pair := range env {
		v.Env = append(v.Env, s.fill(pair))
	}
	for _, p := range parameters {
		if _, isSet := s[p.name]; isSet && !p.isIn(shown...) {
			v.Unnamed = append(v.Unnamed, p.name)
		}
	}
	return v
}
