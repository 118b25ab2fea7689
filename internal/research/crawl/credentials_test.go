package crawl

import (
	"cmp"
	"testing"
)

func TestACredentialGoesOnlyToItsOwnSite(t *testing.T) {
	var c Credentials
	text := c.TakeFromText("see (https://shop.example/a?q=mug&api_key=s3cret%2Bone), and other.example/?api_key=two&page_token=9.")
	if want := "see (https://shop.example/a?q=mug&api_key=**********), and other.example/?api_key=**********2&page_token=9."; text != want {
		t.Errorf("masked as %s", text)
	}
	for masked, want := range map[string]string{
		"https://www.shop.example/b?api_key=**********&page=2":          "https://www.shop.example/b?api_key=s3cret%2Bone&page=2",
		"https://shop.example/b?api_key=%2A%2A%2A%2A%2A%2A%2A%2A%2A%2A": "https://shop.example/b?api_key=s3cret%2Bone",
		"https://other.example/?api_key=**********2":                    "https://other.example/?api_key=two",
		"https://other.example/?api_key=**********":                     "https://other.example/?api_key=**********",
		"http://shop.example/?api_key=**********":                       "http://shop.example/?api_key=**********",
		"https://shop.example/?echo=**********":                         "https://shop.example/?echo=**********",
	} {
		if got := c.reveal(masked); got != want {
			t.Errorf("%s is sent as %s", masked, got)
		}
	}
}

func TestMaskingLeavesOrdinaryTextAlone(t *testing.T) {
	var c Credentials
	c.Take("https://shop.example/?key=headphones&token=ab")
	const page = `<a href="/?token=abc">Grab headphones</a>`
	if got := c.Hide(page); got != page {
		t.Errorf("the page became %s", got)
	}
}

func TestAKeyInAPathIsKnownByItsPlace(t *testing.T) {
	const key = "9f8e7d6c5b4a39281706f5e4"
	for address, want := range map[string]string{
		"https://api.example/v6/" + key + "/latest/USD":       "https://api.example/v6/**********/latest/USD",
		"https://api.example/list/api_key/" + key:             "https://api.example/list/api_key/**********",
		"https://api.example/apikey/" + key + "/all?token=ab": "https://api.example/apikey/**********/all?token=**********2",
		"https://api.example/?monkey=ab&key=ab":               "https://api.example/?monkey=ab&key=**********",
		"https://api.example/v2/products/" + key:              "",
		"https://api.example/v2/best-kettles-of-2026":         "",
		"https://api.example/v2/20260101120000000":            "",
		"https://coins.example/token/" + key:                  "",
	} {
		var c Credentials
		masked := c.TakeFromText(address)
		if masked != cmp.Or(want, address) || c.reveal(masked) != address {
			t.Errorf("%s is shown as %s and sent as %s", address, masked, c.reveal(masked))
		}
	}
}
