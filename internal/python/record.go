package python

import "errors"

// InstallRecorder writes the recorder to dir, and returns the variables that make
// a process load it, on top of env.
func InstallRecorder(dir string, env []string) ([]string, error) { return nil, errors.ErrUnsupported }
