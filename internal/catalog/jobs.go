package catalog

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/joinmap/joinmap/schema"
)

const saveJob = `INSERT INTO jobs (id, user_key, finished_at, document) VALUES ($1, $2, $3, $4)
	ON CONFLICT (id) DO UPDATE SET finished_at = excluded.finished_at, document = excluded.document`

func jobValues(job *schema.Job) []any {
	var finished sql.NullInt64
	if job.FinishedAt != nil {
		finished = sql.NullInt64{Int64: job.FinishedAt.UnixMicro(), Valid: true}
	}
	return []any{job.ID, schema.Fold(job.User), finished, jobDocument{job}}
}

// SaveJob records a job, or its new state.
func (c *Catalog) SaveJob(ctx context.Context, job *schema.Job) error {
	return c.exec(ctx, saveJob, jobValues(job)...)
}

// Job returns a job, or nil.
func (c *Catalog) Job(ctx context.Context, id string) (*schema.Job, error) {
	found, err := c.selectJobs(ctx, `id = $1`, id)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// Jobs returns up to limit jobs, by falling id: those of one user, or of all if user is empty. after is the last id of
// the page before, or empty.
func (c *Catalog) Jobs(ctx context.Context, user, after string, limit int) ([]schema.Job, error) {
	return c.selectJobs(ctx, `($1 = '' OR user_key = $1) AND ($2 = '' OR id < $2) ORDER BY id DESC LIMIT $3`,
		schema.Fold(user), after, limit)
}

// UnfinishedJobs returns the jobs that have no recorded end.
func (c *Catalog) UnfinishedJobs(ctx context.Context) ([]schema.Job, error) {
	return c.selectJobs(ctx, `finished_at IS NULL`)
}

// ExpireJobs forgets the jobs that finished before a time.
func (c *Catalog) ExpireJobs(ctx context.Context, before time.Time) error {
	return c.exec(ctx, `DELETE FROM jobs WHERE finished_at < $1`, before.UnixMicro())
}

func (c *Catalog) selectJobs(ctx context.Context, condition string, args ...any) ([]schema.Job, error) {
	return selectAll(ctx, c.db, func(job *schema.Job) []any { return []any{jobDocument{job}} },
		`SELECT document FROM jobs WHERE `+condition, args...)
}

// jobDocument stores a job as JSON text.
type jobDocument struct{ job *schema.Job }

func (d jobDocument) Value() (driver.Value, error) {
	text, err := json.Marshal(d.job)
	return string(text), err
}

func (d jobDocument) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), d.job)
}
