package server

import (
	"strings"
	"testing"
)

func TestInterpreterOfAScript(t *testing.T) {
	for script, want := range map[string]string{
		"#!/usr/bin/env node\r\nrun()":                                   "node",
		"#!/usr/bin/env -S node --no-warnings\n":                         "node|--no-warnings",
		"#! /v/bin/python3.12 -s\n":                                      "/v/bin/python3.12|-s",
		"#!/bin/sh\n'''exec' \"/a b/bin/python\" \"$0\" \"$@\"\n' '''\n": "/a b/bin/python",
		"#!/bin/sh\n'''exec' '/a b/bin/python' \"$0\" \"$@\"\n' '''\n":   "/a b/bin/python",
		"#!\n":    "",
		"\x7fELF": "",
	} {
		if got := strings.Join(interpreterOf(script), "|"); got != want {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}
