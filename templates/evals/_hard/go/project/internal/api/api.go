// Package api serves quotes over HTTP.
package api

import (
	"encoding/json"
	"net/http"

	"example.com/freight/internal/carrier"
	"example.com/freight/internal/rating"
	"example.com/freight/internal/shipment"
)

// Handler answers POST /quotes/{carrier}, whose body is a shipment.
func Handler(carriers map[string]carrier.Carrier) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /quotes/{carrier}", func(w http.ResponseWriter, r *http.Request) {
		c, ok := carriers[r.PathValue("carrier")]
		if !ok {
			http.NotFound(w, r)
			return
		}
		var s shipment.Shipment
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&s); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		q, err := rating.Rate(c, s)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(q)
	})
	return mux
}
