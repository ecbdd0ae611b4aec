// Command freightd serves the quoting API.
package main

import (
	"flag"
	"log"
	"net/http"

	"example.com/freight/internal/api"
	"example.com/freight/internal/carriers/all"
)

func main() {
	listen := flag.String("listen", "localhost:8080", "address to serve on")
	flag.Parse()
	log.Fatal(http.ListenAndServe(*listen, api.Handler(all.Carriers())))
}
