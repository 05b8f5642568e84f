//go:build !linux

package match

func preferHugePages([]byte) {}
