package jq

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"errand/internal/base/worker"
)

func TestMain(m *testing.M) {
	worker.Main(Worker)
	m.Run()
}

func TestAProgramPastALimitHarmsNothingElse(t *testing.T) {
	const memory, time = "it needs more than 256 MB", "it ran for more than 2s"
	var runs sync.WaitGroup
	for program, want := range map[string]string{
		`"x" * 600000000 | until(false; .)`:           memory,
		`[] | .[40000000] = 1 | until(false; .)`:      memory,
		`reduce range(60) as $i (1; [., .]) | . == .`: time, // one step without end
		// A slow machine stops these by time.
		`"x" | until(false; . + .)`:          memory + "|" + time,
		`reduce range(60) as $i (1; [., .])`: memory + "|" + time,
	} {
		runs.Go(func() {
			if output, err := Run(t.Context(), program, []byte("1")); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
				t.Errorf("%s: got %.100s, %v", program, output, err)
			}
		})
	}
	runs.Wait()
	for n := range 12 {
		runs.Go(func() {
			if output, err := Run(t.Context(), ".n", fmt.Appendf(nil, `{"n": %d}`, n)); string(output) != fmt.Sprint(n) {
				t.Errorf("got %s, %v; want %d", output, err, n)
			}
		})
	}
	runs.Wait()
}

func TestALongProgramIsRefused(t *testing.T) {
	if err := Check(strings.Repeat("[", 1<<20)); err == nil || !strings.Contains(err.Error(), "more than 10000 bytes") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRun(b *testing.B) {
	const order = `{"amount":100.5,"customer":{"city":"Zürich","name":"Customer 1"},"note":"Leave it at the door","status":"delivered","tags":["a","b"]}`
	for _, orders := range []int{2, 125, 12_500, 100_000} {
		input := []byte(`{"orders":[` + strings.Repeat(order+",", orders-1) + order + `]}`)
		b.Run(fmt.Sprint(len(input), "B"), func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(b.Context(), ".orders[:20][] | {amount, status}", input); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
