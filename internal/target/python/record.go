package python

import "path/filepath"

// RecorderDir returns the folder that starts the recorder if it is on PYTHONPATH. dir is where
// [Unpack] has written to.
func RecorderDir(dir string) string {
	return filepath.Join(dir, "agentkit_host", "recorder", "startup")
}
