//go:build !linux

package workspace

import "errors"

type launcher struct{}

func newLauncher([]string) (*launcher, error) {
	return nil, errors.New("only Linux can block them")
}

func (*launcher) run(start func()) { start() }
func (*launcher) close()           {}
