package trace

// tauBenchRun reads one result of tau-bench. Its "info" lists the calls that were
// expected, so only the trajectory is read.
func tauBenchRun(t *thread, v value) bool {
	messages := v.Get("traj")
	if !messages.IsArray() || !v.Has("task_id") {
		return false
	}
	n := 0
	for range messages.Children() {
		n++
	}
	t.events = make([]event, 0, n)
	for m := range messages.Children() {
		if !chatMessage(t, m) {
			t.read(m)
		}
	}
	t.format, t.name, t.complete, t.bare = tauBench, taskName(v), true, false
	return true
}

func taskName(v value) string {
	name := "task " + v.Get("task_id").Text()
	if trial := v.Get("trial"); trial.Truthy() {
		name += " trial " + trial.Text()
	}
	return name
}
