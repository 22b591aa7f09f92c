package runner

// release ends a runner's use of an instance. Where a restart would reset nothing, the
// instance goes on running for the next runner.
func (t *Target) release(in *instance) error {
	isSound := !in.spent && in.inFlight == 0 && !in.needsRestart()
	if t.Persists && isSound {
		in = t.idle.Swap(in)
	}
	if in == nil {
		return nil
	}
	return in.Close()
}

// Close stops the instance that no runner uses, if there is one.
func (t *Target) Close() error {
	if in := t.idle.Swap(nil); in != nil {
		return in.Close()
	}
	return nil
}
