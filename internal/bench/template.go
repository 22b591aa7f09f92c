package main

import (
	"encoding/json"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	adminEmail    = "admin@agentkit.example"
	adminPassword = "for-the-benchmark-only"
	documentPath  = "/api/v1/openapi.json"
)

// A template is a checkout of fastapi/full-stack-fastapi-template, with a database to copy.
type template struct {
	dir, workDir string
	db           *postgres
}

// newTemplate fills the database "seed" with the application's tables and its first user. The
// application runs in workDir, where it finds no .env file and so no mail server.
func newTemplate(dir, workDir string, db *postgres) *template {
	t := &template{dir, workDir, db}
	db.query("postgres", "create database seed")
	migrate := t.command("seed", "alembic", "upgrade", "head")
	migrate.Dir = filepath.Join(dir, "backend")
	output(migrate)
	output(t.command("seed", "python", "-m", "app.initial_data"))
	return t
}

func (t *template) env(database string) []string {
	return []string{
		"PYTHONPATH=" + filepath.Join(t.dir, "backend"), "DATABASE_URL=" + t.db.url(database), "FASTAPI_ENV=development", "PROJECT_NAME=Benchmark",
		"SECRET_KEY=a-key-that-serves-the-benchmark-only", "FIRST_SUPERUSER=" + adminEmail, "FIRST_SUPERUSER_PASSWORD=" + adminPassword,
	}
}

func (t *template) program(name string) string { return filepath.Join(t.dir, ".venv/bin", name) }

func (t *template) command(database, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(t.program(program), args...)
	cmd.Dir, cmd.Env = t.workDir, t.env(database)
	return cmd
}

// freshDatabase makes the database "app" anew.
func (t *template) freshDatabase() {
	t.db.query("postgres", "drop database if exists app with (force)")
	t.db.query("postgres", "create database app template seed")
}

// serve starts the application, and returns its address and the first user's credentials.
func (t *template) serve() (origin, header string, stop func()) {
	port := freePort()
	cmd := t.command("app", "uvicorn", "app.main:app", "--port", port)
	check(cmd.Start())
	origin = "http://127.0.0.1:" + port
	stop = func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait() // the signal ends it
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if token := logIn(origin); token != "" {
			return origin, "Authorization: Bearer " + token, stop
		}
	}
	stop()
	log.Panicf("%s let nobody log in within a minute", cmd)
	return "", "", nil
}

// logIn returns a token for the first user, or "".
func logIn(origin string) string {
	resp, err := http.PostForm(origin+"/api/v1/login/access-token", url.Values{"username": {adminEmail}, "password": {adminPassword}})
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	var answer struct {
		Token string `json:"access_token"`
	}
	_ = json.NewDecoder(resp.Body).Decode(&answer) // a refusal has no token
	return answer.Token
}

// account returns what the first user's access depends on.
func (t *template) account(database string) string {
	return t.db.query(database, `select email, hashed_password, is_active, is_superuser from "user" order by created_at limit 1`)
}
