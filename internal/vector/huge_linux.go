package vector

import "golang.org/x/sys/unix"

// adviseHugePages takes memory that starts on a page, as every large allocation does. The advice may be refused.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
