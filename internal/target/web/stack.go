package web

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/target/probe"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

// A runtime is how one language's servers log an exception that a handler let out.
type runtime struct {
	trace      func() *regexp.Regexp // with the groups class, message and frames
	frame      func() *regexp.Regexp // a file and a line
	foreign    func() *regexp.Regexp // a frame that is not the service's own code
	innerFirst bool
}

var runtimes = []runtime{
	{
		trace:   lazy.Regexp(`(?m)^Traceback \(most recent call last\):\r?\n(?P<frames>(?: .*\n)+)(?P<class>[A-Za-z_][\w.]*)(?::(?P<message>.*))?\r?\n`),
		frame:   lazy.Regexp(`(?m)^ +File "(.*)", line (\d+)`),
		foreign: lazy.Regexp(`"<|[/\\](?:(?:site|dist)-packages|lib/python3[\d.t]*|Lib)[/\\]`),
	},
	{
		trace:      lazy.Regexp(`http2?: (?P<class>panic) serving \S+: (?P<message>.*)\ngoroutine .*\n(?:.*\n\t.*\n)*?panic\(.*\n\t.*\n(?P<frames>(?:.*\n\t.*\n)+)`),
		frame:      lazy.Regexp(`(?m)^.*\n\t(.*\.go):(\d+)`),
		foreign:    lazy.Regexp(`^(?:runtime|internal|reflect|strings|bytes|slices|maps|sort|strconv|sync|math|time|encoding|regexp|net)[./]|@v\d`),
		innerFirst: true,
	},
	{
		trace:      lazy.Regexp(`(?m)^(?P<class>\w*Error)(?: \[\w+\])?: (?P<message>.*)\n(?P<frames>(?: +at .*\n)+)`),
		frame:      lazy.Regexp(`(?m)^ +at (?:.*\(|async )?(?:file://)?((?:/|[A-Za-z]:\\).*?):(\d+):\d+`),
		foreign:    lazy.Regexp(`[/\\]node_modules[/\\]`),
		innerFirst: true,
	},
}

// lastThrown reads the last stack trace in a log, and returns nil if there is none.
func lastThrown(log string) *tool.Thrown {
	for _, rt := range runtimes {
		traces := rt.trace().FindAllStringSubmatch(log, -1)
		if traces == nil {
			continue
		}
		part := func(name string) string { return traces[len(traces)-1][rt.trace().SubexpIndex(name)] }
		t := &tool.Thrown{Class: part("class"), Message: strings.Trim(part("message"), " :\r")}
		frames := rt.frame().FindAllStringSubmatch(part("frames"), -1)
		if !rt.innerFirst {
			slices.Reverse(frames)
		}
		if i := slices.IndexFunc(frames, func(f []string) bool { return !rt.foreign().MatchString(f[0]) }); i >= 0 {
			t.File = frames[i][1]
			t.Line, _ = strconv.Atoi(frames[i][2])
		}
		return t
	}
	return nil
}

// explain puts the exception behind a fault in its place, if the service logs one
// and no other call can have caused it. Servers answer first and log afterwards,
// so it waits, though hardly at all for a tool whose faults keep logging nothing.
func (in *Instance) explain(ctx context.Context, r *tool.Result, name string, logged int64, alone bool) {
	if in.process == nil {
		return
	}
	c, patience := in.client, 400*time.Millisecond
	c.mu.Lock()
	silent := c.silent[name]
	c.mu.Unlock()
	if silent >= 3 {
		patience = 15 * time.Millisecond
	}
	var t *tool.Thrown
	for deadline := time.Now().Add(patience); ; {
		if t = lastThrown(probe.Strip(in.log(logged))); t != nil || time.Now().After(deadline) || !sleep(ctx, 2*time.Millisecond) {
			break
		}
	}
	if silent++; t != nil {
		silent = 0
	}
	c.mu.Lock()
	put(&c.silent, name, silent)
	c.mu.Unlock()
	if t == nil || !alone {
		return
	}
	if d := crash.Explain(t); d.Kind == crash.Surroundings {
		r.Missing = fmt.Sprintf("%s: %.200s", d.Class, d.Message)
	}
	t.Fault, r.Thrown = true, t
}
