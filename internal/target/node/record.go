package node

import "path/filepath"

// Recorder returns the script that starts the recorder. dir holds a copy of [Scripts].
func Recorder(dir string) string { return filepath.Join(dir, "js", "recorder", "main.cjs") }
