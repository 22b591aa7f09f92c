package fuzz_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/fuzz"
	"github.com/agentkit/agentkit/tool"
)

type order struct {
	Prices []float64 `json:"prices"`
	Coupon *struct {
		Percent int `json:"percent"`
	} `json:"coupon,omitempty"`
}

func total(_ context.Context, o order) (float64, error) {
	fmt.Println("printing does no harm")
	if len(o.Prices) == 0 {
		return 0, errors.New("there are no prices")
	}
	return o.Prices[0], nil
}

func discount(_ context.Context, o order) (int, error) { return o.Coupon.Percent, nil }

func mean(_ context.Context, o order) (float64, error) { return 1 / float64(len(o.Prices)), nil }

func quit(_ context.Context, in struct{ Force bool }) (string, error) {
	if in.Force {
		os.Exit(3)
	}
	return "still here", nil
}

type spy struct {
	*testing.T
	errors []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.errors = append(s.errors, fmt.Sprintf(format, args...))
}

func TestGoFunctions(t *testing.T) {
	t.Chdir(t.TempDir())
	fuzz.Test(t, tool.Func("total", total))

	faulty := []tool.Function{tool.Func("discount", discount), tool.Func("mean", mean), tool.Func("quit", quit), tool.Func("total", total)}
	s := &spy{T: t}
	fuzz.Test(s, faulty...)
	want := []string{
		`(?s)^discount: panic: .*nil pointer.* \[exception\]\nwhen +coupon is left out.*gotest_test.go:33\n`,
		`^mean: the result cannot be serialised: .*Inf \[bad-output\]`,
		`(?s)^quit: the process ended \(exit status 3\) \[exit\].*"Force": true`,
	}
	if len(s.errors) != len(want) {
		t.Fatalf("got:\n%s", strings.Join(s.errors, "\n"))
	}
	for i, pattern := range want {
		if !regexp.MustCompile(pattern).MatchString(s.errors[i]) {
			t.Errorf("want %s, got:\n%s", pattern, s.errors[i])
		}
	}

	t.Setenv("AGENTKIT_REPLAY", regexp.MustCompile(`AGENTKIT_REPLAY=(\S+)`).FindStringSubmatch(s.errors[0])[1])
	s.errors = nil
	if fuzz.Test(s, faulty...); len(s.errors) != 1 || !strings.HasPrefix(s.errors[0], "discount: panic") {
		t.Errorf("the replay gave %q", s.errors)
	}
}

func TestGoFunctionThatTakesNoObject(t *testing.T) {
	s := &spy{T: t}
	fuzz.Test(s, tool.Func("double", func(_ context.Context, n int) (int, error) { return 2 * n, nil }))
	if len(s.errors) != 1 || !strings.Contains(s.errors[0], "take a struct") {
		t.Errorf("got %q", s.errors)
	}
}

func TestGoFunctionsChangeNoFileOfThePackage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux blocks writes")
	}
	if os.Getenv("CANARY") == "" { // a child has the parent's
		t.Setenv("CANARY", filepath.Join(t.TempDir(), "canary"))
	}
	fuzz.Test(t, tool.Func("total", total), tool.Func("stray", func(context.Context, struct{}) (string, error) {
		return "done", os.WriteFile(os.Getenv("CANARY"), nil, 0o600)
	}))
	if _, err := os.Stat(os.Getenv("CANARY")); err == nil {
		t.Error("the file was written")
	}
}

func TestGoProperty(t *testing.T) {
	t.Chdir(t.TempDir())
	seats := 3
	book := tool.Func("book", func(context.Context, struct{}) (int, error) {
		seats--
		return seats, nil
	})
	s := &spy{T: t}
	fuzz.Options{Properties: map[string]func(tool.Call, any) error{"not overbooked": func(_ tool.Call, result any) error {
		if result.(int) < 0 {
			return fmt.Errorf("%d seats are left", seats)
		}
		return nil
	}}}.Test(s, book)
	if len(s.errors) != 1 || !regexp.MustCompile(`(?s)"not overbooked": -1 seats are left.*call 4 [^\n]*\nfix`).MatchString(s.errors[0]) {
		t.Errorf("got %q", s.errors)
	}
}
