package install

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

const minJavaVersion = 17

var jarName = lazy.Regexp(`^(.+?)-(\d.*)\.jar$`)

// JarName splits the file name of a Maven jar into its artifact and version.
func JarName(file string) (artifact, version string) {
	if match := jarName().FindStringSubmatch(filepath.Base(file)); match != nil {
		return match[1], match[2]
	}
	return filepath.Base(file), ""
}

// installMaven builds a project's jar, and puts it in lib with its dependencies. The package's Bin is the main class.
func (in *Installer) installMaven(j *job) error {
	major, _, _ := strings.Cut(j.versions["java"], ".")
	if version, _ := strconv.Atoi(major); version < minJavaVersion {
		return missingToolError("Java 17 or later is not on PATH")
	}
	for _, program := range []string{"javac", "mvn"} {
		if _, err := in.version(j.ctx, program); err != nil {
			return err
		}
	}
	dir, err := in.once(j.ctx, j.Name, j.key(j.versions["java"]), func(ctx context.Context, dir string) error {
		const empty = "class Empty { public static void main(String[] args) {} }\n"
		if err := errors.Join(os.CopyFS(dir, j.Source), writeFile(dir, "Empty.java", empty)); err != nil {
			return err
		}
		if _, err := in.run(ctx, dir, "javac", "-d", "empty", "Empty.java"); err != nil {
			return err
		}
		if _, err := in.run(ctx, dir, "mvn", "--batch-mode", "--quiet", "-Dmaven.repo.local="+filepath.Join(in.cache, "maven"),
			"compile", "jar:jar", "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"); err != nil {
			return err
		}
		jar := j.Name + "-" + j.Version + ".jar"
		return os.Rename(filepath.Join(dir, "target", jar), filepath.Join(dir, "lib", jar))
	})
	if err != nil {
		return err
	}
	j.placeholders["dir"], j.placeholders["bin"], j.placeholders["requires"] = dir, j.Bin, "java 17"
	jars, err := os.ReadDir(filepath.Join(dir, "lib"))
	for _, jar := range jars {
		j.noteVersion(JarName(jar.Name()))
	}
	return err
}
