package loader

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
)

// markPublished records, outside the catalog, a version that it has committed. The mark is not synced: one that lags
// or is empty after a crash only guards less.
func (l *Loader) markPublished(version int64) {
	l.warn("record the published version", os.WriteFile(l.config.WatermarkFile, strconv.AppendInt(nil, version, 10), 0o600))
}

// refuseOlderCatalog stops a start on a catalog that was lost, or restored without its files. The sweep would take the
// files of all later versions for a crash's leftovers.
func (l *Loader) refuseOlderCatalog(version int64) error {
	mark, err := os.ReadFile(l.config.WatermarkFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if published, _ := strconv.ParseInt(string(mark), 10, 64); published > version {
		return fmt.Errorf("the catalog is at version %d, but the stored files are of version %d; put the newer catalog back, "+
			"or delete %s to go on with this one and delete the files that it does not name", version, published, l.config.WatermarkFile)
	}
	return nil
}
