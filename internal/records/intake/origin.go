package intake

import (
	"slices"
	"strings"

	"errand/internal/records/record"
)

// Systems whose files have habits of their own.
const (
	ownExport = "errand"
	hubSpot   = "hubspot"
	attio     = "attio"
)

func hasHeader(headers []string, spellings string) bool {
	return slices.ContainsFunc(headers, func(h string) bool { return among(spellings, spelling(h)) })
}

// systemOf names the CRM that headers come from, or is "". Ids of different systems are different ids.
func systemOf(headers []string) string {
	has := func(spellings string) bool { return hasHeader(headers, spellings) }
	prefixed := func(h string) bool {
		noun, _, ok := strings.Cut(h, " - ")
		return ok && slices.ContainsFunc(record.Objects, func(o *record.Object) bool {
			return !o.Timeline && among(o.Nouns, spelling(noun))
		})
	}
	switch {
	case has("recordid idrecordid") && has("record entryid domains emailaddresses idworkspaceid"):
		return attio
	case has("recordid hsobjectid idderegistro iddoregistro idrecord datensatzid"):
		return hubSpot
	case slices.ContainsFunc(headers, prefixed):
		return "pipedrive"
	case has("accountid isdeleted ownerid stagename billingcountry billingcity accountowner opportunityid opportunityowner mailingcity"):
		return "salesforce"
	}
	return ""
}

// objectOf tells a CRM's export of deals or of people by columns that only those have. It is nil if in doubt.
func objectOf(headers []string) *record.Object {
	has := func(spellings string) bool { return hasHeader(headers, spellings) }
	deals, people := has("stagename dealstage"), has("firstname") && has("email")
	switch {
	case deals == people, has("website websiteurl domains companydomainname industry billingcountry"):
		return nil
	case deals:
		return record.Opportunity
	}
	return record.Contact
}

// separators are the characters with which a system joins one key of several linked records.
func separators(system string, to *record.Object, key string) string {
	switch {
	case to == record.Contact && (system == attio || key == to.Identity):
		return ";,"
	case to == record.Contact, key == record.SourceID, system == hubSpot && key == record.Name:
		return ";"
	}
	return ""
}

// exportedLink gives the target of a column in which an export names a linked record, such as company_domain.
func exportedLink(o *record.Object, header string) (target string, ok bool) {
	object, key, _ := strings.Cut(header, "_")
	_, ok = findLink(o, object, key)
	return object + "." + key, ok
}
