package main

import (
	"testing"
)

func TestCallsThatWorkAreLearnt(t *testing.T) {
	w := pythonProject(t, map[string]string{"tools.py": `
import json, os
nodes, links = set(), set()

def _refuse(why): raise ValueError(json.dumps({"error": "internal_error", "message": why}))
def _check(*texts):
    if not all(isinstance(t, str) and t.isprintable() and len(t) < 200 for t in texts): _refuse("give short text")
def _book(path):
    _check(path)
    if not path.endswith(".ledg"): _refuse("cannot open that. Supported formats are: .ledg")

def add_node(name: str):
    _check(name)
    nodes.add(name)
def add_link(source: str, target: str):
    _check(source, target)
    if source not in nodes or target not in nodes: _refuse("a constraint failed")
    links.add((source, target))
def remove_link(source: str, target: str):
    _check(source, target)
    if (source, target) not in links: _refuse("there is no such link")
    links.remove((source, target))
def create_book(path: str):
    _check(path)
    try: open(path, "w").write("LEDG")
    except OSError: _refuse("cannot write there")
def read_book(path: str):
    _book(path)
    if not os.path.isfile(path): _refuse("no such book")
    return "4 pages"
def send_fax(text: str): return "Error: no line"
`})
	r := w.results(passes, "fuzz", "--allow-writes", "tools.py")
	if len(r.Findings) != 1 || r.Findings[0].Tool != "send_fax" || r.Findings[0].Message != "no call succeeded: Error: no line" {
		t.Errorf("want only that send_fax never works, got %+v", r.Findings)
	}
}
