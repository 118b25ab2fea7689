package question

import (
	"strings"
	"sync"
)

// Fields that the code itself refers to.
const (
	titleField    = "title"
	priceField    = "price"
	salaryField   = "salary"
	ratingField   = "rating"
	dateField     = "date"
	yearField     = "year"
	locationField = "location"
	makerField    = "maker" // whoever a thing is by: its author, brand or company
	sizeField     = "size"
	reviewsField  = "reviews"
	discountField = "discount"
)

type fieldSort uint8

const (
	textual fieldSort = iota + 1
	monetary
	measured
	counted
	dated
)

// fieldTable lists what questions and pages call each field. The first name is the field's own.
var fieldTable = []meaning[fieldSort]{
	{"title|name|headline", textual},
	{"description|summary|abstract", textual},
	{"location|city|address|place|venue|town|locality|region|where", textual},
	{"country", textual},
	{"brand|manufacturer|make|vendor|maker", textual},
	{"author|writer|byline|artist|creator|director|poster|judge|justice|instructor|teacher|composer", textual},
	{"company|employer|organization|organisation|organizer|agency", textual},
	{"seller|shop|store", textual},
	{"publisher", textual},
	{"category|genre|subject|section|topic|department|type|kind|tag", textual},
	{"color|colour", textual},
	{"material", textual},
	{"language", textual},
	{"status|availability", textual},
	{"condition", textual},
	{"source|site|website", textual},

	{"price|priced|cost|costing|rent|fee|tuition|budget|price limit|spending limit|spend|afford|sale price|special price|final price|offer price|current price|asking price|price tag|price range|preis|prix|precio", monetary},
	{"salary|pay|paying|paid|wage|compensation|earning|earn|salary range|base salary", monetary},
	{"revenue|turnover", monetary},
	{"funding|raised", monetary},
	{"market cap|market capitalization|valuation", monetary},
	{"amount|value|worth|award|prize", monetary},
	{"shipping|delivery|postage|shipping cost", monetary},
	{"discount|off|discounted|saving", monetary},

	{"weight|weigh|weighing|mass", measured},
	{"length|long|distance|duration|runtime|lasting|last|run time|running time", measured},
	{"size|capacity|volume|hold|holding|area|floor area|square footage", measured},
	{"height|tall|high", measured},
	{"width|wide", measured},
	{"depth|deep", measured},
	{"screen|display|screen size", measured},
	{"ram|memory|vram|gddr5|gddr6|gddr6x|gddr7|ddr3|ddr4|ddr5|unified memory", measured},
	{"storage|ssd|hdd|disk|nvme|emmc", measured},
	{"battery|battery life", measured},
	{"power|wattage", measured},
	{"mileage|odometer", measured},
	{"elevation|ascent|climb|elevation gain", measured},
	{"range", measured},
	{"speed", measured},
	{"brightness", measured},
	{"experience", measured},
	{"warranty", measured},
	{"lot|lot size", measured},

	{"rating|rated|star|starred|score|scoring|scored|stargazer|star rating|average rating|avg rating|review score", counted},
	{"reviews|reviewed|review count|rating count|customer review", counted},
	{"bedrooms|bed|br|bd|bdrm", counted},
	{"bathrooms|bath|ba", counted},
	{"comments|commented|reply|answer|response", counted},
	{"votes|upvote|voted|point|upvoted", counted},
	{"views|viewed|read", counted},
	{"likes|liked", counted},
	{"downloads|downloaded|install", counted},
	{"forks|forked", counted},
	{"employees|staff|headcount", counted},
	{"population|inhabitant|resident", counted},
	{"pages", counted},
	{"rooms", counted},
	{"seats|seater", counted},
	{"doors", counted},
	{"cores", counted},
	{"rank|ranked|position", counted},

	{"date|dated|published|posted|released|release date|issued|filed|decided|held|happening|taking place|scheduled|starting|start|start date|" +
		"begin|beginning|added|listed|created|written|made|painted|announced|submitted|came out|come out|occurring|publication date", dated},
	{"deadline|due|closing|close|closing date|expiring|expire|expiry|ending|end|end date", dated},
	{"updated|modified|last updated", dated},
	{"founded|established|built|year built", dated},
	{"year|model year", dated},
}

type field struct {
	name string
	sort fieldSort
}

var fields = sync.OnceValue(func() map[string]field {
	all := map[string]field{}
	for _, m := range fieldTable {
		name, _, _ := strings.Cut(m.phrases, "|")
		for phrase := range strings.SplitSeq(m.phrases, "|") {
			all[key(phrase)] = field{name, m.is}
		}
	}
	return all
})

// fieldOf returns the field that some words name. An unknown one keeps its words, and has no sort.
func fieldOf(ts tokens) field {
	if f, ok := fields()[strings.Join(ts.stems(), " ")]; ok {
		return f
	}
	return field{name: strings.ToLower(ts.String())}
}

// fieldAt reads the longest known field name at i.
func (ts tokens) fieldAt(i int) (field, int) {
	for n := min(2, len(ts)-i); n > 0; n-- {
		if f := fieldOf(ts[i : i+n]); f.sort != 0 && ts[i].kind == word && ts[i+n-1].kind == word {
			return f, n
		}
	}
	return field{}, 0
}

// trailingField reads the longest known field name at the end.
func (ts tokens) trailingField() (field, int) {
	for n := min(2, len(ts)); n > 0; n-- {
		if f, length := ts.fieldAt(len(ts) - n); length == n {
			return f, n
		}
	}
	return field{}, 0
}
