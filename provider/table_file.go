package provider

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/joinmap/joinmap/api/client"
)

var (
	filePath     = path.Root("file")
	fileHashPath = path.Root("file_sha256")
)

// planFileHash keeps the hash while the file is as it was uploaded. Otherwise the hash is unknown until apply,
// which records the bytes that it really sends.
func planFileHash(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	file := stringAt(ctx, req.Plan, filePath, diags)
	planned := types.StringUnknown()
	if file.IsNull() {
		planned = types.StringNull()
	} else if !file.IsUnknown() {
		hash, err := hashFile(file.ValueString(), func(content io.Reader) error {
			_, err := io.Copy(io.Discard, content)
			return err
		})
		const unreadable = "Cannot read the table's file"
		switch stored := stringAt(ctx, req.State, fileHashPath, diags); {
		case err != nil && req.State.Raw.IsNull():
			diags.AddAttributeError(filePath, unreadable, err.Error())
		case err != nil:
			// A destroy first plans each existing table as if to keep it, and must not need the file.
			diags.AddAttributeWarning(filePath, unreadable, err.Error()+"\n\nThe table can be destroyed, but not updated, without it.")
		case stored.ValueString() == hash:
			planned = stored
		}
	}
	diags.Append(resp.Plan.SetAttribute(ctx, fileHashPath, planned)...)
}

// stageFile streams a file to the server, and returns the id of the upload and the hash of what was sent.
func stageFile(ctx context.Context, api *client.Client, schema, name string) (id, hash string, err error) {
	params := &client.CreateUploadParams{Format: new(fileFormat(name))}
	hash, err = hashFile(name, func(content io.Reader) error {
		upload, err := decode[client.Upload](api.CreateUploadWithBody(ctx, schema, params, "application/octet-stream", content))
		id = upload.ID
		return err
	})
	return id, hash, err
}

// hashFile returns the hash of as much of a file as consume reads.
func hashFile(name string, consume func(io.Reader) error) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if err := consume(io.TeeReader(file, hash)); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// fileFormat goes by the extension. Any but these other spellings is the server's to accept or refuse.
func fileFormat(name string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), ".")); extension {
	case "", "tsv", "tab", "psv", "txt":
		return "csv"
	case "parq", "pq":
		return "parquet"
	default:
		return extension
	}
}
