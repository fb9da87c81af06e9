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

// Each file in testdata/api holds what a release exported. apidiff cannot do this job: most of the library's types are aliases,
// and it neither looks at their fields nor lets them move between packages.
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

// exportedAPI has a line for each name, field and method that a program can reach from these packages.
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
			api.add(name, api.spell(object.Type())+" = "+object.Val().ExactString())
		default:
			api.add(name, api.spell(object.Type()))
		}
	}
	slices.Sort(api.lines)
	return slices.Compact(api.lines)
}

func isUnexported(name string) bool { return !token.IsExported(name) }

type apiListing struct {
	names map[types.Type]string // what a user calls each type, wherever it is declared
	lines []string
}

func (a *apiListing) add(name, spelling string) { a.lines = append(a.lines, name+" "+spelling) }

func (a *apiListing) addType(name string, declared *types.TypeName) {
	typ := declared.Type()
	if structure, isStruct := typ.Underlying().(*types.Struct); isStruct {
		for field := range structure.Fields() {
			if field.Exported() {
				a.add(name+"."+field.Name(), a.spell(field.Type()))
			}
		}
	} else {
		a.add(name, a.spell(typ.Underlying()))
	}
	if declared.IsAlias() { // its methods serve the package that declares it, and no user's doc shows them
		return
	}
	for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if method.Obj().Exported() {
			a.add(name+"."+method.Obj().Name(), a.spell(method.Type()))
		}
	}
}

// spell writes a type without the names of parameters, and without the package that an alias points into.
func (a *apiListing) spell(typ types.Type) string {
	typ = types.Unalias(typ)
	if name, known := a.names[typ]; known {
		return name
	}
	switch typ := typ.(type) {
	case *types.Pointer:
		return "*" + a.spell(typ.Elem())
	case *types.Slice:
		return "[]" + a.spell(typ.Elem())
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", a.spell(typ.Key()), a.spell(typ.Elem()))
	case *types.Signature:
		if typ.Variadic() {
			return fmt.Sprintf("func(%s...) (%s)", a.spellAll(typ.Params()), a.spellAll(typ.Results()))
		}
		return fmt.Sprintf("func(%s) (%s)", a.spellAll(typ.Params()), a.spellAll(typ.Results()))
	}
	return types.TypeString(typ, (*types.Package).Name)
}

func (a *apiListing) spellAll(tuple *types.Tuple) string {
	var spellings []string
	for variable := range tuple.Variables() {
		spellings = append(spellings, a.spell(variable.Type()))
	}
	return strings.Join(spellings, ", ")
}
