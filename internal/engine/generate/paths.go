package generate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

// newName starts the name of a file or folder that does not exist yet.
const newName = "agentkit-new"

const folderWords = "dir dirs directory directories folder folders cwd root repo repository tree mkdir workspace project"

var extension = lazy.Regexp(`(?:^|[\s(,'"*])(\.[a-z][a-z0-9]{1,4})\b`)

// askedExtension returns the first file extension that a text names, other than the refused one.
func askedExtension(text, refused string) string {
	for _, m := range extension().FindAllStringSubmatch(text[:min(len(text), 1000)], 8) {
		if !strings.Contains(refused, m[1]+`"`) {
			return m[1]
		}
	}
	return ""
}

func pathExt(v any) string {
	text, _ := v.(string)
	return path.Ext(text)
}

// paths lists places in the scratch folder, the likeliest to suit first.
func (g *Generator) paths(sl slot, n *schema.Node) []string {
	name := words.Split(sl.path.Name())
	about := strings.ToLower(fmt.Sprint(sl.path.Name(), " ", n.Description, " ", sl.about, " ", n.Pattern, " ", g.Name, " ", g.Description))
	// A tool that writes gets the samples first, since those come back when they are gone.
	files, folders := slices.Concat(g.pool.files, safety.Samples), append(slices.Clone(g.pool.folders), safety.SampleFolder)
	if !g.ReadOnly {
		files, folders = slices.Concat(safety.Samples, g.pool.files), append([]string{safety.SampleFolder}, g.pool.folders...)
	}
	// No sample can stand for a format that only the target knows how to write.
	own := g.pool.extension
	if own == "" {
		own = askedExtension(n.Description, "")
	}
	if slices.ContainsFunc(safety.Samples, func(sample string) bool { return path.Ext(sample) == own }) {
		own = ""
	}
	files = slices.Concat(files[:1], g.pool.made, files[1:])
	kinds := map[string]string{".md": "markdown note", ".png": "image media picture photo"}
	wanted := func(file string) bool {
		ext := path.Ext(file)
		return ext != "" && (ext == own || own == "" && !strings.Contains(file, newName) && words.OneOf(words.Split(about), ext[1:]+" "+kinds[ext]))
	}
	other := func(file string) bool { return !wanted(file) }
	files = slices.Concat(slices.DeleteFunc(slices.Clone(files), other), slices.DeleteFunc(slices.Clone(files), wanted))
	files, folders = files[:min(len(files), 8)], folders[:min(len(folders), 2)]

	fresh := []string{newName + path.Ext(files[0]), newName}
	if own != "" {
		fresh[0] = newName + own
	}
	first, then := files, append(folders, "")
	if words.OneOf(name, folderWords) || !words.OneOf(name, "file filename") && words.OneOf(words.Split(g.Name), folderWords+" list search find") {
		first, then, fresh = then, first, []string{fresh[1], fresh[0]}
		if g.ReadOnly {
			first = append([]string{""}, first...)
		}
	}
	unused := strings.Replace(fresh[0], newName, newName+"-other", 1) // another tool may have taken the first
	all := slices.Concat(first[:1], then[:1], fresh[:1], []string{unused}, first, then, fresh)
	if !g.ReadOnly && (g.Intent == Creates && !words.OneOf(name, "source src from input repo repository") || words.OneOf(name, second+" out output")) {
		all = append([]string{fresh[0], unused}, all...)
	}
	for i, name := range all {
		all[i] = g.place(name)
	}
	return all
}

// place returns how the tool is told of a name in the scratch folder.
func (g *Generator) place(name string) string {
	if g.guard.Relative != nil && name != "" {
		return name
	}
	return strings.TrimSuffix(proc.Placeholder+"/"+name, "/")
}

// mayBeRelative returns the test of which relative paths can do no harm.
func (g *Generator) mayBeRelative() func(path string) bool {
	if g.around.Protected {
		return func(string) bool { return true }
	}
	return safety.NotIn(g.around.WorkDir)
}
