package main

import (
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// A postgres is a throw-away PostgreSQL server on loopback.
type postgres struct{ bin, dir, port string }

func startPostgres() *postgres {
	p := &postgres{bin: output(exec.Command("pg_config", "--bindir")), dir: must(os.MkdirTemp("", "agentkit-bench-postgres-")), port: freePort()}
	if os.Geteuid() == 0 {
		output(exec.Command("chown", "nobody", p.dir))
	}
	p.control("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync")
	options := "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -p " + p.port
	p.control("pg_ctl", "start", "--wait", "--log", filepath.Join(p.dir, "log"), "--options", options)
	return p
}

func (p *postgres) stop() {
	p.control("pg_ctl", "stop", "--mode=immediate")
	check(os.RemoveAll(p.dir))
}

// control runs one of the server's own programs, which refuse to run as root.
func (p *postgres) control(program string, args ...string) {
	command := append([]string{filepath.Join(p.bin, program), "--pgdata", filepath.Join(p.dir, "data")}, args...)
	if os.Geteuid() == 0 {
		command = append([]string{"runuser", "-u", "nobody", "--"}, command...)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = p.dir
	output(cmd)
}

func (p *postgres) url(database string) string {
	return "postgresql://postgres@127.0.0.1:" + p.port + "/" + database
}

func (p *postgres) query(database, sql string) string {
	return output(exec.Command(filepath.Join(p.bin, "psql"), "--no-psqlrc", "--no-align", "--tuples-only", "--command", sql, p.url(database)))
}

// output runs a command that must succeed.
func output(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		log.Panicf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func freePort() string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}
