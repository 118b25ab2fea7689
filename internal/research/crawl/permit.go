package crawl

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const (
	maxRobotsBytes = 512 << 10
	maxRobotsSites = 1024
	robotsLifetime = time.Hour
)

// sitePolicy is a site's robots.txt, loaded by whoever needs it first while the others wait.
type sitePolicy struct {
	lock    chan struct{} // not a mutex, so that a cancelled run need not wait for another's slow site
	robots  robots
	file    *Document
	expires time.Time
}

// permit asks the site's robots.txt about u, and returns the gap that it wants between requests.
func (c *Crawler) permit(ctx context.Context, u *url.URL) (time.Duration, error) {
	origin := u.Scheme + "://" + u.Host
	site := c.policy(origin)
	select {
	case site.lock <- struct{}{}:
		defer func() { <-site.lock }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if time.Now().After(site.expires) {
		if err := c.loadRobots(ctx, origin, site); err != nil {
			return 0, err
		}
	}
	if !site.robots.allows(u) {
		return 0, &Failure{RobotsDenied, "robots.txt disallows " + u.RequestURI(), site.file}
	}
	return site.robots.delay, nil
}

func (c *Crawler) policy(origin string) *sitePolicy {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sites[origin] == nil {
		if len(c.sites) >= maxRobotsSites {
			clear(c.sites)
		}
		c.sites[origin] = &sitePolicy{lock: make(chan struct{}, 1)}
	}
	return c.sites[origin]
}

// loadRobots leaves site expired when the file is unreachable: that forbids everything, but only for now.
func (c *Crawler) loadRobots(ctx context.Context, origin string, site *sitePolicy) error {
	file, err := c.follow(ctx, request{url: origin + "/robots.txt", robots: true})
	switch {
	case err != nil:
		return err
	case file.Status >= 500 || file.Status == http.StatusTooManyRequests:
		return &Failure{RobotsDenied, fmt.Sprintf("robots.txt answered HTTP %d, which forbids crawling for now", file.Status), file}
	case file.Status >= 300:
		site.robots, site.file = robots{}, nil
	default:
		site.robots, site.file = parseRobots(string(file.Body), product), file
	}
	site.expires = time.Now().Add(robotsLifetime)
	return nil
}
