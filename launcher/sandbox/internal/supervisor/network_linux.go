package supervisor

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// setUpLoopback brings up the loopback interface. With everyAddress, it also routes all IP addresses to that interface.
func setUpLoopback(everyAddress bool) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback); err != nil || !everyAddress {
		return err
	}
	_ = addLocalRoute(unix.AF_INET6) // the kernel may not have IPv6
	return addLocalRoute(unix.AF_INET)
}

// addLocalRoute does what "ip route add local default dev lo" does.
func addLocalRoute(family uint8) error {
	const loopbackIndex = 1
	request := struct {
		unix.NlMsghdr
		Route     unix.RtMsg
		Attribute unix.RtAttr
		Interface uint32
	}{
		unix.NlMsghdr{Type: unix.RTM_NEWROUTE, Flags: unix.NLM_F_REQUEST | unix.NLM_F_ACK | unix.NLM_F_CREATE},
		unix.RtMsg{Family: family, Table: unix.RT_TABLE_LOCAL, Protocol: unix.RTPROT_BOOT, Scope: unix.RT_SCOPE_HOST, Type: unix.RTN_LOCAL},
		unix.RtAttr{Len: unix.SizeofRtAttr + 4, Type: unix.RTA_OIF},
		loopbackIndex,
	}
	request.Len = uint32(binary.Size(request))
	message, _ := binary.Append(nil, binary.NativeEndian, request)
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if _, err := unix.Write(socket, message); err != nil {
		return err
	}
	reply := make([]byte, 256)
	if _, err := unix.Read(socket, reply); err != nil {
		return err
	}
	if code := int32(binary.NativeEndian.Uint32(reply[unix.SizeofNlMsghdr:])); code != 0 {
		return unix.Errno(-code)
	}
	return nil
}
