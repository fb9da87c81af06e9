package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/run/plan"
)

// declare registers a setting as a flag of the command.
func (in *invocation) declare(s bench.Setting) {
	flags, name, usage := in.command.Flags(), s.Flag, s.Usage
	if byDefault := cmp.Or(s.DefaultIn[in.kind], s.Default); byDefault != nil {
		usage += fmt.Sprintf(" (default %v)", byDefault)
	}
	switch into := s.Into.(type) {
	case *bool:
		flags.BoolVar(into, name, false, usage)
	case *int:
		flags.IntVar(into, name, 0, usage)
	case *float64:
		flags.Float64Var(into, name, 0, usage)
	case *string:
		flags.StringVar(into, name, "", usage)
	case *time.Duration:
		flags.DurationVar(into, name, 0, usage)
	case *[]string:
		flags.StringArrayVarP(into, name, s.Letter, nil, usage)
	case bench.List:
		flags.StringSliceVar(into.Into, name, nil, usage)
	case bench.Later:
		values := flags.StringArray(name, nil, usage)
		in.readLater = append(in.readLater, func() error { return into(*values) })
	default:
		flags.Var(&parsedValue{Parsed: parserOf(into)}, name, usage)
	}
}

func parserOf(into any) bench.Parsed {
	switch into := into.(type) {
	case **int:
		return optional("int", into, strconv.Atoi)
	case **uint32:
		return optional("uint32", into, parseUint32)
	case **float64:
		return optional("percent", into, metric.Percent.Parse)
	case **time.Duration:
		return optional("duration", into, time.ParseDuration)
	case **string:
		return optional("string", into, func(text string) (string, error) { return text, nil })
	}
	return into.(bench.Parsed)
}

// parsedValue adapts a bench.Parsed to the flag library's Value interface.
type parsedValue struct {
	bench.Parsed
	text string
}

func (v *parsedValue) Type() string   { return v.Kind }
func (v *parsedValue) String() string { return v.text }

func (v *parsedValue) Set(text string) error {
	v.text = text
	return v.Parsed.Set(text)
}

// optional parses a flag into a pointer, which stays nil unless the flag is given.
func optional[T any](kind string, into **T, parse func(string) (T, error)) bench.Parsed {
	return bench.Parsed{Kind: kind, Set: func(text string) error {
		value, err := parse(text)
		*into = &value
		return err
	}}
}

func parseUint32(text string) (uint32, error) {
	value, err := strconv.ParseUint(text, 0, 32)
	return uint32(value), err
}

func sizeValue(into *int) bench.Parsed {
	return bench.Parsed{Kind: "size", Set: func(text string) error {
		bytes, err := metric.Bytes.Parse(text)
		*into = int(bytes)
		if err != nil {
			return err
		}
		return input.AtLeast("the size", *into, 1024)
	}}
}

func shardValue(into **record.Shard) bench.Parsed {
	return bench.Parsed{Kind: "string", Set: func(text string) (err error) {
		*into = nil
		if text != "" {
			*into, err = plan.ParseShard(text)
		}
		return err
	}}
}

// labelValue parses OLD=NEW. It splits at the last equals sign, because OLD can be a command that sets a variable.
func labelValue(labels *map[string]string) bench.Parsed {
	return bench.Parsed{Kind: "string", Set: func(text string) error {
		at := strings.LastIndex(text, "=")
		if at < 1 {
			return errors.New("expected OLD=NEW, such as 'ts-v1/node=TypeScript'")
		}
		*labels = bench.Layered(*labels, map[string]string{text[:at]: text[at+1:]})
		return nil
	}}
}
