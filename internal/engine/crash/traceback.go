package crash

import (
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

const tracebackHead = "Traceback (most recent call last):"

var (
	pyFrame    = lazy.Regexp(`^File "(.*)", line (\d+), in (.*)`)
	pyHeadline = lazy.Regexp(`^([A-Za-z_][\w.]*)(?:: (.*)|:?)$`)
	pyRaise    = lazy.Regexp(`(?:^|: )(?:raise|assert)\b`)
	pySDK      = lazy.Regexp(`/(?:mcp/(?:server|shared)|fastmcp|anyio|pydantic|pydantic_core)/`)
	pyStandard = lazy.Regexp(`^<frozen |/(?:lib/python3[\d.t]*|Lib)/`)
	pyPackage  = lazy.Regexp(`/(?:site|dist)-packages/[^/]+`)

	pyFatalFrame = lazy.Regexp(`File "(.+)", line (\d+) in `)
)

type frame struct {
	file, function, code string
	line                 int
}

// tracebacks reads Python tracebacks, also where a logger has indented them.
func tracebacks(log string) []exception {
	var thrown []exception
	parts := strings.Split(log, tracebackHead)
	for i, text := range parts[1:] {
		before := parts[i]
		margin := len(before) - strings.LastIndexByte(before, '\n') - 1
		var frames []frame
		lines := strings.Split(text, "\n")
		for at, line := range lines {
			indent := len(line) - len(strings.TrimLeft(line, " |"))
			line = strings.TrimSpace(line[indent:])
			if m := pyFrame().FindStringSubmatch(line); m != nil {
				number, _ := strconv.Atoi(m[2])
				frames = append(frames, frame{file: m[1], line: number, function: m[3]})
			} else if len(frames) == 0 {
				continue
			} else if m := pyHeadline().FindStringSubmatch(line); m != nil && indent <= margin {
				e := blame(frames)
				e.Class, e.Message = m[1], m[2]
				if strings.Contains(e.Message, "validation error") { // pydantic names the field below
					e.detail = "\n" + strings.Join(lines[at+1:min(at+3, len(lines))], "\n")
				}
				thrown = append(thrown, e)
				break
			} else if last := &frames[len(frames)-1]; last.code == "" {
				last.code = line
			}
		}
	}
	return thrown
}

// pythonFatal reads what faulthandler prints as a process dies: the stack of each
// thread, innermost frame first.
func pythonFatal(log string) (Diagnosis, bool) {
	const head = "Fatal Python error: "
	at := strings.LastIndex(log, head)
	if at < 0 {
		return Diagnosis{}, false
	}
	message, stacks, _ := strings.Cut(log[at+len(head):], "\n")
	if _, current, found := strings.Cut(stacks, "Current thread "); found {
		stacks = current
	}
	stack, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(stacks, "\r", "")), "\n\n")
	d := Diagnosis{Message: strings.TrimSpace(message)}
	for _, m := range pyFatalFrame().FindAllStringSubmatch(stack, -1) {
		file := strings.ReplaceAll(m[1], `\`, "/")
		if !pyStandard().MatchString(file) && !pyPackage().MatchString(file) && !strings.Contains(file, "/agentkit_host/") && file[0] != '<' {
			d.File = m[1]
			d.Line, _ = strconv.Atoi(m[2])
			break
		}
	}
	return d, true
}

// blame finds the last line of the tool's own code. That code is the project, or
// the installed package, that the SDK called first.
func blame(frames []frame) exception {
	e := exception{Diagnosis: Diagnosis{InSDK: true}, uncaught: frames[0].function == "<module>"}
	var home string
	for i, f := range frames {
		file := strings.ReplaceAll(f.file, `\`, "/")
		pkg := pyPackage().FindString(file)
		switch {
		case pkg != "" && pySDK().MatchString(file):
			e.converting = e.converting || e.InSDK && f.function == "convert_result"
		case pkg == "" && pyStandard().MatchString(file):
			if f.function == "__getitem__" && (file == "<frozen os>" || strings.HasSuffix(file, "/os.py")) {
				return exception{Diagnosis: Diagnosis{Kind: Surroundings}} // os.environ lacks a variable
			}
		case e.InSDK || pkg == home:
			home, e.InSDK = pkg, false
			e.File, e.Line = f.file, f.line
			e.deliberate = i == len(frames)-1 && pyRaise().MatchString(f.code)
		}
	}
	return e
}
