package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/run/suite"
	"github.com/mcpfine/mcpfine/servers"
)

var update = flag.Bool("update", false, "rewrite the parts of docs that come from the code")

// schemaMaker describes Go types by their json or yaml tags.
type schemaMaker struct {
	tag  string
	defs e2e.Object
}

var scalar = e2e.Object{"type": []string{"string", "number", "boolean"}}

var unitSchemas = map[metric.Unit]e2e.Object{
	metric.Count:        {"type": "integer"},
	metric.Milliseconds: {"type": "string", "description": "a time with its unit, such as 500ms or 1m30s"},
	metric.Bytes:        {"type": "string", "description": "a size with its unit, such as 80MB or 64MiB"},
	metric.Percent:      {"type": []string{"string", "number"}, "description": "a percentage, such as 0.5%"},
}

func budgetsSchema() e2e.Object {
	properties := e2e.Object{"models": e2e.Object{"type": "object", "additionalProperties": unitSchemas[metric.Count]}}
	for _, m := range measurements.Metrics.Budgeted() {
		properties[m.Budget] = unitSchemas[m.Unit]
	}
	return e2e.Object{"type": "object", "properties": properties, "additionalProperties": false}
}

var specialSchemas = map[reflect.Type]e2e.Object{
	reflect.TypeFor[time.Time]():      {"type": "string", "format": "date-time"},
	reflect.TypeFor[time.Duration]():  unitSchemas[metric.Milliseconds],
	reflect.TypeFor[bench.Size]():     unitSchemas[metric.Bytes],
	reflect.TypeFor[jsontext.Value](): {},
	reflect.TypeFor[suite.Budgets]():  budgetsSchema(),
	reflect.TypeFor[suite.Words]():    {"type": []string{"string", "array"}, "items": scalar},
}

// callSchema is written out, since a call reads its own YAML.
var callSchema = e2e.Object{"type": "object", "additionalProperties": false, "properties": e2e.Object{
	"tool": scalar, "arguments": e2e.Object{"type": "object"}, "repeat": e2e.Object{"type": "integer"}, "expect": e2e.Object{},
}}

func (m schemaMaker) of(t reflect.Type) e2e.Object {
	if special, known := specialSchemas[t]; known {
		return special
	}
	switch t.Kind() {
	case reflect.Pointer:
		return m.of(t.Elem())
	case reflect.Slice:
		return e2e.Object{"type": "array", "items": m.of(t.Elem())}
	case reflect.Map:
		return e2e.Object{"type": "object", "additionalProperties": m.of(t.Elem())}
	case reflect.Struct:
		if t == reflect.TypeFor[script.Call]() {
			m.defs[t.Name()] = callSchema
		}
		if m.defs[t.Name()] == nil {
			definition := e2e.Object{"type": "object", "properties": e2e.Object{}}
			m.defs[t.Name()] = definition
			if m.tag == "yaml" { // a record may gain keys, and a suite file has no unknown ones
				definition["additionalProperties"] = false
			}
			m.addFields(definition, t, true)
		}
		return e2e.Object{"$ref": "#/$defs/" + t.Name()}
	case reflect.String:
		if m.tag == "yaml" {
			return scalar
		}
		return e2e.Object{"type": "string"}
	case reflect.Bool:
		return e2e.Object{"type": "boolean"}
	case reflect.Float64:
		return e2e.Object{"type": "number"}
	}
	return e2e.Object{"type": "integer"}
}

func (m schemaMaker) addFields(definition e2e.Object, t reflect.Type, always bool) {
	for field := range t.Fields() {
		switch name, options, _ := strings.Cut(field.Tag.Get(m.tag), ","); {
		case field.Anonymous && field.Type.Kind() == reflect.Pointer:
			m.addFields(definition, field.Type.Elem(), false)
		case field.Anonymous:
			m.addFields(definition, field.Type, always)
		case name != "" && name != "-":
			definition["properties"].(e2e.Object)[name] = m.of(field.Type)
			if always && options == "" && m.tag == "json" {
				required, _ := definition["required"].([]string)
				definition["required"] = append(required, name)
			}
		}
	}
}

func TestSchemasFollowTheGoTypes(t *testing.T) {
	for name, c := range map[string]struct {
		tag  string
		root reflect.Type
	}{"record": {"json", reflect.TypeFor[record.Run]()}, "suite": {"yaml", reflect.TypeFor[suite.File]()}} {
		maker := schemaMaker{c.tag, e2e.Object{}}
		schema := maker.of(c.root)
		schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
		schema["title"], schema["$defs"] = "mcpfine "+name, maker.defs
		text, _ := json.MarshalIndent(schema, "", " ")
		path := filepath.Join("docs", "schema", name+".schema.json")
		if *update {
			testenv.Write(t, testenv.Root, path, string(text)+"\n")
		}
		if testenv.Read(t, testenv.Root, path) != string(text)+"\n" {
			t.Errorf("%s is out of date; run: go test ./cmd/mcpfine -run Schemas -update", path)
		}
	}
}

func validate(t *testing.T, schemaName string, document any) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(testenv.Root, "docs", "schema", schemaName+".schema.json"))
	testenv.Check(t, err)
	testenv.Check(t, schema.Validate(document))
}

// lost lists the values of saved that are not in their place in again, which may have more keys.
func lost(path string, saved, again any) (paths []string) {
	switch saved := saved.(type) {
	case map[string]any:
		if object, ok := again.(map[string]any); ok {
			for key, value := range saved {
				paths = append(paths, lost(path+"."+key, value, object[key])...)
			}
			return paths
		}
	case []any:
		if array, ok := again.([]any); ok && len(array) == len(saved) {
			for i, value := range saved {
				paths = append(paths, lost(fmt.Sprintf("%s[%d]", path, i), value, array[i])...)
			}
			return paths
		}
	default:
		if saved == again {
			return nil
		}
	}
	return []string{path}
}

// Every file in testdata/released was written or accepted by a release, and must open for good.
func TestReleasedRecordsOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("testdata/released/*.json")
	for _, path := range append(paths, "testdata/released/out-3/run.json",
		filepath.Join(testenv.Root, "results", "reference", "run.json")) {
		var saved, again any
		testenv.Check(t, json.Unmarshal([]byte(testenv.Read(t, path)), &saved))
		testenv.Check(t, json.Unmarshal([]byte(e2e.Run(t, 0, "report", path, "--format", "json").Stdout), &again))
		for _, key := range lost("", saved, again) {
			t.Errorf("%s: %s was lost or changed", path, key)
		}
		validate(t, "record", again)
		validate(t, "record", saved)
		e2e.Run(t, 0, "report", path, "--detail")
	}
	e2e.Run(t, 0, "report", "testdata/released/tap-1.jsonl").Shows("echo 1 0", "Never called: 2 of 3 tools")
	e2e.Run(t, 0, "report", "testdata/released/tap-2.jsonl").Shows("count 1 0", "Never called: 2 of 3 tools")
}

func TestReleasedSuiteFilesOpen(t *testing.T) {
	const path = "testdata/released/suite-1.yaml"
	file, err := suite.Read(path)
	if err != nil || len(file.Entries) != 7 || file.Entries[0].Calls[0].Expect != "[1,2]" ||
		file.Entries[1].Budgets["memory_bytes"] != 1e9 {
		t.Fatalf("%+v %v", file, err)
	}
	const second = "testdata/released/suite-2.yaml"
	file, err = suite.Read(second)
	figures, figuresErr := suite.Figures(second)
	if err != nil || figuresErr != nil || len(figures) != 2 || file.Entries[0].Budgets["rendered:gpt-oss"] != 3000 ||
		!file.Entries[0].Load.Session || file.Entries[0].MoreRounds != 2 {
		t.Fatalf("%+v %v %v", file, err, figuresErr)
	}
	for _, text := range []string{testenv.Read(t, path), testenv.Read(t, second), servers.Suite()} {
		var document any
		testenv.Check(t, yaml.Unmarshal([]byte(text), &document))
		validate(t, "suite", document)
	}
}
