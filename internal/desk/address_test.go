package desk

import "testing"

func TestOnlyAWholeAddressCountsAsGiven(t *testing.T) {
	var r run
	r.answer.Question = "Read https://acme.test/About/team?id=12, then [this](http://www.fern.test/a/) and Bloom.test."
	for address, want := range map[string]bool{
		"https://acme.test/About/team?id=12": true, "http://ACME.test/About/team?id=12": true, "https://acme.test/": true,
		"https://fern.test/a": true, "https://www.bloom.test": true,
		"https://acme.te": false, "https://me.test": false, "https://test": false, "https://acme.test/about/team?id=12": false,
		"https://acme.test/About/team?id=1": false, "https://acme.test/About": false, "https://acme.test@other.test": false,
	} {
		if got := r.wasGiven(address); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}
