package tempdir

import "os"

// On Windows no folder is locked, so none is ever taken for abandoned.

func tryLock(*os.File) bool { return false }

func isOurs(string) bool { return false }
