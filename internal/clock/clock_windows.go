package clock

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel         = windows.NewLazySystemDLL("kernel32.dll")
	counter        = kernel.NewProc("QueryPerformanceCounter")
	ticksPerSecond = read(kernel.NewProc("QueryPerformanceFrequency"))
	origin         = time.Now()
	originTicks    = read(counter)
)

func read(query *windows.LazyProc) (value int64) {
	_, _, _ = query.Call(uintptr(unsafe.Pointer(&value))) // neither query can fail
	return value
}

// now reads the performance counter, because Go's own clock only ticks every 1 to 15.6 ms on Windows.
func now() time.Time {
	ticks := read(counter) - originTicks
	seconds, rest := ticks/ticksPerSecond, ticks%ticksPerSecond
	return origin.Add(time.Duration(seconds)*time.Second + time.Duration(rest)*time.Second/time.Duration(ticksPerSecond))
}
