package loader

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/schema"
)

const (
	// jobLifetime is how long a finished job can be read: past a weekend and a holiday.
	jobLifetime = 7 * 24 * time.Hour
	// maxJobs is the most unfinished jobs, each of which may hold a spooled file and no connection.
	maxJobs = 1000
)

// The states of a job.
const (
	jobQueued    = "queued"
	jobRunning   = "running"
	jobSucceeded = "succeeded"
	jobFailed    = "failed"
	jobCanceled  = "canceled"
)

// job is a change that runs in the background. The catalog has it from its start, but not its progress.
type job struct {
	cancel   context.CancelFunc
	finished chan struct{} // closed once the catalog has its outcome

	mu     sync.Mutex
	status schema.Job
}

func (j *job) current() *schema.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	return new(j.status)
}

// begin notes that the job, which may be nil, has left the queue.
func (j *job) begin() {
	if j != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.status.State = jobRunning
	}
}

func (j *job) report(progress schema.JobProgress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.status.Progress = &progress
}

// outcome returns the record of the job's end, or nil for a nil job.
func (j *job) outcome(plan *schema.BuildPlan, problem *schema.Problem) *schema.Job {
	if j == nil {
		return nil
	}
	status := j.current()
	status.State, status.FinishedAt, status.Progress, status.Plan, status.Error = jobSucceeded, new(time.Now().UTC()), nil, plan, problem
	if problem != nil {
		status.State = jobFailed
	}
	return status
}

// Start receives a change's body, and then makes the change in the background. The job's Error has only Code and Detail.
func (l *Loader) Start(ctx context.Context, change Change) (*schema.Job, error) {
	if err := l.enter(); err != nil {
		return nil, err
	}
	defer l.working.Done()
	r, err := l.receive(change)
	if err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	running, cancel := context.WithCancel(l.alive)
	r.job = &job{cancel: cancel, finished: make(chan struct{}), status: schema.Job{
		ID:    fmt.Sprintf("%014x%.10s", now.UnixMicro(), store.NewID()), // sorts by age
		State: jobQueued, CreatedAt: now, Description: change.describe(), Schema: change.Schema, User: change.User,
	}}
	status := r.job.current()
	if err = l.track(r.job); err == nil {
		err = l.config.Catalog.SaveJob(ctx, status)
	}
	if err != nil {
		l.discardBody(r)
		l.untrack(r.job)
		return nil, err
	}
	l.working.Go(func() { l.runJob(running, r) })
	return status, nil
}

func (l *Loader) track(j *job) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.jobs) >= maxJobs {
		return schema.Errorf(schema.CodeTooLarge, "%d jobs are waiting or running already; send this one when some have finished", maxJobs)
	}
	l.jobs[j.status.ID] = j
	return nil
}

func (l *Loader) untrack(j *job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.jobs, j.status.ID)
	j.cancel()
	close(j.finished)
}

func (l *Loader) tracked(id string) *job {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.jobs[id]
}

func (l *Loader) runJob(ctx context.Context, r *request) {
	defer l.untrack(r.job)
	var outcome *schema.Job
	err := parallel.Guard(func() error {
		result, err := l.run(ctx, r)
		if err == nil {
			outcome = r.job.outcome(&result.Plan, nil)
		}
		return err
	})
	if err != nil {
		outcome = r.job.outcome(nil, &schema.Problem{Code: string(schema.CodeOf(err)), Detail: l.explain(err)})
		if schema.CodeOf(err) == schema.CodeCanceled && !errors.Is(err, errStopped) {
			outcome.State = jobCanceled
		}
	}
	l.warn("record the end of a job", l.config.Catalog.SaveJob(context.WithoutCancel(ctx), outcome))
}

// failInterruptedJobs ends the jobs of an earlier process. None of them was published: that would have recorded its end.
func (l *Loader) failInterruptedJobs(ctx context.Context) error {
	unfinished, err := l.config.Catalog.UnfinishedJobs(ctx)
	for _, status := range unfinished {
		outcome := (&job{status: status}).outcome(nil, &schema.Problem{Code: string(schema.CodeCanceled), Detail: errStopped.Error()})
		err = errors.Join(err, l.config.Catalog.SaveJob(ctx, outcome))
	}
	return err
}

// Job returns a job, or not_found.
func (l *Loader) Job(ctx context.Context, id string) (*schema.Job, error) {
	if j := l.tracked(id); j != nil {
		return j.current(), nil
	}
	status, err := l.config.Catalog.Job(ctx, id)
	if status == nil && err == nil {
		return nil, schema.Errorf(schema.CodeNotFound, "there is no job %q", id)
	}
	return status, err
}

// Jobs returns up to limit jobs, newest first: those of one user, or of all if user is empty. after is the last id of
// the page before, or empty.
func (l *Loader) Jobs(ctx context.Context, user, after string, limit int) ([]schema.Job, error) {
	jobs, err := l.config.Catalog.Jobs(ctx, user, after, limit)
	for i := range jobs {
		if j := l.tracked(jobs[i].ID); j != nil {
			jobs[i] = *j.current()
		}
	}
	return jobs, err
}

// Cancel stops a job, and returns it once it has ended. A job that was already publishing still succeeds.
func (l *Loader) Cancel(ctx context.Context, id string) (*schema.Job, error) {
	if j := l.tracked(id); j != nil {
		j.cancel()
		select {
		case <-j.finished:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return l.Job(ctx, id)
}
