package crawl

import (
	"net/url"
	"testing"
)

func TestRobots(t *testing.T) {
	const everyone = "User-agent: *\n"
	for _, c := range []struct {
		name, file, path string
		allowed          bool
	}{
		{"no rules", "", "/a", true},
		{"empty disallow", everyone + "Disallow:", "/a", true},
		{"prefix", everyone + "Disallow: /a", "/abc", false},
		{"paths keep their case", everyone + "Disallow: /A", "/a", true},
		{"longest match", everyone + "Allow: /a/b\nDisallow: /a", "/a/b/c", true},
		{"allow wins a tie", everyone + "Disallow: /a\nAllow: /a", "/a", true},
		{"query", everyone + "Disallow: /*?sort=", "/shop?sort=price", false},
		{"anchor", everyone + "Disallow: /*.pdf$", "/a.pdf.pdf", false},
		{"anchor misses", everyone + "Disallow: /*.pdf$", "/a.pdf?x", true},
		{"root alone", everyone + "Disallow: /$", "/a", true},
		{"escapes", everyone + "Disallow: /%61/ツ", "/a/%e3%83%84", false},
		{"an escaped slash is no slash", everyone + "Disallow: /a%2fb", "/a/b", true},
		{"literal star", everyone + "Disallow: /a%2A", "/a*", false},
		{"own group replaces the general one", everyone + "Disallow: /\n\nuser-agent: ERRAND\nallow: /x", "/a", true},
		{"own groups merge", "User-agent: errand\nDisallow: /a\nUser-agent: b\nUser-agent: errand/1\nDisallow: /b", "/b", false},
		{"another product", "User-agent: errandboy\nDisallow: /", "/a", true},
		{"a sitemap does not end a group", "User-agent: errand\nSitemap: /s.xml\nUser-agent: b\nDisallow: /", "/a", false},
		{"rules before any group", "Disallow: /", "/a", true},
		{"mark, comments and bare returns", "\uFEFFUser-agent: * # all\rnonsense\rDisallow: /a # no", "/a", false},
		{"robots.txt itself", everyone + "Disallow: /", "/robots.txt", true},
	} {
		u, _ := url.Parse("https://site.test" + c.path)
		if got := parseRobots(c.file, product).allows(u); got != c.allowed {
			t.Errorf("%s: allowed = %v", c.name, got)
		}
	}
}

func FuzzRobots(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*b$\nCrawl-delay: 1e99", "/a%2")
	f.Fuzz(func(t *testing.T, file, path string) {
		rules := parseRobots(file, product)
		rules.allows(&url.URL{Path: path})
		if rules.delay < 0 || rules.delay > maxCrawlDelay {
			t.Errorf("delay %v", rules.delay)
		}
	})
}
