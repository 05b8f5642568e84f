package api_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/api"
	"github.com/joinmap/joinmap/schema"
)

func TestTheFirstStartSavesAPrivateToken(t *testing.T) {
	folder := t.TempDir()
	first := start(t, api.Config{DataDir: folder})
	path := filepath.Join(folder, api.AdminTokenFile)
	saved, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v (%v)", info, err)
	}
	secret := strings.TrimSpace(string(saved))
	first.as(secret).ok("GET /v1/users/admin", "")
	if _, err := api.Open(t.Context(), api.Config{DataDir: folder}); err == nil {
		t.Error("a second server opened the same folder")
	}
	first.stop()

	second := start(t, api.Config{DataDir: folder, AdminToken: adminToken})
	second.call("GET /v1/users", "").fails(401, schema.CodeUnauthorized)
	second.as(secret).ok("GET /v1/users", "")
}

func TestSecretsAreNeverStoredOrShownAgain(t *testing.T) {
	folder := t.TempDir()
	admin := start(t, api.Config{DataDir: folder, AdminToken: adminToken})
	token := parse[schema.Token](admin.call("POST /v1/users/admin/tokens", `{"description":"laptop"}`).is(201))
	admin.as(*token.Token).ok("GET /v1/users/admin/tokens", "").has(*token.ID, "laptop").lacks(*token.Token, adminToken)
	admin.stop()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(*token.Token)) || bytes.Contains(content, []byte(adminToken)) {
			t.Errorf("%s holds a secret", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
