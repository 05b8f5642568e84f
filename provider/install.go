package provider

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Install copies the running program into the user's local mirror of providers, and returns its path there.
func Install() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	path, err := installPath()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	// A program cannot be overwritten while it runs, but it can be removed.
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	return path, os.WriteFile(path, program, 0o755)
}

func installPath() (string, error) {
	userFolder, settings, suffix := os.UserHomeDir, ".terraform.d", ""
	if runtime.GOOS == "windows" {
		userFolder, settings, suffix = os.UserConfigDir, "terraform.d", ".exe"
	}
	base, err := userFolder()
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("terraform-provider-%s_v%s%s", typeName, version, suffix)
	return filepath.Join(base, settings, "plugins", Address, version, runtime.GOOS+"_"+runtime.GOARCH, name), nil
}
