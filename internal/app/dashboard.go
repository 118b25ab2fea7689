package app

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"errand/internal/transport/dashboard"
)

func (a *App) wireDashboard(context.Context) error {
	pages := &dashboard.Dashboard{
		Gate: a.Gate, Authenticate: a.Access.Authenticate, PublicURL: a.publicURL, Version: Version(), Providers: a.providers(),
		SSO: a.Config.SSO.OIDCIssuer != "",
	}
	a.pages = append(a.pages, pages.Mount)
	return nil
}

func (a *App) providers() []dashboard.Provider {
	c := a.Config
	search, model, database := c.Search.SearchProvider+atHost(c.Search.SearchURL), "", "SQLite"
	if c.Search.SearchKey != "" {
		search += ", with a key"
	}
	if c.Model.Model != "" {
		model = c.Model.Model + atHost(c.Model.ModelURL)
	}
	if a.DB.Postgres {
		database = "PostgreSQL"
	}
	return []dashboard.Provider{
		{Name: "Search", Purpose: "Questions are sent here to find sources.", Value: search, Flags: "--search-provider --search-url --search-key"},
		{Name: "Model", Purpose: "For harder questions, and the Desk.", Value: model, Flags: "--model --model-url --model-key"},
		{Name: "Database", Purpose: "Where everything is stored.", Value: database, Flags: "--data --database-url"},
		{Name: "Public address", Purpose: "Starts the links that agents are given.", Value: c.PublicURL, Flags: "--public-url"},
		{Name: "Private networks for functions", Purpose: "Functions and webhooks may reach these.", Value: ranges(c.Egress.AllowNet), Flags: "--allow-net"},
		{Name: "Private networks for research", Purpose: "Research may read these.", Value: ranges(c.Egress.AllowCrawlNet), Flags: "--allow-crawl-net"},
		{Name: "Recordings", Purpose: "Test mode answers from these, beside the sample sites.", Value: c.Recordings, Flags: "--recordings"},
	}
}

// atHost names only the host of a URL, since the rest may hold a credential.
func atHost(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return " at " + u.Host
}

func ranges(prefixes []netip.Prefix) string { return strings.Trim(fmt.Sprint(prefixes), "[]") }
