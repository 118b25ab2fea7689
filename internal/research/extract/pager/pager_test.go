package pager

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

const site = "https://shop.example.com"

func onShop(path string) *url.URL {
	u, _ := url.Parse(site + path)
	return u
}

func nextOf(path, body string) string {
	doc, _ := html.Parse(strings.NewReader(body))
	next, scripted := Find(doc, onShop(path), onShop(path))
	if scripted {
		return "by script"
	}
	return strings.TrimPrefix(next, site)
}

func TestNextInHTML(t *testing.T) {
	week := "<tr><td>1<td><a href=/d?day=2>2</a><td>3</tr>"
	for _, tc := range []struct{ name, path, body, want string }{
		{"rel", "/mugs", `<link rel="next" href="?cursor=abc">`, "/mugs?cursor=abc"},
		{"word", "/mugs", `<a href="/x9">Nächste Seite »</a>`, "/x9"},
		{"word in Japanese", "/mugs", `<a href="/mugs/b">次の20件</a>`, "/mugs/b"},
		{"older posts", "/page/2/", `<a href="/page/3/">← Older posts</a> <a href="/">Newer posts →</a>`, "/page/3/"},
		{"numbers", "/l-2.html", `<a href=l.html>1</a> | <b>2</b> | <a href=l-3.html>3</a> <a href=l-4.html>4</a>`, "/l-3.html"},
		{"numbers, all linked", "/l?start=20", `<a href=?start=0>1</a><a href=?start=20>2</a><a href=?start=40>3</a>`, "/l?start=40"},
		{"marked far up", "/l", `<li class=is-active><span><a href=?page=1&n=9>1</a></span><li><span><a href=?page=2&n=9>2</a></span>`, "/l?page=2&n=9"},
		{"show more", "/l", `<button data-page=2>Show more</button>`, "by script"},
		{"counted", "/l", `<a href=/x9>Volgende 25 vacatures</a>`, "/x9"},
		{"offset", "/l?start=20", `<a href=?start=0>More jobs</a> <a href=?start=40>More jobs</a>`, "/l?start=40"},
		{"period", "/l", `<a href=/week>Next 7 days</a>`, ""},
		{"ranges", "/l", `<b>1-20</b> <a href=?from=21>21-40</a>`, "/l?from=21"},
		{"arrow before the last", "/l", `<div class=pager><a href=?p=2>›</a><a href=?p=9>»</a></div>`, "/l?p=2"},
		{"icon", "/l", `<a href="/l/page/2"><i class="fa fa-chevron-right"></i></a>`, "/l/page/2"},
		{"load more", "/l", `<button data-url="/l?offset=24">Load more</button>`, "/l?offset=24"},
		{"onclick", "/l", `<input type=button value=Next onclick="location.href='/l?pg=2'">`, "/l?pg=2"},
		{"address alone", "/l?page=4", `<a href="?page=5"><img src=a.gif></a>`, "/l?page=5"},
		{"last page", "/l?page=2", `<ul class=pagination><li><a href=?page=1>1</a><li class=active><a href=?page=2>2</a><li class=disabled><a href=?page=3>Next</a></ul>`, ""},
		{"carousel", "/", `<div class=carousel><a class=next href=/offer>Next</a></div>`, ""},
		{"calendar", "/", "<table>" + strings.Repeat(week, 5) + "</table>", ""},
		{"teaser", "/", `<a href="/news">More »</a>`, ""},
		{"next article", "/how-we-make-our-mugs", `<link rel=next href="/why-glaze-cracks-in-winter">`, ""},
		{"another site", "/l", `<a rel=next href="https://example.org/l?page=2">Next</a>`, ""},
		{"itself", "/l?b=1&a=2", `<a href="/l?a=2&b=1#top">Next</a>`, ""},
		{"postback", "/l", `<b>1</b> <a href="javascript:__doPostBack('g','Page$2')">2</a>`, "by script"},
	} {
		if got := nextOf(tc.path, tc.body); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestNumberedPagersLeadOnByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		pattern := []string{"/l?page=%d", "/l/page/%d/", "/l-%d.html", "/l?q=a&n=%d", "/l/p%d"}[random.IntN(5)]
		current := []string{"<b>%[2]d</b>", "<a class=current href=%q>%d</a>", "<a href=%q>%d</a>", "[%[2]d]"}[random.IntN(4)]
		last := 2 + random.IntN(30)
		at := 1 + random.IntN(last)
		var body strings.Builder
		for n := max(at-3, 1); n <= min(at+3, last); n++ {
			entry := "<a href=%q>%d</a>"
			if n == at {
				entry = current
			}
			fmt.Fprintf(&body, entry+" ", fmt.Sprintf(pattern, n), n)
		}
		want := fmt.Sprintf(pattern, at+1)
		if at == last {
			want = ""
		}
		if got := nextOf(fmt.Sprintf(pattern, at), body.String()); got != want {
			t.Fatalf("page %d of %s: got %q, want %q", at, &body, got, want)
		}
	}
}

func TestNextInJSON(t *testing.T) {
	for _, tc := range []struct{ path, body, want string }{
		{"/a", `{"results":[1],"next":"/a?page=2"}`, "/a?page=2"},
		{"/a?page=2", `{"results":[1],"next":null}`, ""},
		{"/a", `{"_links":{"next":{"href":"/a?x=1"}}}`, "/a?x=1"},
		{"/a", `{"links":[{"rel":"next","href":"/a?x=1"}]}`, "/a?x=1"},
		{"/a", `{"@odata.nextLink":"https://example.org/a"}`, ""},
		{"/a?q=1", `{"nextPageToken":"t"}`, "/a?pageToken=t&q=1"},
		{"/a", `{"meta":{"next_cursor":"c"}}`, "/a?cursor=c"},
		{"/a", `{"pageInfo":{"endCursor":"c","hasNextPage":false}}`, ""},
		{"/a", `{"items":[1,2],"page":1,"total_pages":2}`, "/a?page=2"},
		{"/a?page=2", `{"items":[1,2],"page":2,"total_pages":2}`, ""},
		{"/a", `{"items":[1,2],"skip":0,"limit":2,"total":3}`, "/a?skip=2"},
		{"/a?skip=2", `{"items":[1],"skip":2,"limit":2,"total":3}`, ""},
		{"/a", `{"items":[1,2],"offset":0,"limit":5,"total":4}`, "/a?offset=2"},
		{"/a?offset=0", `{"items":[1,2],"next":2}`, "/a?offset=2"},
		{"/a?p=1", `{"items":[1,2],"next_page":2}`, "/a?p=2"},
		{"/a?page=1", `[1,2]`, "/a?page=2"},
		{"/a", `[1,2]`, ""},
	} {
		if got := strings.TrimPrefix(FromJSON([]byte(tc.body), onShop(tc.path)), site); got != tc.want {
			t.Errorf("%s %s: got %q, want %q", tc.path, tc.body, got, tc.want)
		}
	}
}

func TestNextAmongOtherClasses(t *testing.T) {
	if got := nextOf("/a", `<div class=pager><a class="px-3 next" href="/a?x=b"><i></i></a></div>`); got != "/a?x=b" {
		t.Errorf("got %q", got)
	}
}

func TestAHugeAddressIsReadInOnePass(t *testing.T) {
	for _, path := range []string{strings.Repeat("/p1", 300_000), "/" + strings.Repeat("a1", 300_000)} {
		if got := nextOf("/", `<a rel=next href="`+path+`">Next</a>`); got != path {
			t.Errorf("got %.40q", got)
		}
	}
}

func TestNextInHeader(t *testing.T) {
	header := http.Header{"Link": {`</a?ids=1,2>; rel="prev", </a?ids=5,6>; title="on"; rel="next last"`}}
	if got := FromHeader(header, onShop("/a")); got != site+"/a?ids=5,6" {
		t.Errorf("got %q", got)
	}
}

func FuzzNext(f *testing.F) {
	f.Add("/l/page/2?a=1", `<b>2</b><a class=next href="/l/page/3">3</a><button onclick="location='x'">›</button>`)
	f.Add("/a?page=1", `{"next_":"x","next":{"href":"/b"},"items":[1]}`)
	f.Fuzz(func(t *testing.T, path, body string) {
		page := onShop("/" + path)
		doc, err := html.Parse(strings.NewReader(body))
		if page == nil || err != nil {
			return
		}
		linked, _ := Find(doc, page, page)
		for _, next := range []string{linked, FromJSON([]byte(body), page), FromHeader(http.Header{"Link": {body}}, page)} {
			if u, err := url.Parse(next); next != "" && (err != nil || !SameSite(u, page)) {
				t.Fatalf("%q leaves the site", next)
			}
		}
	})
}
