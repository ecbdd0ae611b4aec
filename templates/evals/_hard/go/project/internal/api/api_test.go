package api_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/freight/internal/api"
	"example.com/freight/internal/carrier"
	"example.com/freight/internal/testkit"
)

func TestQuotes(t *testing.T) {
	h := api.Handler(map[string]carrier.Carrier{"test": testkit.Carrier()})
	for body, want := range map[string]int{`{"Ref":"S1","To":"DE","Parcels":[{"Grams":900}]}`: 200, `{}`: 422, `{`: 400} {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequest("POST", "/quotes/test", strings.NewReader(body)))
		if w.Code != want {
			t.Errorf("%s: status %d, want %d", body, w.Code, want)
		}
	}
}
