package scaffold

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEachToolHasOneTarget(t *testing.T) {
	const (
		decorated = "from agents import function_tool\n@function_tool(\n  strict=True,\n)\ndef find(q: str): ...\n"
		plain     = "def find(q):\n    \"\"\"Finds.\n\nagent = Agent(tools=[other])\n\"\"\"\ndef other(): ...\n"
		schema    = "TOOLS = [{'name': 'find', 'description': 'Finds.', 'parameters': {}}]\n"
		class     = "class %s(Tool):\n    def invoke(data, q): ...\n"
	)
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"an agent that adds nothing": {files{
			"app/tools.py": decorated, "app/agent.py": "from .tools import find\ndef prompt(): ...\nagent = Agent('a', tools=[find])\n",
			"util/func_tools/map.py": "def map(f, items): ...\n",
		}, "app/tools.py"},
		"an agent with callbacks": {files{
			"tools.py": decorated, "agent.py": "from tools import find\nagent = Agent(tools=[find], before_tool_callback=f)\n",
		}, "agent.py"},
		"plain functions in an agent": {files{
			"app/tools/__init__.py": "from .search import *\n", "app/tools/search.py": plain,
			"app/agent.py": "from . import tools\nagent = Agent(\n  tools=[tools.find],\n)\n",
		}, "app/agent.py"},
		"two agents that share a tool": {files{
			"lib.py": plain,
			"a.py":   "from lib import find, other\nagent = Agent(tools=[find, other])\n",
			"b.py":   "from lib import find\ndef own(): ...\nagent = Agent(tools=[find, own])\n",
		}, "a.py b.py-find"},
		"a list of classes": {files{
			"tools/a.py": fmt.Sprintf(class, "A"), "tools/b.py": fmt.Sprintf(class, "B"),
			"tools/__init__.py": "from .a import A\nfrom .b import B\nALL_TOOLS = [A, B]\n",
		}, "tools/__init__.py"},
		"schemas and a dispatcher": {files{
			"schemas.py": schema, "run.py": "from schemas import TOOLS\ndef execute(name, args): ...\n",
		}, "run.py"},
		"a helper and a web app": {files{
			"tools/find.py": "from .http import get\n" + decorated, "tools/http.py": "def get(url): ...\n",
			"main.py": "from tools.find import find\napp = FastAPI()\n",
		}, "tools/find.py"},
		"a function that gathers tools": {files{
			"search.py": decorated, "tools/base.py": "def get_tools():\n    from search import find\n    return [find]\n",
			"graph.py": "from tools.base import get_tools\ntools = get_tools()\n",
		}, "search.py"},
		"a function that is wrapped later": {files{
			"app.py": "def find(q): ...\ndef main():\n    run(FunctionTool.from_defaults(fn=find))\n",
		}, "app.py"},
		"a web app alone": {files{"main.py": "app = FastAPI()\n"}, "main.py"},
	} {
		d := &draft{dir: project(t, c.files)}
		d.readModules()
		var got []string
		for _, s := range d.servers {
			got = append(got, strings.Join(append([]string{s.source}, s.skipped...), "-"))
		}
		if diff := cmp.Diff(strings.Fields(c.want), got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLargeProjectIsNotCut(t *testing.T) {
	many := files{}
	for i := range 30 {
		many[fmt.Sprintf("agent%d/tools.py", i)] = "def find(q): ...\n"
	}
	d := &draft{dir: project(t, many)}
	d.readModules()
	if len(d.servers) != 30 || len(d.notes) > 0 {
		t.Errorf("%d targets, notes %q", len(d.servers), d.notes)
	}
}
