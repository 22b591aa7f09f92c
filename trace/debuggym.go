package trace

const debugGym = "debug-gym"

// debugGymRun reads a log of actions, each with what the agent then saw. The prompts
// in it repeat only the latest of those, so they are not read.
func debugGymRun(t *thread, v value) bool {
	steps := v.Get("log")
	if !steps.First().Has("obs") || !steps.First().Field("action").Exists() {
		return false
	}
	t.format, t.complete, t.name = debugGym, true, stable(v.Get("problem").Text())
	t.offer(v.Get("tools"))
	for s := range steps.Children() {
		action := s.Get("action")
		if !action.Truthy() {
			continue
		}
		t.call(debugGym, action.Get("id"), action.Get("name").Text(), arguments(action.Get("arguments")))
		if seen := s.Get("obs"); seen.Exists() {
			t.result(action.Get("id"), value{}, seen.JSON(), false)
		}
		t.batching = false
	}
	return true
}
