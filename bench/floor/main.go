// Command floor is the least that a server can do for a tool call: read the JSON,
// make the request, quote the reply. It has no auth, validation or audit.
//
//	floor ADDR UPSTREAM
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
)

func main() {
	addr, upstream := os.Args[1], os.Args[2]
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	log.Fatal(http.ListenAndServe(addr, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := call(client, upstream, w, r); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})))
}

func call(client *http.Client, upstream string, w http.ResponseWriter, r *http.Request) error {
	var request struct {
		ID     json.RawMessage
		Params struct {
			Name      string
			Arguments struct{ ID string }
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	resp, err := client.Get(upstream + "/" + request.Params.Name + "?id=" + url.QueryEscape(request.Params.Arguments.ID))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	text, err := json.Marshal(string(body))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_, err = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":%s}]}}`, request.ID, text)
	return err
}
