package main

import (
	"fmt"
	"net"
	"testing"
)

func TestOpenAPIOnFastAPI(t *testing.T) {
	needSDKs(t)
	source := fixture(t, "http/clinic.py")
	checkPlanted(t, source, "http://127.0.0.1:${port}/openapi.json", "--", fixture(t, "http/.venv/bin/python"), source, "${port}")
}

// The port is fixed here, so each start has to wait for the one before to let go of it.
func TestOpenAPI30OnExpress(t *testing.T) {
	needSDKs(t)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, l.Close())
	source := fixture(t, "http/ferry.mjs")
	checkPlanted(t, source, "--url", "http://"+l.Addr().String(), fixture(t, "http/ferry.yaml"), "--", "node", source, fmt.Sprint(l.Addr().(*net.TCPAddr).Port))
}
