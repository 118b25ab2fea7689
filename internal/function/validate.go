package function

// Validate applies the rules for saving a function. Errors start from where, as in "function.value.url".
func (f Function) Validate(where string) error {
	_, err := parseText(f.Value.URL)
	return err
}
