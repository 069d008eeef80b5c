//go:build unix

package main

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

func peakBytes(ended *os.ProcessState) (int64, error) {
	used, ok := ended.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0, errors.New("the system did not report the process's memory")
	}
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return int64(used.Maxrss) * unit, nil //nolint:unconvert // It has 32 bits on some systems.
}
