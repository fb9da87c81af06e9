package suite

import (
	"errors"
	"reflect"
	"strings"

	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

var (
	unknownField = lazy.Regexp(`field (.*) not found in type (\S+)`)
	wrongType    = lazy.Regexp("cannot unmarshal !!(\\w+)( `.*`)? into (\\S+)")
)

// explain rewrites the YAML library's errors, which refer to Go types, in terms of the file's keys.
func explain(err error) error {
	message := strings.NewReplacer("yaml: unmarshal errors:\n  ", "", "yaml: ", "").Replace(err.Error())
	message = unknownField().ReplaceAllStringFunc(message, func(text string) string {
		match := unknownField().FindStringSubmatch(text)
		return input.UnknownKey(match[1], keysOf(reflect.TypeFor[File](), match[2], false)...).Error()
	})
	return errors.New(wrongType().ReplaceAllStringFunc(message, func(text string) string {
		switch goType := wrongType().FindStringSubmatch(text)[3]; {
		case goType == "time.Duration":
			return "expected a time with its unit, such as 30s"
		case strings.HasPrefix(goType, "[]"):
			return "expected a list, such as [a, b]"
		case strings.Contains(goType, ".") || strings.HasPrefix(goType, "map"):
			return "expected a mapping of keys to values"
		default:
			return "expected a single " + strings.NewReplacer("int", "whole number", "float64", "number", "bool",
				"true or false").Replace(goType)
		}
	}))
}

// keysOf finds the struct with the given name among the fields of t, and returns its YAML keys.
func keysOf(t reflect.Type, name string, inline bool) (keys []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	inside := inline || t.String() == name
	for field := range t.Fields() {
		switch key := field.Tag.Get("yaml"); {
		case key == "-" || key == "":
		case inside && key != ",inline":
			keys = append(keys, key)
		case inside || keys == nil:
			keys = append(keys, keysOf(field.Type, name, inside)...)
		}
	}
	return keys
}
