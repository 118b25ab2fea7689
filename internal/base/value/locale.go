package value

import (
	"cmp"
	"strings"
)

// Locale returns the Convention of a language tag such as "de" or "en-GB". Site
// templates declare "en" and "en-US" all over the world, so those give no date
// order, and no language outweighs what a price's own currency suggests.
func Locale(tag string) Convention {
	tag = tag[:min(len(tag), 35)] // as long as RFC 5646 asks; it is read again for every price
	return Convention{Language: strings.ToLower(strings.ReplaceAll(strings.TrimSpace(tag), "_", "-"))}
}

// place splits "zh-hant-tw" into "zh" and "tw".
func (c Convention) place() (language, region string) {
	language, rest, _ := strings.Cut(c.Language, "-")
	return language, rest[strings.LastIndexByte(rest, '-')+1:]
}

// decimal is the stated mark, or else the language's.
func (c Convention) decimal() Mark {
	decimal, _ := c.customs()
	return cmp.Or(c.Decimal, decimal)
}

// order is the stated order, or else the language's.
func (c Convention) order() Order {
	_, order := c.customs()
	return cmp.Or(c.Order, order)
}

// customs returns what all who write the language agree on.
func (c Convention) customs() (Mark, Order) {
	switch language, region := c.place(); {
	case language == "":
	case language == "en" && listed("gb au nz ie in sg", region), listed("he hi ms th", language):
		return Point, DayFirst
	case language == "en", c.yearLeads():
		return Point, ""
	case language == "es" && region != "es", region == "ch":
		return "", DayFirst
	case listed("bg ca cs da de el es et fi fr hr id it lv nb nl no pl pt ro ru sk sl sr sv tr uk vi", language):
		return Comma, DayFirst
	}
	return "", ""
}

// yearLeads reports whether 24/03/05 is a day of 2024.
func (c Convention) yearLeads() bool {
	language, _ := c.place()
	return listed("ja ko zh", language)
}

// currencyOf returns what a sign means on the page, which is its usual currency
// unless the page is from another country that uses the sign.
func (c Convention) currencyOf(sign, usual string) string {
	language, region := c.place()
	var meanings string
	switch strings.TrimRight(trim(sign), ".") {
	case "$", "＄":
		meanings = "ca:CAD au:AUD nz:NZD sg:SGD hk:HKD tw:TWD mx:MXN ar:ARS cl:CLP co:COP uy:UYU"
	case "元":
		meanings = "tw:TWD hk:HKD"
	case "Rs":
		meanings = "pk:PKR lk:LKR np:NPR"
	case "kr", "Kr":
		meanings, region = "sv:SEK nb:NOK nn:NOK no:NOK da:DKK is:ISK", language
	case "¥", "￥":
		if language == "zh" && region != "tw" && region != "hk" {
			return "CNY"
		}
	}
	if _, rest, ok := strings.Cut(meanings, region+":"); ok && len(region) == 2 {
		return rest[:3]
	}
	return usual
}
