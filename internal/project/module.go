package project

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/internal/project/scaffold"
	"github.com/agentkit/agentkit/replay"
)

// moduleName is how a failure file names a module: without this machine's paths.
func (p *Project) moduleName(source, object string) string {
	if rel, err := filepath.Rel(p.config.Dir, source); err == nil && filepath.IsLocal(rel) {
		source = filepath.ToSlash(rel)
	} else if filepath.IsAbs(source) {
		source = filepath.Base(source)
	}
	return strings.TrimSuffix(source+":"+object, ":")
}

// ownModule returns the module of this project that name stands for, or "". Of a
// path from another machine, the end counts.
func (p *Project) ownModule(name string) string {
	source, object := config.SplitObject(name)
	if ext := strings.ToLower(path.Ext(source)); ext == ".py" || slices.Contains(scaffold.NodeExtensions, ext) {
		foreign := path.IsAbs(source) || strings.Contains(source, ":/")
		for more := true; more; more = more && foreign {
			if p.owns(source) {
				return strings.TrimSuffix(source+":"+object, ":")
			}
			_, source, more = strings.Cut(source, "/")
		}
		return ""
	}
	base := strings.ReplaceAll(source, ".", "/")
	if config.IsModuleName(source) && slices.ContainsFunc([]string{base + ".py", base + "/__init__.py", "src/" + base + ".py", "src/" + base + "/__init__.py"}, p.owns) {
		return name
	}
	return ""
}

// owns reports whether a relative path leads to the project's own code, and not
// out of it or to a package installed in it.
func (p *Project) owns(file string) bool {
	root, _ := filepath.EvalSymlinks(p.config.Dir)
	real, err := filepath.EvalSymlinks(filepath.Join(root, file))
	if err != nil || !filepath.IsLocal(file) || !isFile(real) {
		return false
	}
	rel, err := filepath.Rel(root, real)
	return err == nil && filepath.IsLocal(rel) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(rel), "/"), scaffold.NotOwnCode)
}

// loads reports whether a target is the module, as a failure file names it.
func loads(t *config.Target, module string) bool {
	configured, _ := config.SplitObject(t.Python + t.Node)
	source, _ := config.SplitObject(module)
	return path.Clean(configured) == source || strings.ReplaceAll(configured, ".", "/")+".py" == strings.TrimPrefix(source, "src/")
}

// moduleTarget returns the target for the module that a failure names: the
// configured one, with its fakes and settings, if there is one.
func (p *Project) moduleTarget(f *replay.Failure) (*config.Target, error) {
	own := p.ownModule(f.Module)
	if own == "" {
		return nil, fmt.Errorf("its module %q is not in this project (%s); run this from the project's folder, or name the module with --target", f.Module, p.config.Dir)
	}
	for _, t := range p.config.Targets {
		if loads(t, own) {
			return t, nil
		}
	}
	t := &config.Target{}
	return t, classify(t, strings.ReplaceAll(own, "${", "$${"))
}
