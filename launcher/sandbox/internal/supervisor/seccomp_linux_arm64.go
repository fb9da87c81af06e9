package supervisor

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

var olderMetadataCalls []uint32
