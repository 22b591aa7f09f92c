package workspace

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The Landlock rights that are withheld: all those that change a file or a folder.
const (
	changeFile   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	changeFolder = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// The Landlock versions that brought a right. Without the first, no file could be moved to another folder.
const (
	versionWithRefer    = 2
	versionWithTruncate = 3
)

// A launcher starts processes from one thread that Landlock restricts. They inherit the
// restriction, and the rest of agentkit is free of it. The thread lives as long as they do,
// since the kernel kills them when it ends.
type launcher struct {
	starts chan func()
	close  func()
}

// newLauncher returns a launcher whose processes can change only the given files and folders.
func newLauncher(writable []string) (*launcher, error) {
	if os.Getenv("AGENTKIT_LANDLOCK") == "0" {
		return nil, errors.New("AGENTKIT_LANDLOCK is 0")
	}
	l := &launcher{starts: make(chan func())}
	l.close = sync.OnceFunc(func() { close(l.starts) })
	restricted := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that no other goroutine ever runs on the thread
		err := restrictThread(writable)
		restricted <- err
		if err != nil {
			return
		}
		for start := range l.starts {
			start()
		}
	}()
	err := <-restricted
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (l *launcher) run(start func()) {
	done := make(chan struct{})
	l.starts <- func() {
		defer close(done)
		start()
	}
	<-done
}

func restrictThread(writable []string) error {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < versionWithRefer {
		return errors.New("this system has no Landlock, which takes Linux 5.19 or later")
	}
	handled := uint64(changeFile | changeFolder)
	if version < versionWithTruncate {
		handled &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: handled}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return fmt.Errorf("the kernel refused a Landlock ruleset: %w", errno)
	}
	defer unix.Close(int(ruleset))

	// Programs write to /dev/null and to their own entries in /proc, and share memory through /dev/shm.
	errs := []error{allow(ruleset, "/dev", handled&changeFile), allow(ruleset, "/proc", handled&changeFile), allow(ruleset, "/dev/shm", handled)}
	for _, path := range writable {
		errs = append(errs, allow(ruleset, path, handled))
	}
	err := errors.Join(append(errs, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))...)
	if err != nil {
		return err
	}
	_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	if errno != 0 {
		return fmt.Errorf("the kernel refused to apply Landlock: %w", errno)
	}
	return nil
}

// allow grants rights on a file, or on all that is in a folder.
func allow(ruleset uintptr, path string, rights uint64) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil // what is not there needs no rights
	}
	if !info.IsDir() {
		rights &= changeFile
	}
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("cannot open %s: %w", path, err)
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("the kernel refused a Landlock rule for %s: %w", path, errno)
	}
	return nil
}
