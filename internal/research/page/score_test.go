package page

import (
	"maps"
	"slices"
	"testing"

	"errand/internal/research/extract/dom"
	"errand/internal/research/page/pagetest"
)

type labelled struct {
	pagetest.Case
	outline *outline
}

func loadPages(t testing.TB) (pages []*labelled) {
	for _, c := range pagetest.Load(t) {
		pages = append(pages, &labelled{c, newOutline(must(dom.Parse(c.Body, "text/html; charset=utf-8", nil)).Root)})
	}
	return pages
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// score logs the mean word F1 for each kind of page, and returns that of all.
func score(t *testing.T, name string, pages []*labelled, rate func(*labelled) []float32) float64 {
	sums, counts := map[string]float64{}, map[string]int{}
	for _, p := range pages {
		content := Content{p.outline, p.outline.choose(rate(p))}
		f1 := pagetest.WordF1(content.Text(), p.Text)
		for _, kind := range []string{"all", p.Kind} {
			sums[kind] += f1
			counts[kind]++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(sums)) {
		t.Logf("%s, %s: %.3f on %d pages", name, kind, sums[kind]/float64(counts[kind]), counts[kind])
	}
	return sums["all"] / float64(counts["all"])
}

func (m *model) ratePage(p *labelled) []float32 { return m.rate(p.outline) }

// TestScore measures the model that ships, on pages that it was trained on. TestHeldOut says how it does on others.
func TestScore(t *testing.T) {
	const floor = 0.9
	if got := score(t, "trained on", loadPages(t), trained().ratePage); got < floor {
		t.Errorf("word F1 fell to %.3f, below %.3f", got, floor)
	}
}

// TestCrossValidation is the figure to make choices by: it leaves the held-out sites alone. Another seed moves it by about 0.004.
func TestCrossValidation(t *testing.T) {
	const floor, parts = 0.82, 3
	pages := slices.DeleteFunc(loadPages(t), (*labelled).HeldOut)
	partOf := func(p *labelled) uint32 { return p.Site / 3 / folds % parts }
	var models [parts]*model
	for part := range uint32(parts) {
		models[part] = train(slices.DeleteFunc(slices.Clone(pages), func(p *labelled) bool { return partOf(p) == part }))
	}
	if got := score(t, "cross-validated", pages, func(p *labelled) []float32 { return models[partOf(p)].ratePage(p) }); got < floor {
		t.Errorf("word F1 fell to %.3f, below %.3f", got, floor)
	}
}

// TestHeldOut trains a model on two thirds of the sites, and measures it on the rest.
func TestHeldOut(t *testing.T) {
	const floor = 0.83
	pages := loadPages(t)
	m := train(slices.DeleteFunc(slices.Clone(pages), (*labelled).HeldOut))
	held := slices.DeleteFunc(pages, func(p *labelled) bool { return !p.HeldOut() })
	if got := score(t, "held out", held, m.ratePage); got < floor {
		t.Errorf("word F1 fell to %.3f, below %.3f", got, floor)
	}
}
