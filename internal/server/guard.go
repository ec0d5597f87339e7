package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

var safeHeaders = http.Header{
	"Content-Security-Policy": {"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
	"X-Content-Type-Options":       {"nosniff"},
	"Referrer-Policy":              {"no-referrer"},
	"Cache-Control":                {"no-store"},
	"Cross-Origin-Resource-Policy": {"same-origin"},
}

// public are the paths that hold no data.
var public = []string{"/healthz", "/", scriptPath, stylePath}

// guarded checks the Host, which stops a page elsewhere from reaching loopback by its own name, then the Origin, and then the token.
func (s *Server) guarded(next http.Handler) http.Handler {
	token := sha256.Sum256([]byte(s.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, values := range safeHeaders {
			w.Header()[name] = values
		}
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		digest := sha256.Sum256([]byte(strings.TrimSpace(given)))
		switch {
		case !s.answersTo(r.Host):
			refuse(w, http.StatusForbidden, "this server does not answer to that host name; start it with --host NAME")
		case !isOwnOrigin(r):
			refuse(w, http.StatusForbidden, "requests from the pages of other sites are refused")
		case !slices.Contains(public, r.URL.Path) && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(digest[:], token[:]) != 1):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "give the server's token in the header Authorization: Bearer TOKEN")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil && (ip.IsLoopback() || s.AnyIP) {
		return true
	}
	return strings.EqualFold(name, "localhost") || slices.ContainsFunc(s.Hosts, func(own string) bool { return strings.EqualFold(own, name) })
}

// isOwnOrigin ignores the scheme, which a proxy may have changed.
func isOwnOrigin(r *http.Request) bool {
	if r.Header["Origin"] == nil {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err == nil && origin.Host != "" && strings.EqualFold(origin.Host, r.Host)
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(huma.NewError(status, detail))
}
