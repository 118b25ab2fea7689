package crawl

import "testing"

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
