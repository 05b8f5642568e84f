//go:build unix

package acceptance

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// postgresNull is how psql prints a null.
const postgresNull = "<null>"

// postgres is a PostgreSQL server on loopback. Its locale and time zone are unlike joinmap's on purpose.
type postgres struct{ port string }

func startPostgres(t *testing.T) *postgres {
	initdb, server := tool(t, "initdb"), tool(t, "postgres")
	dir, err := os.MkdirTemp("", "joinmap-postgres") // t.TempDir's parent is closed to other users
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	owner := postgresOwner(t, dir)
	asOwner := func(program string, args ...string) *exec.Cmd {
		cmd := command(t, nil, program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // which also ends its children
		return cmd
	}
	succeed(t, asOwner(initdb, "-D", dir, "-U", "test", "--auth=trust", "--no-sync", "-E", "UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"))
	p := new(postgres)
	_, p.port, err = net.SplitHostPort(freeAddress(t))
	check(t, err)
	running := launch(t, asOwner(server, "-D", dir, "-h", "127.0.0.1", "-p", p.port, "-k", "", "-F", "-c", "timezone=Pacific/Chatham", "-c", "jit=off"))
	t.Cleanup(func() { <-running.exited })
	running.waitUntil(t, func() bool { return p.psql(t, "SELECT").Run() == nil })
	return p
}

// postgresOwner gives dir to the user postgres if this is root, as whom PostgreSQL refuses to run.
func postgresOwner(t *testing.T, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	owner, err := user.Lookup("postgres")
	if err != nil && os.Getenv("JOINMAP_REQUIRE_TOOLS") != "1" {
		t.Skip("as root, this test needs a user named postgres")
	}
	check(t, err)
	uid, _ := strconv.Atoi(owner.Uid)
	gid, _ := strconv.Atoi(owner.Gid)
	check(t, os.Chown(dir, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (p *postgres) psql(t *testing.T, sql string) *exec.Cmd {
	return command(t, []string{"PGCLIENTENCODING=UTF8"}, tool(t, "psql"), "-d", "hostaddr=127.0.0.1 user=test dbname=postgres port="+p.port,
		"--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--field-separator-zero", "--record-separator-zero", "--pset=null="+postgresNull, "-c", sql)
}

// cells returns the values of a query's rows, end to end.
func (p *postgres) cells(t *testing.T, sql string) []string {
	t.Helper()
	cells := strings.Split(succeed(t, p.psql(t, sql)), "\x00")
	return cells[:len(cells)-1]
}
