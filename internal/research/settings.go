package research

import (
	"errors"
	"time"

	"errand/internal/money"
)

// Settings are the prices and manners of research.
type Settings struct {
	FetchPrice    money.USD     `default:"0.0001" placeholder:"USD" group:"Research" help:"What one fetched page costs a run."`
	RenderPrice   money.USD     `default:"0.001" placeholder:"USD" group:"Research" help:"What one page rendered in the browser costs a run."`
	HostRate      float64       `default:"4" group:"Research" help:"Requests a second to one crawled host, over all runs and servers; 0 for no limit."`
	CrawlContact  string        `placeholder:"URL|EMAIL" group:"Research" help:"How a crawled site can reach you; sent in the User-Agent."`
	PageRetention time.Duration `default:"168h" group:"Retention" help:"How long fetched pages are kept, for recordings and conditional requests."`
	RunRetention  time.Duration `default:"2160h" group:"Retention" help:"How long finished runs and their rows are kept."`
}

// Validate names the first setting that cannot work.
func (s Settings) Validate() error {
	switch {
	case s.FetchPrice < 0 || s.RenderPrice < 0:
		return errors.New("--fetch-price and --render-price must not be negative")
	case !(s.HostRate == 0 || s.HostRate >= 0.01):
		return errors.New("--host-rate must be at least 0.01, or 0 for no limit")
	case s.PageRetention <= 0 || s.RunRetention <= 0:
		return errors.New("--page-retention and --run-retention must be above 0")
	}
	return nil
}
