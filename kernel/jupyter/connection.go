// This file reads the connection file, in which a client tells the kernel where to
// listen and how to sign.

package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strconv"

	"github.com/headroom/headroom/kernel/jupyter/internal/socket"
)

type connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"` // for ipc, the start of a path
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	IOPubPort       int    `json:"iopub_port"`
	StdinPort       int    `json:"stdin_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	CurveSecretKey  string `json:"curve_secretkey,omitempty"`
}

func readConnection(path string) (connection, error) {
	c := connection{Transport: "tcp", IP: "127.0.0.1", SignatureScheme: "hmac-sha256"}
	text, err := os.ReadFile(path)
	if err != nil {
		return c, fmt.Errorf("connection file: %w", err)
	}
	if err = json.Unmarshal(text, &c); err == nil {
		err = c.check()
	}
	if err != nil {
		return c, fmt.Errorf("connection file %s: %w", path, err)
	}
	return c, nil
}

func (c connection) check() error {
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf("transport %q is neither tcp nor ipc", c.Transport)
	case c.IP == "":
		return errors.New("ip is empty")
	case signatureSchemes[c.SignatureScheme] == nil:
		return fmt.Errorf("signature scheme %q is not supported", c.SignatureScheme)
	case c.CurveSecretKey != "":
		return errors.New("CurveZMQ encryption is not supported")
	}
	for _, port := range []int{c.ShellPort, c.ControlPort, c.IOPubPort, c.StdinPort, c.HeartbeatPort} {
		if port < 1 || port > math.MaxUint16 {
			return errors.New("each of the five channels needs a port from 1 to 65535")
		}
	}
	return nil
}

func (c connection) endpoint(port int) socket.Endpoint {
	if c.Transport == "ipc" {
		return socket.Endpoint{Network: "unix", Address: fmt.Sprintf("%s-%d", c.IP, port)}
	}
	host := c.IP
	if host == "*" { // ZeroMQ's word for every interface
		host = ""
	}
	return socket.Endpoint{Network: "tcp", Address: net.JoinHostPort(host, strconv.Itoa(port))}
}
