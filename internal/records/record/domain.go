package record

import (
	"errors"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Domain returns the company's own domain in a URL, an email address or a host
// name. It is "" for a page on a shared site and for a free mailbox.
func Domain(text string) string {
	host, page := Host(text)
	if freeMail(host) || sharedSite(host) && (page != "" || strings.Contains(text, "@")) {
		return ""
	}
	return host
}

// Host splits a URL, an email address or a host name into the host, in lower
// case and without www, and the path and query. The host is "" if there is none.
func Host(text string) (host, page string) {
	host = strings.ToLower(strings.Trim(text, " \t\r\n<>\"'"))
	beforeDot, _, _ := strings.Cut(host, ".")
	if scheme := strings.LastIndex(beforeDot, "//"); scheme >= 0 {
		host = host[scheme+2:]
	}
	if i := strings.IndexAny(host, "/?#"); i >= 0 {
		host, page = host[:i], strings.Trim(host[i:], "/")
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	host, _, _ = strings.Cut(host, ":")
	host = strings.TrimSuffix(host, ".")
	if strings.Contains(host, "xn--") || strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		var err error
		if host, err = idna.Display.ToUnicode(host); err != nil {
			return "", ""
		}
	}
	for {
		first, rest, _ := strings.Cut(host, ".")
		if strings.TrimRight(first, "0123456789") != "www" || !strings.Contains(rest, ".") {
			break
		}
		host = rest
	}
	if !isHost(host) {
		return "", ""
	}
	return host, page
}

func isHost(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	if dot < 1 || host[0] == '.' || len(host) > 253 || strings.Contains(host, "..") {
		return false
	}
	odd := func(r rune) bool { return !wordRune(r) && r != '-' && r != '.' && r != '_' }
	topLevel := host[dot+1:]
	return len(topLevel) > 1 && !strings.ContainsFunc(topLevel, unicode.IsDigit) && !strings.ContainsFunc(host, odd)
}

// registered returns the domain that a host's owner registered: acme.co.uk for mail.acme.co.uk.
func registered(host string) string {
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// brand is the first label of the registered domain, which is the same in every country.
func brand(host string) string {
	label, _, _ := strings.Cut(registered(host), ".")
	return label
}

// sharedSite tells whether many organisations have pages on a host.
func sharedSite(host string) bool {
	switch host {
	case "sites.google.com", "docs.google.com", "drive.google.com", "maps.google.com", "plus.google.com", "play.google.com",
		"business.google.com", "apps.apple.com", "itunes.apple.com", "g.page", "goo.gl", "maps.app.goo.gl", "forms.gle",
		"x.com", "t.co", "t.me", "wa.me", "fb.com", "fb.me", "m.me", "vk.com", "youtu.be", "bit.ly", "lnkd.in", "tinyurl.com",
		"linktr.ee", "about.me", "angel.co", "medium.com", "substack.com", "notion.so", "threads.net", "bsky.app",
		"wordpress.com", "wix.com", "booking.com", "example.com", "none.com", "unknown.com":
		return true
	}
	switch brand(host) {
	case "facebook", "instagram", "linkedin", "twitter", "youtube", "tiktok", "pinterest", "reddit", "whatsapp", "weibo",
		"xing", "github", "gitlab", "crunchbase", "wellfound", "wikipedia", "yelp", "tripadvisor", "trustpilot", "yellowpages",
		"glassdoor", "indeed", "upwork", "fiverr", "behance", "dribbble", "vimeo", "calendly", "eventbrite", "meetup",
		"etsy", "ebay", "amazon", "airbnb", "producthunt":
		return true
	}
	return false
}

func freeMail(host string) bool {
	switch host {
	case "gmail.com", "googlemail.com", "outlook.com", "live.com", "msn.com", "icloud.com", "me.com", "mac.com", "aol.com",
		"ymail.com", "mail.com", "email.com", "proton.me", "protonmail.com", "pm.me", "fastmail.com", "hey.com", "tutanota.com",
		"zohomail.com", "web.de", "t-online.de", "freenet.de", "wanadoo.fr", "laposte.net", "libero.it", "virgilio.it", "mail.ru",
		"seznam.cz", "wp.pl", "qq.com", "163.com", "126.com", "sina.com", "hanmail.net", "rediffmail.com", "bol.com.br",
		"comcast.net", "att.net", "sbcglobal.net", "verizon.net", "btinternet.com", "bigpond.com":
		return true
	}
	switch label, _, _ := strings.Cut(host, "."); label {
	case "hotmail", "yahoo", "gmx", "yandex", "outlook", "live":
		return label == brand(host)
	}
	return false
}

// teamMailbox tells whether an address is of the kind that colleagues share.
func teamMailbox(address string) bool {
	switch local, _, _ := strings.Cut(address, "@"); local {
	case "info", "contact", "kontakt", "hello", "office", "mail", "post", "team", "admin", "sales", "support", "service", "help",
		"billing", "accounts", "orders", "enquiries", "inquiries", "reception", "marketing", "press", "hr", "noreply", "none":
		return true
	}
	return false
}

func cleanDomain(text string) (string, error) {
	if host, _ := Host(text); host == "" {
		return "", errors.New("is not a domain such as acme.com")
	}
	domain := Domain(text)
	if domain == "" {
		return "", errors.New("is on a host that many share; put it in website")
	}
	return domain, nil
}

// Email returns an address in lower case, or "" if text is none.
func Email(text string) string {
	address := strings.TrimPrefix(strings.ToLower(strings.Trim(text, " <>()\"'")), "mailto:")
	local, host, _ := strings.Cut(address, "@")
	if local == "" || len(address) > 254 || strings.ContainsAny(local, " \t\r\n/,;<>") || !isHost(host) {
		return ""
	}
	return address
}

func cleanEmail(text string) (string, error) {
	address := Email(text)
	if address == "" {
		return "", errors.New("is not an email address")
	}
	return address, nil
}

// Split returns the items of a list of domains, addresses or ids.
func Split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || r == '|' || unicode.IsSpace(r) })
}

// SameSite tells whether two URLs are under one registered domain.
func SameSite(a, b string) bool {
	hostA, _ := Host(a)
	hostB, _ := Host(b)
	return registered(hostA) == registered(hostB)
}

// SamePage tells whether two websites are one page, counting all the spellings of a site's front page as one.
func SamePage(a, b string) bool {
	hostA, _ := Host(a)
	hostB, _ := Host(b)
	return hostA == hostB && innerPage(a) == innerPage(b)
}
