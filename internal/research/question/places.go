package question

import (
	"slices"
	"strings"
	"sync"

	"errand/internal/base/filter"
)

// A region is a place that contains others. A row in Lyon does not say
// "France", so its silence proves nothing; a row that says "Spain" does.
type region struct {
	names  []string // as keys
	code   string   // counts only in capitals: "OR", "IN"
	within *region
}

// Each line is a parent, then its parts. Capitals are a code, and "~" marks what its people are called.
const regionTable = `
:europe=~european|asia=~asian|africa=~african|north america|south america=latin america|oceania
europe:united kingdom=uk=britain=great britain=GB=~british|ireland=IE=~irish|germany=deutschland=DE=~german|austria=osterreich=AT=~austrian|switzerland=schweiz=suisse=CH=~swiss|france=FR=~french|spain=espana=ES=~spanish|portugal=PT=~portuguese|italy=italia=IT=~italian|netherlands=nederland=holland=NL=~dutch|belgium=belgie=belgique=BE=~belgian|luxembourg=LU
europe:denmark=danmark=DK=~danish|sweden=sverige=SE=~swedish|norway=norge=NO=~norwegian|finland=suomi=FI=~finnish|iceland|poland=polska=PL=~polish|czechia=czech republic=CZ=~czech|slovakia=SK|hungary=HU|romania=RO|bulgaria=BG|greece=GR=~greek|croatia=HR|slovenia|serbia=RS|montenegro=ME|estonia=EE|latvia=LV|lithuania=LT|ukraine=UA
united kingdom:england|scotland|wales
asia:china=CN=~chinese|japan=JP=~japanese|south korea=korea=KR=~korean|taiwan=TW|hong kong=HK|singapore=SG|india=IN=~indian|pakistan=PK|indonesia=ID|malaysia=MY|thailand=TH|vietnam=VN|philippines=PH|israel=IL=~israeli|united arab emirates=uae=AE|saudi arabia
africa:south africa=ZA|nigeria=NG|kenya=KE|egypt=EG|morocco=MA|ghana=GH
north america:united states=usa=US=~american|canada=CA=~canadian|mexico=MX=~mexican
south america:brazil=brasil=BR=~brazilian|argentina=AR|chile=CL|colombia=CO|peru=PE|uruguay=UY
oceania:australia=AU=~australian|new zealand=NZ
canada:ontario=ON|quebec=QC|british columbia=BC|alberta=AB|manitoba=MB|nova scotia=NS|saskatchewan=SK
united states:alabama=AL|alaska=AK|arizona=AZ|arkansas=AR|california=CA|colorado=CO|connecticut=CT|delaware=DE|district of columbia=DC|florida=FL|georgia=GA|hawaii=HI|idaho=ID|illinois=IL|indiana=IN|iowa=IA|kansas=KS|kentucky=KY|louisiana=LA|maine=ME|maryland=MD|massachusetts=MA|michigan=MI|minnesota=MN
united states:mississippi=MS|missouri=MO|montana=MT|nebraska=NE|nevada=NV|new hampshire=NH|new jersey=NJ|new mexico=NM|new york=nyc=NY|north carolina=NC|north dakota=ND|ohio=OH|oklahoma=OK|oregon=OR|pennsylvania=PA|rhode island=RI|south carolina=SC|south dakota=SD|tennessee=TN|texas=TX|utah=UT|vermont=VT|virginia=VA|washington=WA|west virginia=WV|wisconsin=WI|wyoming=WY`

// cityTable says where the best-known city of each name is. A row that names nothing wider is presumed to mean that one.
const cityTable = `england:london,manchester,leeds,bristol,liverpool|scotland:edinburgh,glasgow|ireland:dublin,cork|` +
	`germany:berlin,hamburg,munich,munchen,cologne,koln,frankfurt,stuttgart,dusseldorf,leipzig|austria:vienna,wien,graz|switzerland:zurich,geneva,basel,bern|` +
	`france:paris,lyon,marseille,toulouse|spain:madrid,barcelona,seville|portugal:lisbon,lisboa,porto|italy:rome,roma,milan,milano,turin|` +
	`netherlands:amsterdam,rotterdam,utrecht|belgium:brussels,antwerp|denmark:copenhagen|sweden:stockholm,gothenburg|norway:oslo|finland:helsinki|` +
	`poland:warsaw,warszawa,krakow|czechia:prague,praha,brno|hungary:budapest|romania:bucharest|estonia:tallinn|ukraine:kyiv|` +
	`china:beijing,shanghai,shenzhen|japan:tokyo,osaka,kyoto|korea:seoul|taiwan:taipei|india:bangalore,bengaluru,mumbai,delhi,hyderabad,pune,chennai|` +
	`indonesia:jakarta|thailand:bangkok|israel:tel aviv|uae:dubai|south africa:cape town,johannesburg|kenya:nairobi|egypt:cairo|morocco:casablanca|` +
	`brazil:sao paulo,rio de janeiro|argentina:buenos aires|colombia:bogota|australia:sydney,melbourne,brisbane|new zealand:auckland|` +
	`ontario:toronto,ottawa|quebec:montreal|british columbia:vancouver|alberta:calgary|` +
	`california:san francisco,los angeles,san diego,sacramento,oakland,palo alto,mountain view|texas:austin,dallas,houston,san antonio|` +
	`illinois:chicago|massachusetts:boston|washington:seattle|colorado:denver|florida:miami,orlando|georgia:atlanta|pennsylvania:philadelphia,pittsburgh|` +
	`new york:brooklyn|michigan:detroit|nevada:las vegas|tennessee:nashville|minnesota:minneapolis`

type atlas struct {
	named, peoples, cities map[string]*region
	codes                  map[string][]*region // "CA" is two places, the state last
}

var world = sync.OnceValue(func() atlas {
	a := atlas{map[string]*region{}, map[string]*region{}, map[string]*region{}, map[string][]*region{}}
	for line := range strings.Lines(regionTable[1:]) {
		parent, parts, _ := strings.Cut(strings.TrimSpace(line), ":")
		for part := range strings.SplitSeq(parts, "|") {
			r := &region{within: a.named[key(parent)]}
			for name := range strings.SplitSeq(part, "=") {
				switch {
				case name[0] == '~':
					a.peoples[name[1:]] = r
				case strings.ToUpper(name) == name:
					r.code, a.codes[name] = name, append(a.codes[name], r)
				default:
					r.names, a.named[key(name)] = append(r.names, key(name)), r
				}
			}
		}
	}
	for line := range strings.SplitSeq(cityTable, "|") {
		parent, cities, _ := strings.Cut(line, ":")
		for city := range strings.SplitSeq(cities, ",") {
			a.cities[key(city)] = a.named[key(parent)]
		}
	}
	return a
})

// regionOf returns the region that a question's words name. Of codes it knows the US and its neighbours' parts: "IT" and "HR" are jobs.
func regionOf(words string) *region {
	if found := world().codes[strings.ReplaceAll(words, ".", "")]; len(found) > 0 && words != "LA" { // more often the city
		if r := found[len(found)-1]; world().named["north america"].contains(r) {
			return r
		}
	}
	return world().named[key(words)]
}

func (r *region) contains(other *region) bool {
	for ; other != nil; other = other.within {
		if other == r {
			return true
		}
	}
	return false
}

// A whereabouts is a region that a row names. One that is likely has another possible reading, or none that errand knows.
type whereabouts struct {
	*region
	likely bool
	or     *region
}

// whereabouts reads the regions that a fact names. A code counts after a comma or alone.
func (f *fact) whereabouts() (found []whereabouts) {
	ts := f.tokens()
	var city *region
	for i := 0; i < len(ts); i++ {
		if coded := world().codes[strings.ReplaceAll(ts[i].raw, ".", "")]; len(coded) > 0 && (ts.at(i-1).text == "," || len(ts) == 1 || ts[i].text == "us") {
			country, state := coded[0], coded[len(coded)-1]
			switch {
			case f.field.name == "country" || country.contains(city):
				found = append(found, whereabouts{region: country})
			case country == state || state.contains(city) || len(ts.at(i+1).text) == len("94110"):
				found = append(found, whereabouts{region: state})
			default: // a Canadian address names its province, so "Napa, CA" is no guess
				found = append(found, whereabouts{state, country.code != "CA", country})
			}
			continue
		}
		for n := min(3, len(ts)-i); n > 0 && ts[i].kind == word; n-- {
			if slices.ContainsFunc(ts[i:i+n], func(t token) bool { return t.kind != word }) {
				continue
			}
			name := strings.Join(ts[i:i+n].stems(), " ")
			if r := world().named[name]; r != nil {
				found, i = append(found, whereabouts{region: r}), i+n-1
				break
			}
			if r := world().cities[name]; r != nil && f.name != titleField {
				city = r
			}
		}
	}
	if len(found) == 0 && city != nil {
		return []whereabouts{{region: city, likely: true}}
	}
	return found
}

// placed judges a region by the row's own place, which outranks any other mention. Its truth is empty if that does not decide.
func (t *test) placed(s *sheet) outcome {
	if t.wanted.region == nil || t.Field != locationField {
		return outcome{}
	}
	return t.wanted.region.holds(s.where(func(f *fact) bool { return f.is(placeFields) }))
}

// elsewhere judges "in Germany" for a row that does not say so.
func (t *test) elsewhere(s *sheet, scope []*fact) outcome {
	if o := t.wanted.region.holds(scope); o.truth != "" {
		return o
	}
	if heading := t.heading(s); heading != "" {
		return yes(heading).on(byHeading)
	}
	return unknown(t.wanted.absent)
}

// holds says whether the places that some facts name are in the region.
func (r *region) holds(facts []*fact) (o outcome) {
	for _, f := range facts {
		if len(f.text) > evidenceLength || f.prose() {
			continue
		}
		for _, at := range f.whereabouts() {
			switch {
			case r.contains(at.region) && at.likely && !r.contains(at.or):
				return yes(f.quote()).on(byPlace)
			case r.contains(at.region):
				return yes(f.quote())
			case r.contains(at.or):
				return unknowable("the code may stand for either of two places: " + f.quote())
			case at.contains(r):
			case at.likely && at.or == nil, !f.is(placeFields): // "Boston Scientific" is anywhere
				o = no(f.quote()).on(byPlace)
			default:
				o = no(f.quote())
			}
		}
	}
	return o
}

// locatedBy reports whether a fact gives the wanted place as a place: in a field for one, or as all that it says before a comma.
func (t *test) locatedBy(f *fact) bool {
	first, _, _ := strings.Cut(f.text, ",")
	return f.is(placeFields) && t.wanted.in(f) || slices.Contains(t.wanted.spellings, key(first)) || t.wanted.region != nil && t.wanted.region.holds([]*fact{f}).truth == filter.Yes
}
