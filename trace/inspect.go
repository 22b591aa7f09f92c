package trace

// isInspectLog reports whether v is an eval log of Inspect AI. Only its samples are
// runs: the rest is the plan and the scores.
func isInspectLog(v value) bool {
	return v.Get("samples").IsArray() && v.Get("eval").Has("task")
}

// inspectSample reads one sample of such a log. Its events repeat its messages, and
// add those of the models that grade it, so only the messages are read.
func inspectSample(t *thread, v value) bool {
	messages := v.Get("messages")
	if !messages.IsArray() || !v.Has("epoch") || !v.Field("target").Exists() {
		return false
	}
	for m := range messages.Children() {
		t.read(m)
	}
	t.format, t.complete, t.bare = "inspect", true, false
	t.model = modelOf(v.Get("output"))
	t.name = "sample " + v.Get("id").Text()
	if epoch := v.Get("epoch"); epoch.Int() > 1 {
		t.name += " epoch " + epoch.Text()
	}
	for counts := range v.Get("model_usage").Children() {
		t.usage = append(t.usage, inspectUsage(counts))
	}
	return true
}

func inspectUsage(counts value) Usage {
	u := Usage{Model: string(counts.Key()), Output: counts.Get("output_tokens").Int()}
	u.Cached = counts.Get("input_tokens_cache_read").Int()
	u.CacheWrite = counts.Get("input_tokens_cache_write").Int()
	// Whether input_tokens includes the cached ones depends on the provider.
	input := counts.Get("input_tokens").Int()
	u.Input = max(input, min(input+u.Cached+u.CacheWrite, counts.Get("total_tokens").Int()-u.Output))
	return u
}
