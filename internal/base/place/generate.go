//go:build ignore

// This program writes places.tsv from Debian's iso-codes package and the CLDR tables of golang.org/x/text.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

type entry struct {
	Code, Name, Type string
	Alpha2           string `json:"alpha_2"`
	Alpha3           string `json:"alpha_3"`
	Common           string `json:"common_name"`
	Official         string `json:"official_name"`
}

func read(standard string) []entry {
	var file map[string][]entry
	data, err := os.ReadFile("/usr/share/iso-codes/json/iso_" + standard + ".json")
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		log.Fatal(err)
	}
	return file[standard]
}

func main() {
	var out strings.Builder
	out.WriteString("# Written by generate.go from ISO 3166 (Debian's iso-codes, LGPL 2.1) and the Unicode CLDR (Unicode License).\n")
	line := func(id string, names ...string) {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "" || strings.ContainsAny(name, ",(") })
		slices.Sort(names)
		fmt.Fprintf(&out, "%s\t%s\n", id, strings.Join(slices.Compact(names), "\t"))
	}
	for _, c := range read("3166-1") {
		region := language.MustParseRegion(c.Alpha2)
		names := []string{c.Name, c.Common, c.Alpha2, display.English.Regions().Name(region)}
		tag, _ := language.Compose(language.Und, region)
		spoken, _ := tag.Base()
		if namer := display.Regions(language.Make(spoken.String())); namer != nil {
			names = append(names, namer.Name(region))
		}
		// The two abbreviations that people write in place of a code.
		names = append(names, map[string][]string{"US": {c.Alpha3, c.Official}, "GB": {"UK"}}[c.Alpha2]...)
		line(c.Alpha2, names...)
	}
	// These are the countries whose addresses name a state and leave the country out.
	for _, s := range read("3166-2") {
		country, code, _ := strings.Cut(s.Code, "-")
		name, _, _ := strings.Cut(s.Name, " [")
		switch {
		case slices.Contains([]string{"US", "CA", "AU"}, country) && s.Type != "Outlying area":
			line(s.Code, name, code)
		case country == "GB" && (s.Type == "Country" || s.Type == "Province"):
			line(s.Code, name)
		}
	}
	if err := os.WriteFile("places.tsv", []byte(out.String()), 0o644); err != nil {
		log.Fatal(err)
	}
}
