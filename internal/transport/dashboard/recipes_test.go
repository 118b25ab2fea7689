package dashboard

import (
	"net/url"
	"reflect"
	"testing"

	"errand/internal/research/extract"
)

func TestARecipeKeepsWhatItsFormCannotShow(t *testing.T) {
	got, err := editedRecipe(url.Values{
		"original": {`{"records":"dt","span":2,"unread":3}`}, "records": {"dl > dt"},
		"f_original": {`{"name":"text","selector":"p","part":2}`, `{"name":"price","selector":"del","part":1}`, `{"name":""}`},
		"f_name":     {"city", "price", "posted"}, "f_selector": {"p", "b", "time"}, "f_type": {"", "price", "date"},
	})
	want := extract.Recipe{Records: "dl > dt", Span: 2, Fields: []extract.Field{
		{Name: "city", Selector: "p", Part: 2}, {Name: "price", Selector: "b", Type: "price"}, {Name: "posted", Selector: "time", Type: "date"},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v)", got, err)
	}
}

func TestTypedAddress(t *testing.T) {
	for query, want := range map[string]string{
		"http://shop.example/a?b=c": "http://shop.example/a?b=c", "shop.example/mugs": "https://shop.example/mugs", "www.shop.example": "https://www.shop.example",
		"node.js": "", "hats/caps": "", "shop.example/mugs under $5": "", "ftp://shop.example/": "",
		"https://bank.example@other.example/": "", "https://shop.example/\u202egnp": "",
	} {
		if got := typedAddress(query); got != want {
			t.Errorf("%q gave %q, want %q", query, got, want)
		}
	}
}
