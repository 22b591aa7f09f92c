//go:build unix

package tempdir

import (
	"os"
	"syscall"
)

// tryLock takes a lock that the kernel releases when this process ends, however it does.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// isOurs reports whether path is a real folder of this user. Anyone can write to /tmp.
func isOurs(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}
