package extract

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// resolvePrice sees to it that "price" is the one to pay. On a record that is on
// sale, a template often puts the former price where the only price stands on the rest.
func (d *document) resolvePrice(row *Row, f Field, found reading, rivalled bool, root *html.Node) {
	misplaced := found.el != nil && (found.hidden || struck(found.el) || isUnitPrice(found))
	if found.el != nil && !misplaced && !rivalled {
		return
	}
	now, was, sale := shownPrices(root, found.el)
	switch {
	case found.el == nil && now.el == nil && was.el != nil && !crossedOut(was.el):
		d.set(row, f, was) // alone, a "regular" price is simply the price
		return
	case now.el == nil:
		return
	case now.el == found.el:
	case isRangeTop(found.text):
		now.text += " " + found.text // a range's price is its bottom
	case found.el != nil && found.el != was.el && !misplaced:
		// Only style tells the two apart, so go by the word "sale" and the amounts.
		if low, high := d.amount(f, now), d.amount(f, found); !sale || low >= high || 5*low < high {
			return
		}
		was = found
	}
	delete(row.Raw, f.Name)
	d.set(row, f, now)
	if _, ok := row.Fields[formerField]; !ok && d.amount(f, was) > d.amount(f, now) {
		f.Name = formerField
		d.set(row, f, was)
	}
}

// resolveOtherAmounts goes over a row's amounts besides its price. One that the saving or the discount
// leads back to is the former price, and one that only says the price or the former price again is dropped.
func (row *Row) resolveOtherAmounts(fields []Field) {
	price, _ := row.Fields[priceField].(float64)
	saving, _ := row.Fields[savingField].(float64)
	discount, _ := row.Fields[discountField].(float64)
	for _, f := range fields {
		if f.Type != typePrice || f.Name == priceField || f.Header != "" || otherAmount(f.Name) != "" {
			continue
		}
		amount, ok := row.Fields[f.Name].(float64)
		if _, foreign := row.Fields[f.Name+"_"+currencyField]; !ok || foreign {
			continue
		}
		if row.Fields[formerField] == nil && amount > price && (math.Abs(amount-price-saving) < 0.011 || discount > 0 && math.Abs(100*(1-price/amount)-discount) < 1) {
			row.Fields[formerField] = amount
			row.keepRaw(formerField, cmp.Or(row.Raw[f.Name], fmt.Sprint(amount)))
		}
		if amount == price || f.Name != formerField && row.Fields[formerField] == amount {
			delete(row.Fields, f.Name)
			delete(row.Raw, f.Name)
		}
	}
}

func isRangeTop(text string) bool {
	return strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "– ")
}

func (d *document) amount(f Field, r reading) float64 {
	typed, _ := f.parse(r, f.Or(d.convention))
	amount, _ := typed.(float64)
	return amount
}

// shownPrices finds a record's first current price and first former one, and whether it speaks of a reduction.
// A current price beside usual, where the list has its prices, goes before one elsewhere, which may be that of a gift or an accessory.
func shownPrices(root, usual *html.Node) (now, was reading, sale bool) {
	cells := slices.DeleteFunc(appendCells(nil, cell{el: root}), func(c cell) bool { return c.attr != "" || c.hidden })
	from, to := cellsBeside(cells, usual)
	var near reading
	for i, c := range cells {
		sale = sale || len(c.text) <= maxAround && (otherAmount(c.text) == savingField || hasWord(c.text, "sale") || c.text[0] == '-' && strings.HasSuffix(c.text, "%"))
		if textType(c.text) != typePrice {
			continue
		}
		label, after := "", ""
		if i > 0 && len(cells[i-1].text) <= maxAround && !hasDigit(cells[i-1].text) {
			label = cells[i-1].text
		}
		if i+1 < len(cells) {
			after = cells[i+1].text
		}
		switch {
		case struck(c.el) || formerWords(c.text) || formerLabel(label):
			was = cmp.Or(was, reading{text: c.text, el: c.el})
		case isPriceToPay(c) && !periodic(c.text, after) && !isUnitPrice(reading{text: c.text, el: c.el}):
			now = cmp.Or(now, reading{text: c.text, el: c.el})
			if from <= i && i < to {
				near = cmp.Or(near, reading{text: c.text, el: c.el})
			}
		}
	}
	return cmp.Or(near, now), was, sale
}

// cellsBeside returns the range of cells that no more than a caption parts from el's.
func cellsBeside(cells []cell, el *html.Node) (from, to int) {
	at := slices.IndexFunc(cells, func(c cell) bool { return c.el == el })
	if at < 0 {
		return 0, 0
	}
	edge := func(step int) int {
		i := at + step
		for between := 0; i >= 0 && i < len(cells); i += step {
			if textType(cells[i].text) != typePrice {
				between += len(cells[i].text)
			}
			if between > maxAround {
				break
			}
		}
		return i
	}
	return edge(-1) + 1, edge(1)
}

// isPriceToPay tells the price of a record from the other amounts in it: savings, shipping, instalments.
func isPriceToPay(c cell) bool {
	for n, up := c.el, 0; n != nil && up < 2; n, up = n.Parent, up+1 {
		if otherAmount(classList(n)) != "" {
			return false
		}
	}
	_, m := value.ParsePrice(c.text, value.Convention{})
	return !strings.HasPrefix(c.text, "-") && (m != value.No || saysFrom(c.text) || hasWord(c.text, "now", "sale", "starting", "price", "only"))
}

// saysFrom reports whether text gives its amount as the lowest of several.
func saysFrom(text string) bool { return hasWord(text, "from", "ab", "desde", "dès") }

// periodic reports whether an amount is paid by the month, going by its text and the text after it.
func periodic(text, after string) bool {
	return hasWord(text+" "+after[:min(len(after), 10)], "mo", "month", "monthly", "mtl", "mois", "mes")
}

// otherAmount is the name of an amount that is not the price, if text or markup says that it is one.
func otherAmount(text string) string {
	for word := range splitName(text) {
		switch word {
		case "save", "saving", "savings", "off", "reduction", "sparen", "ersparnis", "économisez":
			return savingField
		case "shipping", "delivery", "postage", "versand", "livraison", "envío":
			return "shipping"
		case "installment", "installments", "instalment", "financing":
			return "instalment"
		case "salary", "wage", "compensation", "gehalt", "salaire":
			return "salary"
		}
	}
	return ""
}

func (col *column) struck() bool {
	return col.share(func(c cell) bool { return struck(c.el) || formerWords(c.text) }) > half
}

func formerWords(text string) bool {
	return hasWord(text, "was", "old", "original", "rrp", "msrp", "uvp", "statt", "former", "previous", "antes", "reg", "alter", "ancien")
}

func formerLabel(text string) bool {
	return formerWords(text) || hasWord(text, "regular", "list", "compared", "comp", "retail")
}

// struck reports whether the page shows the price in el as a former one.
func struck(el *html.Node) bool {
	for n, up := el, 0; n != nil && up < 2; n, up = n.Parent, up+1 {
		for class := range strings.FieldsSeq(classList(n)) {
			if (formerWords(class) || hasWord(class, "compare", "before")) && !hasWord(class, "no", "has", "with") && !strings.Contains(class, ":") {
				return true
			}
		}
	}
	return crossedOut(el)
}

func crossedOut(el *html.Node) bool {
	for n, up := el, 0; n != nil && up < 4; n, up = n.Parent, up+1 {
		if n.DataAtom == atom.Del || n.DataAtom == atom.S || n.DataAtom == atom.Strike {
			return true
		}
		for _, a := range n.Attr {
			a.Val = dom.Clip(a.Val)
			styled := a.Key == "class" || a.Key == "style"
			if strings.Contains(a.Key, "strike") || styled && up < 2 && containsAny(a.Val, "line-through", "trike", "STRIKE", "crossed") {
				return true
			}
		}
	}
	return false
}

// splitAmount joins a price that is drawn in parts, "$" "12" "99", restoring the point that only the small type showed.
func splitAmount(el *html.Node) (string, bool) {
	var buffer [6]string
	parts, ok := shortParts(el, buffer[:0], 0)
	if !ok || len(parts) < 2 {
		return "", false
	}
	text, signed, figures := "", false, 0
	for i, part := range parts {
		_, sign := value.Currency(part)
		switch {
		case sign && !signed:
			signed = true
			if hasLetter(part) && i > 0 {
				part = " " + part
			} else if hasLetter(part) {
				part += " "
			}
		case hasDigit(part):
			figures++
			if figures == 2 && isDigit(part[0]) && isDigit(text[len(text)-1]) {
				if len(part) < 2 || !isDigit(part[1]) || len(part) > 2 && isDigit(part[2]) {
					return "", false
				}
				text += decimalMark(text)
			}
		case hasContent(part):
			return "", false
		}
		text += part
	}
	if figures == 0 || figures > 2 {
		return "", false
	}
	_, m := value.ParsePrice(strings.TrimRight(text, "* "), value.Convention{})
	return text, m != value.No
}

// shortParts gathers the texts under el, giving up at once on anything too big to be a price.
func shortParts(el *html.Node, parts []string, depth int) ([]string, bool) {
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			text := strings.TrimSpace(c.Data)
			if text == "" {
				continue
			}
			if len(text) > 12 || len(parts) == cap(parts) {
				return nil, false
			}
			parts = append(parts, text)
		case c.Type != html.ElementNode || dom.FootnoteMark(c):
		case !dom.Seen(c) && c.FirstChild != nil:
			return nil, false
		case depth == 3 || !dom.Inline(c) || c.DataAtom == atom.A:
			return nil, false
		default:
			var ok bool
			parts, ok = shortParts(c, parts, depth+1)
			if !ok {
				return nil, false
			}
		}
	}
	return parts, true
}

// decimalMark is the mark that whole does not use for its thousands.
func decimalMark(whole string) string {
	if strings.Contains(whole, ".") {
		return ","
	}
	return "."
}
