// Package clock is the one clock that timings read.
package clock

import "time"

// Now is time.Now, at the finest resolution that the system has.
func Now() time.Time { return now() }

// Since is the time that has passed since a moment of Now.
func Since(moment time.Time) time.Duration { return Now().Sub(moment) }
