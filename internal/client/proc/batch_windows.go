package proc

import (
	"cmp"
	"os"
	"syscall"
)

// throughInterpreter starts a batch file's cmd.exe itself. Left to Windows, it would get the name as it was typed,
// with slashes that it takes for switches, and would drop the quotes around a path that has a space.
func (p *Process) throughInterpreter() {
	if !isBatch(p.path) {
		return
	}
	line := `"` + p.path + `"`
	for _, argument := range p.argv[1:] {
		line += " " + syscall.EscapeArg(argument)
	}
	p.path = cmp.Or(os.Getenv("ComSpec"), `C:\Windows\System32\cmd.exe`)
	p.attr.Sys.CmdLine = `cmd.exe /d /s /c "` + line + `"`
}
