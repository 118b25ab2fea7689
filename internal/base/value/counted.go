package value

import "fmt"

// Counted is "1 row" or "2 rows", for a noun with a regular plural.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
