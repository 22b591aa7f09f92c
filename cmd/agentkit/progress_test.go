package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALogGetsALineOfProgressNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, done := &progress{began: time.Now()}, make(chan struct{})
		p.note("shop", "re\nfund")
		time.AfterFunc(time.Minute, func() { close(done) })
		var log strings.Builder
		p.log(&log, done)
		want := `agentkit: running · 10 s · 1 call · shop/re\nfund` + "\n" + `agentkit: running · 40 s · 1 call · shop/re\nfund` + "\n"
		if log.String() != want {
			t.Errorf("got:\n%s", &log)
		}
	})
}
