package engine

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"regexp"
)

var demoAccess = regexp.MustCompile(`JOINMAP_URL=(\S+) JOINMAP_TOKEN=(\S+)`)

// WithDemo runs `joinmap demo --serve` for as long as use runs. The demo keeps its data under dir.
func WithDemo(binary, dir string, use func(*Server) error) error {
	command := exec.Command(binary, "demo", "--serve")
	command.Env, command.Stderr = append(os.Environ(), "TMPDIR="+dir), os.Stderr
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	s := newServer()
	if err := s.start(command); err != nil {
		return err
	}
	defer s.Stop()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if access := demoAccess.FindStringSubmatch(lines.Text()); access != nil {
			s.url, s.token = access[1], access[2]
			return use(s)
		}
	}
	return errors.New("joinmap demo --serve ended without printing its address")
}
