package main

import (
	"regexp"
	"strings"
)

// platform is a release platform as Go, npm and wheels name it. The binary is static, so one build works with glibc and musl.
type platform struct {
	os, arch, npmOS, npmCPU string
	wheelTags               []string
}

var platforms = []platform{
	{"linux", "amd64", "linux", "x64", []string{"manylinux_2_17_x86_64", "manylinux2014_x86_64", "musllinux_1_1_x86_64"}},
	{"linux", "arm64", "linux", "arm64", []string{"manylinux_2_17_aarch64", "manylinux2014_aarch64", "musllinux_1_1_aarch64"}},
	{"darwin", "amd64", "darwin", "x64", []string{"macosx_12_0_x86_64"}},
	{"darwin", "arm64", "darwin", "arm64", []string{"macosx_12_0_arm64"}},
	{"windows", "amd64", "win32", "x64", []string{"win_amd64"}},
	{"windows", "arm64", "win32", "arm64", []string{"win_arm64"}},
}

func (p platform) env() []string {
	return []string{"CGO_ENABLED=0", "GOOS=" + p.os, "GOARCH=" + p.arch}
}

func (p platform) programName() string {
	if p.os == "windows" {
		return "mcpfine.exe"
	}
	return "mcpfine"
}

// version is the release version in the format of each registry.
type version struct{ npm, wheel string }

var (
	released        = regexp.MustCompile(`^v?(\d+\.\d+\.\d+)(?:-(?:(a)(?:lpha)?|(b)(?:eta)?|(rc))\.?(0|[1-9]\d*))?$`)
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)
)

// parseVersion parses the output of git describe. Anything other than a release tag becomes a version below every release.
func parseVersion(described string) version {
	if parts := released.FindStringSubmatch(described); parts != nil {
		return version{npm: strings.TrimPrefix(described, "v"), wheel: strings.Join(parts[1:], "")}
	}
	local := "g" + notAlphanumeric.ReplaceAllString(strings.ToLower(described), "")
	return version{npm: "0.0.0-" + local, wheel: "0.0.0+" + local}
}
