package pager

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// FromHeader returns the next page that a Link header names (RFC 8288), or "".
func FromHeader(header http.Header, page *url.URL) string {
	for _, line := range header.Values("Link") {
		for _, entry := range strings.Split(line, "<")[1:] {
			target, parameters, _ := strings.Cut(entry, ">")
			for parameter := range strings.SplitSeq(parameters, ";") {
				name, rel, _ := strings.Cut(parameter, "=")
				if strings.EqualFold(strings.TrimSpace(name), "rel") && hasToken(strings.Trim(rel, `"', `), "next") {
					return Follow(target, page)
				}
			}
		}
	}
	return ""
}

// Follow resolves an address that a page gives as its next, and returns "" if
// it leaves the site or leads back to the page.
func Follow(href string, page *url.URL) string {
	u := onSite(strings.TrimSpace(href), page, page)
	if u == nil || parseAddress(u).key == parseAddress(page).key {
		return ""
	}
	return u.String()
}

// envelope holds the values around an API's list, by their names in plain
// letters: "next_page_url" and "nextPageUrl" are both "nextpageurl".
type envelope map[string]member

type member struct {
	key string
	gjson.Result
}

func (e envelope) read(object gjson.Result, prefix string, depth int) {
	var nested []member
	object.ForEach(func(key, v gjson.Result) bool {
		name := prefix + string(letters(nil, key.Str))
		switch {
		case v.IsObject() && depth < 4:
			nested = append(nested, member{name, v})
		case v.IsArray():
			if name == "links" || name == "link" {
				e["nexthref"] = member{"", v.Get(`#(rel=="next").href`)}
				e["nexturl"] = member{"", v.Get(`#(relation=="next").url`)}
			}
		case !e[name].Exists():
			e[name] = member{key.Str, v}
		}
		return true
	})
	for _, m := range nested {
		if m.key == "next" {
			e.read(m.Result, "next", depth+1)
		} else {
			e.read(m.Result, "", depth+1)
		}
	}
}

// first returns the first of the named values that the reply has.
func (e envelope) first(names string) (member, bool) {
	for name := range strings.FieldsSeq(names) {
		if m := e[name]; m.Exists() {
			return m, true
		}
	}
	return member{}, false
}

// FromJSON returns the next page of a JSON API's reply, or "". It follows a
// link, else a cursor, else counts on by page or offset.
func FromJSON(body []byte, page *url.URL) string {
	root := gjson.ParseBytes(body)
	e := envelope{}
	if root.IsObject() {
		e.read(root, "", 0)
	}
	more, saysMore := e.first("hasmore hasnext hasnextpage morepages moreitemsincollection")
	if last, ok := e.first("islast islastpage last done"); saysMore && !more.Bool() || ok && last.Type == gjson.True {
		return ""
	}
	const links = "nextpageurl nexturl nextlink nexthref nextpagelink nextpageuri nexturi odatanextlink nextrecordsurl hydranext nextpage next"
	for name := range strings.FieldsSeq(links) {
		if href := e[name].Str; strings.HasPrefix(href, "http") || strings.IndexAny(href, "/?") == 0 || strings.Contains(href, "?") {
			return Follow(href, page)
		}
	}
	if m, ok := e.first("nextcursor nextpagetoken nexttoken nextafter endcursor continuationtoken nextoffset nextstart nextpage next after cursor"); ok {
		return followCursor(m, page)
	}
	if offset := e["offset"]; offset.Type == gjson.String && offset.Int() == 0 && len(offset.Str) > 1 {
		return withParameter(page, offset.key, offset.Str)
	}
	return e.countOn(page, saysMore, root)
}

func followCursor(m member, page *url.URL) string {
	if m.Type != gjson.String && m.Type != gjson.Number || m.String() == "" || m.String() == "0" {
		return ""
	}
	// The parameter is the value's name without "next": nextPageToken goes in pageToken.
	name := strings.TrimLeft(strings.TrimPrefix(m.key, "next"), "_-")
	switch plain := string(letters(nil, name)); {
	case plain == "endcursor":
		name = "after"
	case plain == "token":
		name = m.key
	case (plain == "" || plain == "page") && m.Type == gjson.Number:
		counts := func(used string) bool { return kindOf(used) == pageIndex || plain == "" && kindOf(used) == itemOffset }
		name = cmp.Or(parameterLike(page, counts), "page")
	case plain == "":
		name = "cursor"
	default:
		name = strings.ToLower(name[:1]) + name[1:]
	}
	if used := parameterLike(page, isCursorName); used != "" && !page.Query().Has(name) && m.Type == gjson.String {
		name = used
	}
	return withParameter(page, name, m.String())
}

// countOn advances a page number or an offset. Where the reply gives no total, it
// goes on only if the address already counts; the crawl stops at a page that adds nothing.
func (e envelope) countOn(page *url.URL, more bool, root gjson.Result) string {
	pageName := parameterLike(page, func(name string) bool { return kindOf(name) == pageIndex })
	offsetName := parameterLike(page, func(name string) bool { return kindOf(name) == itemOffset })
	size, _ := e.first("perpage pagesize limit hitsperpage itemsperpage maxresults size")
	total, hasTotal := e.first("total totalcount totalresults totalitems totalelements totalentries totalhits numfound nbhits")
	pages, hasPages := e.first("totalpages pagecount lastpage numpages nbpages pages")
	number, hasNumber := e.first("page currentpage pagenumber number")
	offset, hasOffset := e.first("offset skip start startat startindex")
	count := listLength(root, 0)
	step := size.Int()
	if step <= 0 {
		step = count
	}
	if count == 0 {
		return ""
	}
	if offsetName != "" || pageName == "" && hasOffset && (hasTotal || more) {
		at, err := strconv.ParseInt(page.Query().Get(offsetName), 10, 64)
		if err != nil {
			at, offsetName = offset.Int(), offset.key
		}
		at += min(step, count) // a server may give fewer than the limit that it echoes
		if hasTotal && at >= total.Int() || offsetName == "" {
			return ""
		}
		return withParameter(page, offsetName, strconv.FormatInt(at, 10))
	}
	at, err := strconv.ParseInt(page.Query().Get(pageName), 10, 64)
	if err != nil {
		if !more && (!hasNumber || !hasPages && !hasTotal) {
			return ""
		}
		at, pageName = 1, "page"
		if hasNumber {
			at = number.Int()
		}
	}
	// Pages may count from 0, so the one that equals the count of pages is the last, or empty.
	if !more && (hasPages && pages.Type == gjson.Number && max(at, 1) >= pages.Int() || hasTotal && max(at, 1)*step >= total.Int()) {
		return ""
	}
	return withParameter(page, pageName, strconv.FormatInt(at+1, 10))
}

// listLength returns the length of the longest list near the top of a reply.
func listLength(v gjson.Result, depth int) (n int64) {
	if v.IsArray() {
		return v.Get("#").Int()
	}
	if v.IsObject() && depth < 3 {
		v.ForEach(func(_, child gjson.Result) bool {
			n = max(n, listLength(child, depth+1))
			return true
		})
	}
	return n
}

func parameterLike(page *url.URL, test func(string) bool) string {
	for pair := range strings.SplitSeq(page.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		if name, err := url.QueryUnescape(name); err == nil && test(name) {
			return name
		}
	}
	return ""
}

func withParameter(page *url.URL, name, text string) string {
	next, query := *page, page.Query()
	query.Set(name, text)
	next.RawQuery = query.Encode()
	return Follow(next.String(), page)
}
