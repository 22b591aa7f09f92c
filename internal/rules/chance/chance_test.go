package chance

import (
	"math"
	"testing"
)

func TestProbabilities(t *testing.T) {
	for name, tt := range map[string]struct{ got, want float64 }{
		"4 of 4 against 0 of 4":    {Difference(4, 4, 0, 4), 2.0 / 70},
		"3 of 4 against 1 of 4":    {Difference(3, 4, 1, 4), 34.0 / 70},
		"1 of 10 against 11 of 14": {Difference(1, 10, 11, 14), 0.002759456},
		"equal large samples":      {Difference(9000, 10000, 9000, 10000), 1},
		"5 heads in 5":             {AtLeast(5, 5, 0.5), 1.0 / 32},
		"9 heads in 10":            {AtLeast(9, 10, 0.5), 11.0 / 1024},
		"what always happens":      {AtLeast(3, 3, 1), 1},
		"what never happens":       {AtLeast(1, 3, 0), 0},
	} {
		if !(math.Abs(tt.got-tt.want) < 1e-8) {
			t.Errorf("%s: got %v, want %v", name, tt.got, tt.want)
		}
	}
}
