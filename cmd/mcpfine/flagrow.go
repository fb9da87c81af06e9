package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/run/plan"
)

// flagRow is all that there is to say about one flag.
type flagRow struct {
	name, usage string
	// letter is its short form, for a list that is taken whole.
	letter string
	// into points at the field that the flag sets, or is a commaList or a pflag.Value.
	into any
	// byDefault is shown in the help. The field itself stays zero, which the library takes for the default.
	byDefault any
	// in lists the commands that offer the flag, and hiddenIn those that only accept it.
	in, hiddenIn string
	// needs says why the flag has no effect, or nothing if it has one.
	needs need
	// positive refuses a zero, which would silently give the default.
	positive bool
}

type flagGroup struct {
	title string
	rows  []flagRow
}

func lists(commands, command string) bool { return slices.Contains(strings.Fields(commands), command) }

// commaList is a list that is typed as a,b. A plain *[]string takes each value whole.
type commaList struct{ into *[]string }

func (row flagRow) declare(flags *pflag.FlagSet) {
	name, usage := row.name, row.usage
	if row.byDefault != nil {
		usage += fmt.Sprintf(" (default %v)", row.byDefault)
	}
	switch into := row.into.(type) {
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
		flags.StringArrayVarP(into, name, row.letter, nil, usage)
	case commaList:
		flags.StringSliceVar(into.into, name, nil, usage)
	case **int:
		flags.Var(optional("int", into, strconv.Atoi), name, usage)
	case **uint32:
		flags.Var(optional("uint32", into, parseUint32), name, usage)
	case **time.Duration:
		flags.Var(optional("duration", into, time.ParseDuration), name, usage)
	default:
		flags.Var(into.(pflag.Value), name, usage)
	}
}

func (row flagRow) isZero() bool { return reflect.ValueOf(row.into).Elem().IsZero() }

// parsedValue is a flag's value that a function reads.
type parsedValue struct {
	kind, text string
	set        func(text string) error
}

func (v *parsedValue) Type() string   { return v.kind }
func (v *parsedValue) String() string { return v.text }

func (v *parsedValue) Set(text string) error {
	v.text = text
	return v.set(text)
}

// optional sets a pointer, which stays nil unless the flag is given.
func optional[T any](kind string, into **T, parse func(string) (T, error)) pflag.Value {
	return &parsedValue{kind: kind, set: func(text string) error {
		value, err := parse(text)
		*into = &value
		return err
	}}
}

func parseUint32(text string) (uint32, error) {
	value, err := strconv.ParseUint(text, 0, 32)
	return uint32(value), err
}

func percentValue(into **float64) pflag.Value { return optional("percent", into, metric.Percent.Parse) }

func sizeValue(into *int) pflag.Value {
	return &parsedValue{kind: "size", set: func(text string) error {
		bytes, err := metric.Bytes.Parse(text)
		*into = int(bytes)
		if err != nil {
			return err
		}
		return input.AtLeast("the size", *into, 1024)
	}}
}

func shardValue(into **record.Shard) pflag.Value {
	return &parsedValue{kind: "string", set: func(text string) (err error) {
		*into = nil
		if text != "" {
			*into, err = plan.ParseShard(text)
		}
		return err
	}}
}

func budgetValue(m metric.Metric, budgets *map[string]float64) pflag.Value {
	return &parsedValue{kind: m.Unit.String(), set: func(text string) error {
		limit, err := m.Unit.Parse(text)
		*budgets = plan.Layered(*budgets, map[string]float64{m.Name: limit})
		if m.Unit.MeansNoBudget(limit) {
			delete(*budgets, m.Name)
		}
		return err
	}}
}

func modelBudgetValue(budgets *map[string]float64) pflag.Value {
	return &parsedValue{kind: "string", set: func(text string) error {
		at := strings.LastIndex(text, "=")
		if at < 1 {
			return errors.New("write MODEL=N, such as gpt-oss=3000")
		}
		return budgetValue(metric.Rendered(text[:at]), budgets).Set(text[at+1:])
	}}
}

// labelValue cuts at the last equals sign, since a command that sets a variable has one in its name.
func labelValue(labels *map[string]string) pflag.Value {
	return &parsedValue{kind: "string", set: func(text string) error {
		at := strings.LastIndex(text, "=")
		if at < 1 {
			return errors.New("write OLD=NEW, such as 'ts-v1/node=TypeScript'")
		}
		*labels = plan.Layered(*labels, map[string]string{text[:at]: text[at+1:]})
		return nil
	}}
}
