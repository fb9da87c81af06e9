//go:build unix

package proc

func (*Process) throughInterpreter(string) {}
