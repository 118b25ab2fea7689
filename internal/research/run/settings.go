package run

import (
	"errors"

	"errand/internal/base/money"
)

// Settings are the prices and manners of research.
type Settings struct {
	FetchPrice   money.USD `default:"0.0001" placeholder:"USD" group:"Research" help:"What one fetched page costs a run."`
	RenderPrice  money.USD `default:"0.001" placeholder:"USD" group:"Research" help:"What one page rendered in the browser costs a run."`
	HostRate     float64   `default:"4" group:"Research" help:"Requests a second to one crawled host, over all runs and servers; 0 for no limit."`
	CrawlContact string    `placeholder:"URL|EMAIL" group:"Research" help:"How a crawled site can reach you; sent in the User-Agent."`
	PageDays     int       `default:"7" group:"Retention" help:"Days to keep fetched pages, for recordings and conditional requests. 0 keeps them as long as their run."`
	RunDays      int       `default:"90" group:"Retention" help:"Days to keep finished runs and their rows. 0 keeps them for ever."`
}

// Validate names the first setting that cannot work.
func (s Settings) Validate() error {
	switch {
	case s.FetchPrice < 0 || s.RenderPrice < 0:
		return errors.New("--fetch-price and --render-price must not be negative")
	case !(s.HostRate == 0 || s.HostRate >= 0.01):
		return errors.New("--host-rate must be at least 0.01, or 0 for no limit")
	case s.PageDays < 0 || s.RunDays < 0:
		return errors.New("--page-days and --run-days must not be negative")
	}
	return nil
}
