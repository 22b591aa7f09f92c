package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"time"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

const (
	// maxPasses ends the search even if processes start others as fast as they are killed.
	maxPasses = 20
	// maxRereads bounds the wait, in milliseconds, for a process that is starting a program.
	maxRereads = 200
	// maxEnvironment is Linux's usual limit for arguments and environment together.
	maxEnvironment = 2 << 20
)

// killMarked kills descendants that left the process group. They are known by
// the start of an entry of the environment that they inherited.
func killMarked(start string) {
	mark := []byte(start)
	buffer := make([]byte, maxEnvironment)
	killed := map[int]bool{}
	for range maxPasses {
		before := len(killed)
		entries, _ := os.ReadDir("/proc")
		for _, e := range entries {
			pid, err := strconv.Atoi(e.Name())
			if err != nil || killed[pid] {
				continue
			}
			env := environment("/proc/"+e.Name(), buffer)
			if bytes.Contains(env, mark) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				killed[pid] = true
			}
		}
		// A process may have started another just before it was killed.
		if len(killed) == before {
			return
		}
	}
}

// environment gives the environment of the process with this folder in /proc. While a process
// starts another program its environment reads as empty, so an empty one is read again.
func environment(dir string, buffer []byte) []byte {
	env, err := readOnce(dir+"/environ", buffer)
	for range maxRereads {
		if err != nil || len(env) > 0 {
			break
		}
		if !isActive(dir) {
			// The new program may have finished starting since the last read.
			env, _ = readOnce(dir+"/environ", buffer)
			break
		}
		time.Sleep(time.Millisecond)
		env, err = readOnce(dir+"/environ", buffer)
	}
	return env
}

// readOnce reads with one system call, so that the start of another program cannot cut the text short.
func readOnce(path string, buffer []byte) ([]byte, error) {
	file, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(file)
	n, err := syscall.Read(file, buffer)
	return buffer[:max(n, 0)], err
}

// isActive reports whether a user process is running (state R) or waits for the disk (state D).
func isActive(dir string) bool {
	_, err := os.Readlink(dir + "/exe")
	if err != nil {
		return false // it has ended, or is part of the kernel
	}
	stat, _ := os.ReadFile(dir + "/stat")
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	return bytes.HasPrefix(afterName, []byte(" R")) || bytes.HasPrefix(afterName, []byte(" D"))
}
