package question

// otherColumns are parts of a row that are asked for, but never compared.
const otherColumns = "url|urls|link|links|image|images|photo|photos|details|id|ids|sku|skus|email|emails|phone|phones|phone number|phone numbers|time|times|info|information"

// columnsAt reads a list of fields such as "name, price and link". It returns how many there are, and the index after them.
func (ts tokens) columnsAt(i int) (count, end int) {
	for {
		i = ts.skip(i, "the|its|their")
		n := ts.match(i, otherColumns)
		if f, length := ts.fieldAt(i); n == 0 && f.sort != 0 && !ts[i].is(verbs) {
			n = length
		}
		if n == 0 {
			return count, end
		}
		count, end = count+1, ts.skip(i+n, "name|names")
		if i = ts.skip(end, ",|and|&|/"); i == end {
			return count, end
		}
	}
}

// columns passes over "with their titles and prices", which asks nothing of a row: every field is returned anyway.
func (r *reader) columns() bool {
	ts := r.tokens
	const leads = "with|along with|together with|including|include|showing|and|show|show me|return|list|give|give me|get|tell me|extract|i need|i want|fields|columns|:"
	at := ts.skip(r.i, leads)
	count, to := ts.columnsAt(at)
	owned := ts.at(at).is("its|their") || ts.at(at).text == "the" && ts.at(at-1).text != "with"
	if at == r.i || count == 0 || count == 1 && !owned || r.not || r.negates {
		return false
	}
	to = ts.skip(to, "of each|for each|for each one|of each one|for every one|if available|where available")
	_, compared := r.quantityAt(to)
	if _, _, dated := r.dateAt(to); compared || dated || r.content(to) || ts.at(to).is("is|are|of|=|:") {
		return false
	}
	r.flush()
	if !owned {
		r.out.assume("%q was read as fields to show, not as conditions", r.textOf(at, to))
	}
	r.pass(to)
	return true
}

// columnsOf returns the length of an opening such as "names and prices of", or 0.
func (ts tokens) columnsOf(i int) int {
	if count, to := ts.columnsAt(i); count > 0 && ts.at(to).is("of|for") && (count > 1 || ts[i].is("name|names|price|prices|title|titles|details|urls|links")) {
		return to + 1 - i
	}
	return 0
}
