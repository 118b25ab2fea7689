package record_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"errand/internal/records/record"
)

func TestDomain(t *testing.T) {
	for text, want := range map[string]string{
		"Acme.COM": "acme.com", " https://user:pw@WWW.acme.com:8443/a?b#c ": "acme.com", "www2.acme.co.uk.": "acme.co.uk",
		"//acme.com": "acme.com", "http//acme.com": "acme.com", "http://http://acme.com": "acme.com", "acme.com/a//b": "acme.com",
		"Ann <ann@acme.com>": "acme.com", "mailto:ann@acme.com": "acme.com", "www.com": "www.com",
		"xn--mnchen-3ya.de": "münchen.de", "MÜNCHEN.de": "münchen.de",
		"acme.github.io": "acme.github.io", "acme.wordpress.com": "acme.wordpress.com", "facebook.com": "facebook.com",
		"https://m.facebook.com/acme": "", "de.linkedin.com/company/acme": "", "yelp.co.uk/biz/acme": "", "sites.google.com/view/acme": "",
		"ann@gmail.com": "", "hotmail.fr": "", "yahoo.co.jp": "", "live.acme.com": "live.acme.com",
		"n/a": "", "N.A.": "", "none": "", "see notes.txt later": "", "192.168.0.1": "", "a..b.com": "", "": "",
	} {
		if got := record.Domain(text); got != want {
			t.Errorf("Domain(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestStatusOf(t *testing.T) {
	for stage, want := range map[string]string{
		"Closed Won": "won", "closedwon": "won", "Won 🎉": "won", "Gagné": "won", "Closed - Lost": "lost", "Not won": "lost", "Won't buy": "lost",
		"Negotiation": "open", "Wonderful demo": "open", "": "open", "Closed": "", "104593": "",
		"Almost won": "open", "Likely to be won": "open", "Not yet won": "open", "Not lost yet": "open", "No ganado": "lost", "Nicht gewonnen": "lost",
		"Won/Lost review": "", "Contract won": "won", "Lost - no budget": "lost",
	} {
		if got := record.StatusOf(stage); got != want {
			t.Errorf("StatusOf(%q) = %q, want %q", stage, got, want)
		}
	}
}

func TestDerivedFieldsFollowUntilSetOtherwise(t *testing.T) {
	for _, c := range []struct {
		object    *record.Object
		patches   []record.Values
		key, want string
	}{
		{record.Company, []record.Values{{"website": "a.test/x"}, {"website": "b.test"}}, "domain", "b.test"},
		{record.Company, []record.Values{{"website": "a.test", "domain": "own.test"}, {"website": "b.test"}}, "domain", "own.test"},
		{record.Company, []record.Values{{"website": "a.test"}, {"website": "facebook.com/a"}}, "domain", "a.test"},
		{record.Company, []record.Values{{"website": "a.test"}, {"domain": nil}, {"city": "Oslo"}}, "domain", ""},
		{record.Contact, []record.Values{{"first_name": "Ann", "last_name": "Lee"}, {"last_name": "Ek"}}, "name", "Ann Ek"},
		{record.Contact, []record.Values{{"name": "Dr Lee", "last_name": "Lee"}, {"last_name": "Ek"}}, "name", "Dr Lee"},
		{record.Contact, []record.Values{{"name": "a@b.test", "email": "a@b.test"}, {"first_name": "Ann"}}, "name", "Ann"},
		{record.Opportunity, []record.Values{{"stage": "Demo"}, {"stage": "Closed Won"}}, "status", "won"},
		{record.Opportunity, []record.Values{{"stage": "Demo", "status": "lost"}, {"amount": 5.0}}, "status", "lost"},
	} {
		var values record.Values
		for _, patch := range c.patches {
			values = c.object.Merge(values, patch)
		}
		if got := values.Text(c.key); got != c.want {
			t.Errorf("after %v the %s is %q, want %q", c.patches, c.key, got, c.want)
		}
	}
}

// checkText holds for any text. Cards rely on the first part: they store cleaned values, and clean them again when approved.
func checkText(t *testing.T, text string) {
	t.Helper()
	for _, o := range record.Objects {
		for _, f := range o.Fields {
			if once, err := f.Read(text); err == nil {
				if twice, err := f.Read(once); err != nil || twice != once {
					t.Fatalf("%s reads %q as %q, and that as %q (%v)", f.Name, text, once, twice, err)
				}
			}
		}
	}
	if domain := record.Domain(text); domain != record.Domain(domain) {
		t.Fatalf("the domain of %q is %q, whose domain is %q", text, domain, record.Domain(domain))
	}
	name := strings.Join(strings.Fields(text), " ")
	stored, reading := record.Company.Schema().SearchText(record.Values{record.Name: name}), record.Company.Readings(name)[0]
	for _, trigram := range reading.Trigrams() {
		if !strings.Contains(reading[0], trigram) || len(stored) > 2 && !strings.Contains(stored, reading[0]) {
			t.Fatalf("a company named %q is not found by that name", text)
		}
	}
}

func TestAnyText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	parts := strings.Split("www|.|.|com|acme|@|://|/|:|,| |é|xn--|ß|東|-|1|2026-03-04|T10:00|gmail|'|<|mailto:", "|")
	for range 3000 {
		var text strings.Builder
		for range r.IntN(8) {
			text.WriteString(parts[r.IntN(len(parts))])
		}
		checkText(t, text.String())
	}
}

func FuzzText(f *testing.F) {
	for _, text := range []string{"https://www.acme.com/a", "ann@acme.com, bo@acme.com", "2026-03-04 10:00:00", "東京 Müller"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkText(t, strings.ToValidUTF8(text, "")) })
}
