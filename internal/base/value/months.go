package value

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// monthNames holds a language to a line, folded. Where an abbreviation fits two
// languages, the earlier one has it.
//
//nolint:misspell // Not English.
const monthNames = `january february march april may june july august september october november december
januar februar marz april mai juni juli august september oktober november dezember
janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
januari februari maart april mei juni juli augustus september oktober november december
januari februari marts april maj juni juli augusti september oktober november desember
januari februari maret april mei juni juli agustus september oktober november desember
gener febrer marc abril maig juny juliol agost setembre octubre novembre desembre
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
januar februar marcius aprilis majus junius julius augusztus szeptember oktober november december
styczen luty marzec kwiecien maj czerwiec lipiec sierpien wrzesien pazdziernik listopad grudzien
stycznia lutego marca kwietnia maja czerwca lipca sierpnia wrzesnia pazdziernika listopada grudnia
ledna unora brezna dubna kvetna cervna cervence srpna zari rijna listopadu prosince
ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesakuuta heinakuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta
январь февраль март апрель маи июнь июль август сентябрь октябрь ноябрь декабрь
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
януари февруари март април маи юни юли август септември октомври ноември декември
ιανουαριου φεβρουαριου μαρτιου απριλιου μαιου ιουνιου ιουλιου αυγουστου σεπτεμβριου οκτωβριου νοεμβριου δεκεμβριου
ינואר פברואר מרץ אפריל מאי יוני יולי אוגוסט ספטמבר אוקטובר נובמבר דצמבר
يناير فبراير مارس ابريل مايو يونيو يوليو اغسطس سبتمبر اكتوبر نوفمبر ديسمبر
जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर`

// oddMonthNames are spellings that are no prefix of a name above.
var oddMonthNames = [...]struct {
	name  string
	month time.Month
}{{"janner", 1}, {"feber", 2}, {"maerz", 3}, {"mrz", 3}, {"mrt", 3}, {"sept", 9}, {"setiembre", 9}}

type monthName struct {
	month time.Month
	// weak marks an abbreviation that is also a word ("4 out", "3 ago"), and so needs a year beside it.
	weak bool
}

var months = sync.OnceValue(func() map[string]monthName {
	table := map[string]monthName{}
	for _, odd := range oddMonthNames {
		table[odd.name] = monthName{month: odd.month}
	}
	for language, line := range strings.Split(monthNames, "\n") {
		names := strings.Fields(line)
		for i, name := range names {
			month, letters := time.Month(i+1), []rune(name)
			table[name] = monthName{month: month}
			for n := 3; n <= 5 && n < len(letters); n++ {
				if short := string(letters[:n]); table[short].month == 0 && !startsAnother(names, name, short) {
					table[short] = monthName{month, language > 0 || n > 3}
				}
			}
		}
	}
	return table
})

// startsAnother spots the "jui" of both juin and juillet.
func startsAnother(names []string, name, short string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return other != name && strings.HasPrefix(other, short) })
}

// monthOf returns the month that word names; it is 0 if there is none.
func monthOf(word string) monthName {
	var lower [12]byte
	switch {
	case len(word) < 3 || len(word) > 24:
		return monthName{}
	case len(word) > len(lower) || !isASCII(word):
		return months()[Fold(word)]
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	return months()[string(lower[:len(word)])]
}

const weekdayNames = `monday tuesday wednesday thursday friday saturday sunday
montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche
lunes martes miercoles jueves viernes sabado domingo lunedi martedi mercoledi giovedi venerdi sabato domenica
segunda-feira terca-feira quarta-feira quinta-feira sexta-feira maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
mandag tisdag tirsdag onsdag torsdag fredag lordag sondag poniedzialek wtorek sroda czwartek piatek sobota niedziela
понедельник вторник среда четверг пятница суббота воскресенье пн вт ср чт пт сб вс`

// isWeekday reports whether word is a weekday or the start of one.
func isWeekday(word string) bool {
	if len(word) < 2 || len(word) > 24 {
		return false
	}
	word = Fold(word)
	for name := range strings.FieldsSeq(weekdayNames) {
		if strings.HasPrefix(name, word) {
			return true
		}
	}
	return false
}

// IsCalendarWord reports whether word names a month or a weekday, in full or in short.
func IsCalendarWord(word string) bool {
	return monthOf(word).month != 0 || len(word) > 2 && isWeekday(word)
}
