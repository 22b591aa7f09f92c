package proc

import (
	"os"
	"os/exec"
	"testing"
)

func TestAProcessIsKilledWhileItStartsAnotherProgram(t *testing.T) {
	mark := t.TempDir()
	for i := range 200 {
		// Each env replaces itself with the next program.
		cmd := exec.Command("env", "env", "env", "sleep", "5")
		cmd.Env = append(os.Environ(), "AGENTKIT_TEST_MARK="+mark)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		KillByVariable("AGENTKIT_TEST_MARK", mark)
		if cmd.Wait() == nil {
			t.Fatalf("process %d ran to its end", i)
		}
	}
}
