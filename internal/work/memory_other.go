//go:build !linux

package work

func adviseHugePages([]byte) {}

func totalMemory() float64 { return assumedMemory }
