package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// KillByVariable kills the processes that have inherited a variable with this value, on the
// systems where they can be found.
func KillByVariable(name, value string) { killMarked(name + "=" + value + "\x00") }

// Run runs a command to its end. What it prints is shown only
// if it fails.
func Run(ctx context.Context, spec Spec) error {
	p, err := Start(spec)
	if err != nil {
		return err
	}
	go spec.Input.typeInto(ctx, p)
	go func() { _, _ = io.Copy(p.Stderr.w, p.Stdout) }()
	select {
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-p.Exited():
		if p.Failed() {
			err = fmt.Errorf("it failed (%s)", p.Status())
		}
	}
	if err != nil {
		p.Stderr.Sync()
		err = &StartError{Err: err, Stderr: p.Stderr.Since(0)}
	}
	return errors.Join(err, p.Stop())
}
