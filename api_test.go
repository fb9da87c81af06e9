package mcpfine_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

const module = "github.com/mcpfine/mcpfine"

// Each file in testdata/api lists the names that a release exported. apidiff cannot do this job: most of the library's types are aliases,
// and apidiff neither checks their fields nor allows them to move between packages.
func TestTheDocumentedPackagesKeepEveryReleasedName(t *testing.T) {
	today := exportedAPI(t, module, module+"/bench/record")
	if file := os.Getenv("MCPFINE_WRITE_API"); file != "" {
		testenv.Check(t, os.WriteFile(file, []byte(strings.Join(today, "\n")+"\n"), 0o644))
	}
	releases, _ := filepath.Glob("testdata/api/*.txt")
	if len(releases) == 0 {
		t.Fatal("testdata/api lists no release")
	}
	for _, release := range releases {
		for line := range strings.Lines(testenv.Read(t, release)) {
			if !slices.Contains(today, strings.TrimSpace(line)) {
				t.Errorf("%s had: %s", release, line)
			}
		}
	}
}

// exportedAPI returns a line for each name, field and method that a program can reach from these packages.
func exportedAPI(t *testing.T, paths ...string) []string {
	t.Helper()
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	})
	var objects []types.Object
	api := apiListing{names: map[types.Type]string{}}
	for _, path := range paths {
		pkg, err := compiled.Import(path)
		testenv.Check(t, err)
		for _, name := range slices.DeleteFunc(pkg.Scope().Names(), isUnexported) {
			object := pkg.Scope().Lookup(name)
			objects = append(objects, object)
			if _, isType := object.(*types.TypeName); isType {
				api.names[types.Unalias(object.Type())] = pkg.Name() + "." + name
			}
		}
	}
	for _, object := range objects {
		name := object.Pkg().Name() + "." + object.Name()
		switch object := object.(type) {
		case *types.TypeName:
			api.addType(name, object)
		case *types.Const:
			api.add(name, api.format(object.Type())+" = "+object.Val().ExactString())
		default:
			api.add(name, api.format(object.Type()))
		}
	}
	slices.Sort(api.lines)
	return slices.Compact(api.lines)
}

func isUnexported(name string) bool { return !token.IsExported(name) }

type apiListing struct {
	names map[types.Type]string // the public name of each type, wherever it is declared
	lines []string
}

func (a *apiListing) add(name, description string) { a.lines = append(a.lines, name+" "+description) }

func (a *apiListing) addType(name string, declared *types.TypeName) {
	typ := declared.Type()
	if structure, isStruct := typ.Underlying().(*types.Struct); isStruct {
		for field := range structure.Fields() {
			if field.Exported() {
				a.add(name+"."+field.Name(), a.format(field.Type()))
			}
		}
	} else {
		a.add(name, a.format(typ.Underlying()))
	}
	if declared.IsAlias() { // an alias's methods are for the package that declares the type, and are not in the public docs
		return
	}
	for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if method.Obj().Exported() {
			a.add(name+"."+method.Obj().Name(), a.format(method.Type()))
		}
	}
}

// format returns a type as text, without parameter names and without the package that an alias refers to.
func (a *apiListing) format(typ types.Type) string {
	typ = types.Unalias(typ)
	if name, known := a.names[typ]; known {
		return name
	}
	switch typ := typ.(type) {
	case *types.Pointer:
		return "*" + a.format(typ.Elem())
	case *types.Slice:
		return "[]" + a.format(typ.Elem())
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", a.format(typ.Key()), a.format(typ.Elem()))
	case *types.Signature:
		if typ.Variadic() {
			return fmt.Sprintf("func(%s...) (%s)", a.formatAll(typ.Params()), a.formatAll(typ.Results()))
		}
		return fmt.Sprintf("func(%s) (%s)", a.formatAll(typ.Params()), a.formatAll(typ.Results()))
	}
	return types.TypeString(typ, (*types.Package).Name)
}

func (a *apiListing) formatAll(tuple *types.Tuple) string {
	var formatted []string
	for variable := range tuple.Variables() {
		formatted = append(formatted, a.format(variable.Type()))
	}
	return strings.Join(formatted, ", ")
}
