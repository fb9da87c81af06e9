package proc

import (
	"cmp"
	"os"
	"syscall"
)

// throughInterpreter hands cmd.exe a shell's line, or a batch file's, whole. Go would escape the quotes in a line, which
// cmd.exe does not undo. Windows would give a batch file's name as it was typed, with slashes that are taken for switches,
// and would drop the quotes around a path that has a space.
func (p *Process) throughInterpreter(line string) {
	if isBatch(p.path) {
		line = `"` + p.path + `"`
		for _, argument := range p.argv[1:] {
			line += " " + syscall.EscapeArg(argument)
		}
	}
	if line == "" {
		return
	}
	p.path = cmp.Or(os.Getenv("ComSpec"), `C:\Windows\System32\cmd.exe`)
	p.attr.Sys.CmdLine = `cmd.exe /d /s /c "` + line + `"`
}
