package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/research/english"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/query"
)

var now = time.Date(2026, 3, 11, 15, 0, 0, 0, time.UTC)

func parse(t testing.TB, text string) query.Query {
	t.Helper()
	p, err := english.Parse(english.Question{Text: text, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	return p.Query
}

// rows makes rows of lines such as "Blue Mug | price=$12", typed as the extractor would type them.
func rows(lines ...string) []extract.Row {
	var out []extract.Row
	for i, line := range lines {
		parts := strings.Split(line, " | ")
		row := extract.Row{ID: fmt.Sprint("row_", i), Title: parts[0], Fields: map[string]any{}, Raw: map[string]string{}, Source: extract.Source{FetchedAt: now}}
		for _, part := range parts[1:] {
			name, text, _ := strings.Cut(part, "=")
			if price, _, m := value.FindPrice(text, value.Convention{}); m == value.Yes {
				row.Fields[name], row.Fields["currency"], row.Raw[name] = price.Amount, price.Currency, text
			} else if n, m := value.ParseNumber(text, value.Convention{}); m == value.Yes {
				row.Fields[name], row.Raw[name] = n, text
			} else {
				row.Fields[name] = text
			}
		}
		out = append(out, row)
	}
	return out
}

// In each case a row starts with its verdict: y, n or ?. A capital is one that the answer must say it presumed.
var judgements = []struct {
	question, heading string
	rows              []string
}{
	{"items under $30", "", []string{
		"y A | price=$29.99", "n A | price=$30", "? A | price=€10", "y A | price=¥0", "? A", "y A | price=Free", "? A | price=$20 - $40", "n A | price=From $35",
		"Y A | price=12", "Y A | price=$20 | currency=CAD",
		"? A | price=$20 | max_price=$40", "n A | price=$40 | price_2=$4", "y A | price=$25 | original_price=$40",
		"n A | price=$99 | price_text=$5 shipping", "? $20 off A | shipping=$5",
	}},
	{"jobs paying over $60k", "", []string{
		"y A | salary=$70k - $90k", "? A | salary=$50,000 - $70,000", "n A | salary=$40-55k", "? A | salary=$45/hour", "y A | salary=$100,000+",
	}},
	{"items under 30 USD", "", []string{"y A | price=$20", "? A | price=$20 | currency=CAD"}},
	{"tents for at least six people", "", []string{"y A Tent | capacity=6-person", "n A Tent | capacity=4-person"}},
	{"homes bigger than 3,000 square feet", "", []string{"? A | sq_ft=1964 | facts=10 acres", "y A | sq_ft=3100"}},
	{"items with parking", "", []string{"? A | text=Sadly it lacks parking", "? A | text=Zero parking"}},
	{"jobs paying at least $5,000 a month", "", []string{"y A | salary=$60,000 per year", "n A | salary=$59,000 a year", "? A | salary=$40 an hour"}},
	{"homes under £1,300 a month", "", []string{"n A | price=£400 pw", "y A | price=£210 p/w", "y A | price=£1,250 pcm", "y A | price=£12,000 p.a."}},
	{"items over £30 per kg", "", []string{"y A | price=£9.50 | unit_price=(£38.00 / kg)", "n A | price=£45 | unit_price=£15/kg", "? A | price=£22", "? A | price=£50"}},
	{"companies with over 100 employees", "", []string{"y A | staff=1200", "n A | headcount=82"}},
	{"flats that allow pets", "", []string{"? A flat | text=Sorry, pets are not allowed.", "? A flat | text=Pets aren't allowed", "y A flat | text=Pets are welcome"}},
	{"items lighter than 1 kg", "", []string{"y A | weight=2 lb", "n A | weight=1000 g", "y A, 500g", "y A | weight_kg=0.9", "? A | weight=900", "n A | weight=2 lb 4 oz", "n A | weight=2 lbs. 4 oz.", "? A 5G"}},
	{"items with at least 16GB RAM", "", []string{"y A 16GB RAM 512GB SSD", "n A 512GB SSD 8GB RAM", "? A 256GB", "? A | memory=32 GB", "y A | text=RAM: 16 GB"}},
	{"items longer than 2 hours", "", []string{"y A | duration=PT2H22M", "n A | runtime=1h 45min", "y A | text=121 min"}},
	{"items rated 4 stars or more", "", []string{"y A | rating=4", "y A | text=4.3 out of 5 stars", "? A"}},
	{"items with over 1,000 stars", "", []string{"y A | stars=12.5k", "n A | text=948 stars", "? A | text=948 stars today"}},
	{"homes with 3+ bedrooms", "", []string{"y A | beds=3", "? A | text=2 bd · 3 ba", "y 4 bedroom house", "? A | baths=3"}},
	{"events in May 2024", "", []string{
		"y A | date=2024-05-31T23:00:00", "n A | date=2024-06-01", "y Meeting of May 3, 2024", "? A | date=05/06/2024", "n A | date=01/02/2024", "? A | year=2024", "y A | date=2024 | date_2=2024-05-02",
		"? A | link=https://a.test/2024/05/03/a",
	}},
	{"events in March", "", []string{"y A | date=2019-03-02", "y A | date=Mar 14", "n A | date=April 2"}},
	{"events on weekends", "", []string{"y A | date=2026-03-14", "n A | date=2026-03-13"}},
	{"events after 6pm", "", []string{"y A | time=7:30 PM", "n A | date=2026-03-14T09:00:00", "y A | text=Fri 19:00", "? A | date=2026-03-14"}},
	{"items before 2000", "", []string{"y A (1994)", "n A | year=2000", "? Blade 1999 Runner", "? 1917", "? A | release_date_year=2003 | release_year=1999", "? A | text=1999"}},
	{"items due after 2026-03-01", "", []string{"y A | date=2026-01-01 | deadline=2026-04-01", "n A | date=2026-04-01 | closing_date=2026-02-01", "? A | date=2026-04-01"}},

	{"blue mugs", "Kitchen", []string{"y Blue Mug", "? Red Mug", "? Plain Mug", "? Blue Plate", "? Mugs, set of 2 | color=Navy", "? Blue Mug Holder"}},
	{"laptops", "Laptops", []string{"y Dell Laptop | price=$900", "? Laptop Sleeve | price=$20", "? Zen Charger | price=$20", "? Stand for any laptop | price=$900"}},
	{"bikes", "", []string{"y A Bike | price=$100", "y B Bike Silver | price=$100", "? Bike Racks | price=$100", "? Bike Bell | price=$5"}},
	{"kettles", "Kettles & Toasters", []string{"y Aro Kettle", "? Aro Toaster"}},
	{"teapots", "Kettles", []string{"? Aro Kettle", "? Aro Classic"}},
	{"guitars", "New", []string{"y Aro | text=Electric guitar", "? Bex Standard", "? Bex Ukulele"}},
	{"white items", "", []string{"y Shelf, white", "? Shelf, blue | text=Also in white"}},
	{"board meetings", "", []string{"y Board Meeting | text=Board of Parks", "? Fair | text=Board of Parks", "? B | text=Board of Parks", "? C | text=Board of Parks", "? D | text=Board of Parks"}},
	{"running shoes", "Running Shoes", []string{"y Peg running shoe", "? Zoom racing shoe"}},
	{"waterproof items", "", []string{"y Waterproof A", "? A GTX", "n A, not waterproof", "n A | waterproof=No", "y A | waterproof=yes", "y Water-proof A"}},
	{"items with gluten", "", []string{"n Gluten-free A", "y A with gluten"}},
	{"men's items", "", []string{"y A - Men's", "? A - Women's", "y Mens A"}},
	{"items in stock", "", []string{"y A | availability=In stock (3 available)", "? A | text=Sold out", "? A | text=Not available", "? A", "y A | stock=4", "n A | in_stock=false"}},
	{"items on sale", "", []string{"y A | price=$1 | original_price=$2", "? A | badge=Sale", "? A | price=$1"}},
	{"items without bluetooth", "", []string{"? A"}},
	{"items without bluetooth", "", []string{"? A", "n A Bluetooth"}},
	{"items that are not cancelled", "", []string{"? A"}},
	{"items that are not cancelled", "", []string{"Y A", "n A (Canceled)"}},
	{"items by Jane Austen", "", []string{"y Emma | author=Austen, Jane", "? Jane Austen: A Life | author=C. Tom"}},
	{"jobs in Berlin", "", []string{"y A | location=Berlin, DE", "? A | location=Munich | company=Berlin Ltd", "? A"}},
	{"jobs in Germany", "", []string{"y A | location=Jena, Deutschland", "n A | location=Linz, Austria", "? A | location=Munich", "? A | location=Jena", "? A | location=Berlin, DE", "? A | location=Jena, DE", "? A | country=DE", "? A | location=Europe"}},
	{"jobs in the US", "", []string{"y A | location=Plano, TX", "n A | location=Toronto, ON", "y A | location=Ohio", "? Join us | location=Remote"}},
	{"jobs in Python", "", []string{"? Developer | location=Berlin"}},
	{"jobs not in Texas", "", []string{"n A | location=Plano, TX", "y A | location=Salem, OR", "? A"}},
	{"C++ jobs", "", []string{"y C++ developer", "? C# developer", "? C developer"}},
	{`items with "blue mug" in the title`, "", []string{"y Big Blue Mugs", "n Mug, blue", "n A | text=blue mug"}},
	{"items about 台北", "", []string{"y 在台北市的活動", "? 在高雄的活動"}},
	{"companies with a phone number", "", []string{"y A | phone=+1 202 555 0100", "n A"}},
	{"items under $10 or rated over 4", "", []string{"y A | price=$5", "? A | price=$15", "n A | price=$15 | rating=3"}},
	{"items that my aunt would like, under $10", "", []string{"? A | price=$5", "n A | price=$15"}},
	{"the longest item", "", []string{"y A | km=12.4 | mi=7.7", "? A | text=2 km | text_2=300 m"}},
	{"the 5 cheapest items", "", []string{"y A | price=$5", "y A | price=$6", "? A | price=€1", "? A"}},
	{"the 5 lowest paying jobs", "", []string{"y A | salary=$50,000 a year", "y A | salary=$60,000", "? A | salary=$90 an hour"}},
	{"homes under $2,000", "", []string{"y A | price=$1,500/month", "? A | price=$600 per week", "? A | price=$300 per week", "n A | price=$2,500/month"}},
	{"jobs paying over $60k", "", []string{"? A | salary=$8,000 a month"}},
	{"events shorter than 1 hour", "", []string{"y A | text=45 minutes", "? A | text=5 minutes from the station"}},

	{"items with a pool", "", []string{
		"Y A | description=Rooftop pool and spa. No pets.", "? A | description=5 minutes from a public pool.", "? A | description=The pool is closed this year.",
		"n A | description=Pool: none", "n A | description=Pool not included", "? A | description=There is no gym, sauna or pool.", "? A | description=Pool on request",
	}},
	{"items with an outdoor pool", "", []string{"Y A | description=A heated outdoor pool.", "? A | description=Outdoor seats and an indoor pool."}},
	{"remote jobs", "", []string{"y A | location=Remote or hybrid", "? A | description=Hybrid, with remote Fridays.", "? A | description=You will lead a small and remote sales team."}},
	{"manual cars", "Cars", []string{"Y A | description=One owner. Manual, with a roof.", "? A | description=A rare manual car.", "? A | description=Owner's manual and keys.", "? A | description=Manual seats."}},
	{"2 person tents", "", []string{"y A 2-Person Tent", "n A 1 Person Tent, 2 doors"}},
	{"opinions with Aro in the case name", "", []string{"? Aro v. Bex"}},
	{"monitors", "", []string{"y A Monitor", "y B Monitor (Open Box)", "? C Monitor Black", "? Dual Monitor Arm"}},
	{"items with a pool", "", []string{"? A | location=Pool, Cornwall"}},
	{"kettles", "Kettles", []string{"y A Kettle | price=$9", "y B Kettle | price=$9", "? C Warmer | price=$9"}},
	{"items in stock", "", []string{"? A | availability=Back in stock soon"}},
	{"Sony lenses", "", []string{"y Sony 50mm Lens", "? Aro 50mm Lens for Sony E"}},
	{"lenses for Sony", "", []string{"y Aro 50mm Lens for Sony E"}},
	{"leather items", "", []string{"y Leather A", "? Faux Leather A", "? A, leather look"}},
	{"robot articles", "", []string{"? A | description=A new way to teach robots what they should not touch.", "y Robots learn"}},
	{"laptops", "", []string{"y Aro Laptop", "? Zen Air", "? Zen Charger", "? Zen Tote | description=It keeps a laptop dry on the wettest of days."}},
	{"items in the Algarve", "", []string{"? A | location=Faro"}},

	{"Aro kettles", "", []string{"y Aro Kettle", "y Aro Travel Kettle", "? Bex Kettle"}},
	{"DryTex boots", "", []string{"y Aro DryTex Boot", "? Bex DTX Boot"}},
	{"Aro items that my aunt would like", "", []string{"? Aro A", "? Bex B"}},
	{"stories about AI", "", []string{
		"y AI finds a drug", "? Machine learning finds a drug", "? A drug is found | author=Ai Lin", "Y A drug is found | description=It was found by AI.",
		"? A drug is found | description=" + strings.Repeat("It took years. ", 20) + "No AI was used.",
	}},
	{"items mentioning tea", "", []string{"n 茶"}},
	{"detached houses", "", []string{"y Detached House", "? Semi-Detached House"}},
	{"concerts", "Events", []string{"y Spring Concert", "? Book Fair"}},
	{"meetings", "", []string{"y Board Meeting", "? Office closed"}},
	{"dashcams", "", []string{"y Aro Dash Cam"}},
	{"sneakers", "", []string{"? Aro Speaker"}},
	{"treadmills", "", []string{
		"y A Treadmill | price=$500", "y B Treadmill | price=$700", "y C Treadmill | price=$600", "y D Treadmill Foldaway | price=$650", "? Treadmill Mat | price=$40",
	}},
	{"items outside California", "", []string{"y A | location=Troy, NY | badge=California love", "n B | location=Napa, CA"}},
	{"items under $30", "", []string{"? A | price=From $20", "y A | text=Free!"}},
	{"items on sale", "", []string{"? A | price=$2 | regular_price=$2"}},
	{"items at least 30% off", "", []string{"y A | price=$7 | original_price=$10", "n A | price=$8 | original_price=$10", "? A | price=$7"}},
	{"items rated over 4 with over 100 ratings", "", []string{"n A | ratings=500 | text=3.9 avg rating", "y A | ratings=500 | rating=4.2"}},
	{"threads with over 100 views", "", []string{"n A | replies_views=200 Replies | replies_views_2=90 Views"}},
	{"events on March 19, 2026", "", []string{"y A | date=March 17 - 20, 2026", "? A | date=March 2026"}},
	{"jobs in the US", "", []string{"? A | location=Berlin, DE", "? A | location=Toronto, CA", "y A | location=Paris, TX", "? A | location=Dublin, CA", "? A | location=Chicago"}},
	{"Series A companies", "", []string{"y A | stage=Series A", "? B | stage=Series C"}},
	{"laptops", "", []string{"y Aro Laptop", "? Bex X1, backlit keyboard"}},
	{"new laptops", "", []string{"? Laptop, never used"}},
	{"items by Aro", "", []string{"? A | seller=Bex"}},
	{"items under 2 kg", "", []string{"? A | description=Each of the little screws weighs about 5 g."}},
	{"items due after 2026-03-01", "", []string{"? A | text=2026-01-05"}},
	{"workshops or classes", "", []string{"y Clay Workshop", "? Gala"}},
	{"classes", "Events", []string{"? Gala"}},
	{"jobs except contract roles", "", []string{"n A | type=Contract", "? B | type=Permanent"}},
	{"furnished homes", "", []string{"? A | text=Unfurnished"}},
	{"threads with no comments", "", []string{"y A | text=No comments", "n A | comments=2"}},
	{"events after 11pm", "", []string{"? A | text=Open until 2 AM"}},
	{"jobs posted in the last 7 days", "", []string{
		"y A | text=Posted 2 days ago", "y A | date=3 hours ago", "y A | text=Yesterday", "n A | date=2 weeks ago", "? A | date=1 week ago", "n A | text=30+ days ago",
	}},
	{"jobs in Jena", "", []string{"y A | ort=Jena", "? B | ort=Erfurt | text=Glasswerk Jena GmbH"}},
	{"Aro guitars", "", []string{"y Aro Guitar", "? Bex Inspired by Aro Guitar"}},
	{"highest rated items", "", []string{"y A | text=4.3 avg rating | text_2=score: 52,000"}},
	{"opinions by Judge Aro", "", []string{"y A | authoring_judge=Aro, J", "n B | authoring_judge=Bex, J"}},

	// The page's title does not override the row.
	{"sailboats", "Sailboats for Sale", []string{"y A | note=Sailboat | price=$1", "y B | note=Sailboat | price=$1", "? C | note=Motor cruiser | price=$1"}},
	{"sneakers under $9", "Sneakers", []string{"Y Dasher | price=$1", "? Crew Sock | price=$1 | product_type=Socks"}},
	{"sailboats", "Sailboats", []string{"y A Sailboat | price=$1", "? B Cruiser | price=$1", "? C | price=$1"}},
	{"workshops", "Workshops in Leeds\nWhat is on", []string{"y Clay Workshop", "? Book Fair"}},
	{"workshops", "Leeds\nWorkshops", []string{"y Clay Workshop", "Y Glazing"}},
	{"items rated 4 stars or more", "", []string{"n A | rating=7.5", "y A | rating=8.5"}},
	{"saxophones", "", []string{"y Alto Saxophone | price=$200", "? Alto Saxophone Mouthpiece | price=$900", "? Flute | price=$100"}},
	{"condos under $9", "", []string{"? 1 A St, Reno | city=Reno | price=$1", "? 2 B St, Reno | city=Reno | price=$1", "? 3 C St, Reno | city=Reno | price=$1", "? 4 D St, Reno | city=Reno | price=$1"}},
	{"threads with no replies", "", []string{"y A | replies=0 Replies", "y A | text=0 replies", "n A | replies=2 Replies"}},
	{"conferences", "Tech conferences events", []string{"y HR Conference", "? Pitch Night", "? A", "? B", "? C", "? D"}},
	{"items about saws", "", []string{"y A | tag=Saws", "? B | lastsubject=Re: Table Saw Outfeed"}},
	{"dance items", "", []string{"? A | venue=The Dance Shack"}},
	{"items with no activity since 2024", "", []string{"? A | date=2022-11-30"}},
	{"jobs in York", "", []string{"y A | location=York, UK", "? A | location=New York", "? A | location=1 York Road, Leeds"}},
	{"chairs under $500", "Chairs", []string{"y Aro Mesh Chair | price=$300", "Y Bex Mesh Tasker | price=$250", "? Aro Desk | price=$300", "? Bex Mesh Cover | price=$20"}},
	{"items with under 20 replies", "", []string{"? A | most_recent_reply=1:40AM", "? A | last_reply=3 March 2026"}},
	{"events in 2017", "", []string{"y June 1, 2017", "n May 3, 2019", "? May 1", "y A | date=May 1 | year=2017"}},
	{"items rated over 8", "", []string{"n A | average_rating=7.5 | certificate_rating=PG-13"}},
	{"items with over 5 reviews", "", []string{"? A | ratings_summary_score=9.3"}},
	{"items under $60,000", "", []string{"y A | salary=$40,000 | max_salary=$50,000", "? A | salary=$40,000 | max_salary=$70,000"}},
	{"items over 1,500 sq ft", "", []string{"y A | sq_ft=1958"}},
	{"items longer than 1 hour", "", []string{"? 12 Years a Slave", "? A | date=3 days ago", "? A | text=Ships: 2 days", "? A"}},
	{"items from 2016", "", []string{"? A | availability=Sold out until 10/13/2016", "? B", "? C", "? D"}},
	{"items with under 2,000 replies", "", []string{"y A | replies=1039 | last_reply=2021-01-28", "n A | replies=2021"}},
	{"games", "Projects", []string{"Y A | description=A card game for four.", "? B | description=Our first album."}},
	{"comics", "Projects", []string{"? A | description=A graphic novel.", "? B | description=Our first album."}},
	// A list that the caller named is of the caller's noun, unless it is mixed.
	{"screens with a refresh rate of at least 240Hz", "", []string{"Y A Monitor 240Hz | price=$1", "n B Monitor 144Hz | price=$1", "Y C Monitor 360 Hz | price=$1", "? D Monitor | price=$1"}},
	{"speakers under $5", "", []string{"? Lautsprecher | price=$1", "? Batterien | price=$1", "? Kabel | price=$1", "? Tablet | price=$1"}},
	{"pieces from 2022", "", []string{"Y A | date=2022-01-01", "n B | date=2021-01-01"}},
	{"obituaries from 2022", "News", []string{"? A | date=2022-01-01"}},
	{"films from 2022", "Top movies", []string{"Y A | date=2022-01-01"}},
	{"houses under $9", "Homes for sale", []string{"? A | price=$1"}},
	{"teapots under $9", "", []string{"? A Kettle | price=$1", "? B Kettle | price=$1", "? C Kettle | price=$1", "? D Kettle | price=$1"}},
	{"containers under $9", "", []string{"Y A Pot | price=$1", "Y B Pot | price=$1", "Y C Pot | price=$1", "Y D Pot | price=$1", "? E Trowel | price=$1"}},
	{"flats under $9", "", []string{"Y Helle Wohnung | price=$1", "Y Neue Wohnung | price=$1", "Y Wohnung am Park | price=$1", "Y Alte Wohnung | price=$1", "Y Eine Wohnung | price=$1"}},
	{"woodwinds under $900", "Woodwinds", []string{"Y Flute | price=$500", "Y Oboe | price=$800", "? Reeds | price=$20"}},
	{"clarinets", "", []string{"y Bb Clarinet | price=$900", "? Bb Clarinet, 10 Reeds | price=$20"}},
	{"elections", "", []string{"? Fair | text=Board of Elections"}},
	{"concerts in 2022", "", []string{"? A | date=2022-01-01 | category=Music", "? B | date=2022-01-01 | category=Talk"}},
	{"concerts in 2022", "Upcoming events", []string{"? A | date=2022-01-01"}},
	{"books under $5", "", []string{"Y A | price=$1 | author=E", "Y B | price=$1 | author=F", "Y C | price=$1 | author=G", "Y D | price=$1 | author=H"}},
	{"cases", "", []string{"Y A v. B | type=Civil", "Y C v. D | type=Civil", "Y State v. E | type=Criminal", "Y State v. F | type=Criminal"}},
	{"episodes", "", []string{"Y A | episode_number=1", "Y B | episode_number=2", "Y C | episode_number=3", "Y D | episode_number=4"}},
	{"criminal cases", "", []string{"Y A | text=Criminal", "? B | text=Civil"}},
	{"tracks under $9", "", []string{"Y A | price=$1 | description=See all the loops that exist for this track"}},
	{"rides under 2 km", "Trails", []string{"Y A | km=1.1"}},
	{"items not written in Go", "", []string{"n A | programming_language=Go", "Y B | programming_language=Rust"}},
	{"events on March 15", "", []string{"y A | text=3/15", "n B | text=3/16", "? C | text=3/4"}},
	{"threads started before 2010", "", []string{"y A | date=2009-04-29 | date_2=2013-10-25"}},
	// A word counts only in its own sense and place.
	{"Go jobs", "", []string{"y Go Developer", "y Developer | tag=go", "? Go-to-Market Lead", "? Go To Market Lead", "? Driver | text=Ready to go"}},
	{"full-time jobs", "", []string{"y A | job_type=Full-time", "? B, full-time | job_type=Freelance"}},
	{"cases against Aro Ltd", "", []string{"Y Bex v. Aro Ltd", "? Aro Ltd v. Bex"}},
	{"rechargeable items", "", []string{"y A | rechargeability=Rechargeable", "n A | rechargeability=Non-rechargeable"}},
	{"sofas", "", []string{`y Aro 53"W Sofa`, "? Ottoman w/ Sofa"}},
	{"featured items", "", []string{"? A | featured=Press Release"}},
	{"jobs in Texas", "", []string{"? A | location=TX, NY, OH"}},
	// A figure or a date counts only if it is the one that was asked for.
	{"items under $30", "", []string{"y A | price=$5", "n B | price=$50", "? C | original_price=$40"}},
	{"items that were originally over $100", "", []string{"y A | price=$80 | original_price=$120", "? B | price=$80"}},
	{"homes over 1 acre", "", []string{"? A | sq_ft=1958", "? B | sq_ft=2400"}},
	{"items wider than 30 inches", "", []string{"? Shelf, 70 inch", "y Shelf | width=40 in"}},
	{"homes built after 2000", "", []string{"? A | date=2024-01-02", "y B | year_built=2010"}},
	{"threads started in 2015", "", []string{"? A | last_post=2015-01-02", "y B | date=2015-01-02"}},
	{"threads from 2018", "", []string{"? A | started=June 2018 | last_reply=2021-01-02"}},
	{"events ending after 5pm", "", []string{"? A | time=3:00 PM"}},
	{"the 2 largest items", "", []string{"? A | size=XL", "? B | size=S"}},
	{"items under $40", "", []string{"? A | price=$49.99 | price_2=$39.99", "y A | price=$29.99 | price_2=$23.99"}},
	{"free items", "", []string{"? A | price=Free To Play", "n A | price=$5"}},
	{"items with a starting price above $2,000", "", []string{"y A | price=$2889+", "n A | price=From $599", "n A | price=$1,500 - $2,500"}},
	{"items longer than 1 hour", "", []string{"y A | text=1h 6m - Nov 24, 2025", "n A | text=46m - Dec 15, 2025", "? A | text=250m"}},
	{"items wider than 30 inches", "", []string{"y Shelf, 40 inch wide"}},
	{"the most viewed thread", "", []string{"y A | views=5,623 views | views_2=5.6K"}},
	{"jobs posted in the last 7 days", "", []string{"y A | date=3d", "n A | date=18d"}},
	{"events on a Thursday", "", []string{"y A | date=Thursday, May 1", "n A | date=Wed, May 1", "? A | date=March 12", "? Monday, March 7, 2013"}},
	{"events this week", "", []string{"y A | date=Thursday, March 12", "? A | date=Saturday, March 12"}},
	// A run of dates has all its days.
	{"events on June 15, 2026", "", []string{
		"y A | date=Jan 10 – Sep 20, 2026", "y A | date=2026-01-10 | end_date=2026-09-20", "? A | date=2026-01-10 | date_2=2026-09-20", "n A | date=June 16-19", "y A | date=14-16 June 2026",
	}},
	{"events ending before July 2026", "", []string{"n A | date=Jan 10 – Sep 20, 2026", "y A | date=2026-01-10 | end_date=2026-06-20"}},
	{"events after March 15", "", []string{"y A | date=2018-11-01", "n A | date=2018-01-20"}},
	{"events from November to February", "", []string{"y A | date=2018-01-20", "y A | date=2018-12-01", "n A | date=2018-03-01"}},
	// A figure in running text is a guess.
	{"companies with more than 100 employees", "", []string{
		"? A | description=A subsidiary of Globex, which has 40,000 employees.", "? A | description=Serves firms with 500 employees.", "y A | description=Employees: 250", "n A | text=40 employees",
	}},
	{"items with over 1,000 stars", "", []string{"y A | stargazers=6,223 | text=399 stars today"}},
	{"items with shipping under $5", "", []string{"? A | price=$4", "n A | price=$4 | shipping=$6"}},
	// A bound, a placeholder or a field of another noun is not the value.
	{"companies with over 100 employees", "", []string{"? A | employees=<500", "? A | employees=>50", "y A | employees=> 200", "? A | employees=50 or more", "n A | employees=< 50"}},
	{"items under $100", "", []string{"? A | price=Under $500", "? A | price=Over $90", "y A | price=Hardcover $20"}},
	{"items under $100", "", []string{"Y A | price_usd=20"}},
	{"items weighing under 2 kg", "", []string{"? A | weight_capacity=100 kg", "y A | weight_value=1 kg", "y A | weight_with_lid=1 kg"}},
	{"items rated over 4 with over 9 reviews", "", []string{"? A | rating_count=25 | reviews=25", "? A | rating=5 | review_score=4.5", "y A | rating=5 | review_count=25"}},
	{"companies with a phone number", "", []string{"? A | phone=N/A"}},
	{"items with parking", "", []string{
		"y A | parking=Garage", "? A | parking=-", "? A | parking=Unavailable", "? A | text=Parking unavailable", "? A | description=Doesn't have parking.", "? A | description=Parking: N/A",
	}},
	{"items with sugar", "", []string{"? Sugar free A", "? A | text=Free of sugar", "? A with no added sugar"}},
	{"items by Ann Lee", "", []string{"y A | author=Ann Lee", "? B | author=A. Lee", "n C | author=Bo Li"}},
	{"jobs in Italy", "", []string{"? A | location=Milano, MI", "n A | location=Troy, Michigan"}},
	{"items mentioning 15", "", []string{"? Kettle 1.5 L", "y Pack of 15"}},
	// A date may be one of several, or another than the one that was asked for.
	{"events on March 20, 2026", "", []string{
		"? A | date=Until April 1, 2026", "? A | date=From March 1, 2026", "? A | date=March 13, 2026 and March 20, 2026", "? A | date=March 13 & 20, 2026", "n A | date=March 13, 2026 - 25 seats left",
	}},
	{"jobs posted in March 2026", "", []string{"? A | deadline=2026-04-01", "? A | expires=2026-04-01", "? A | start_date=2026-06-01"}},
	{"events between 10pm and 2am", "", []string{"y A | time=11:00 PM", "y A | time=1:00 AM", "n A | time=9:00 PM"}},
	{"events not from November to February", "", []string{"? A | date=2026-12-01"}},
	{"events not on Saturdays", "", []string{"n A | date=March 13 - 15, 2026", "y A | date=March 11 - 13, 2026"}},
	{"events after Friday", "", []string{"? A | date=2026-03-15"}},
	// Words of another language reject nothing.
	{"kuchař v Olomouci", "", []string{"? Kuchař | location=Olomouc", "? Účetní | company=Nemocnice v Opavě"}},
	{"Wohnung unter 900 €", "", []string{"? Wohnung | price=€800"}},
	{"jobs in Mexico", "", []string{"y A | location=Puebla, México", "n A | location=Taos, New Mexico", "n A | location=Lima, Peru"}},
}

// mark is a verdict in one character.
func mark(v judge.Verdict) string {
	m := map[filter.Truth]string{filter.Yes: "y", filter.No: "n", filter.Unknown: "?"}[v.Truth]
	if v.Doubt() != "" {
		return strings.ToUpper(m)
	}
	return m
}

func TestJudge(t *testing.T) {
	for _, tc := range judgements {
		var lines []string
		for _, line := range tc.rows {
			lines = append(lines, line[2:])
		}
		for i, v := range judge.New(parse(t, tc.question), now).List(judge.Source{Heading: tc.heading, Named: true}).Judge(rows(lines...)) {
			if mark(v) != tc.rows[i][:1] {
				t.Errorf("%q on %q: got %s", tc.question, tc.rows[i], mark(v))
			}
			if slices.ContainsFunc(v.Checks, func(c judge.Check) bool { return c.Evidence == "" }) {
				t.Errorf("%q on %q: no evidence in %+v", tc.question, tc.rows[i], v)
			}
		}
	}
}
