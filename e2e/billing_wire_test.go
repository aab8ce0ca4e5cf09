package e2e

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"
)

// mishap is something that goes wrong with one request to the fake Stripe.
type mishap int

const (
	noMishap mishap = iota
	// garbled does the work, and breaks the connection halfway through the answer.
	garbled
	// garbledForADay is garbled, and the idempotency key is gone by the next request.
	garbledForADay
	// serverError does no work, and saves a 500 under the idempotency key.
	serverError
	// unanswered does the work, forgets the key, and says nothing until the client goes away.
	unanswered
)

// endpoint wraps a handler in authentication, idempotency and the customer's next mishap at this step.
func (f *fakeStripe) endpoint(step string, handle func(*http.Request) stripeReply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, trouble := invalidRequest(http.StatusUnauthorized, "", "Invalid API Key provided"), noMishap
		if r.ParseForm() == nil && r.Header.Get("Authorization") == "Bearer "+stripeKey {
			reply, trouble = f.once(r, step, handle)
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", fmt.Sprint(len(reply.body)))
		switch trouble {
		case unanswered:
			<-r.Context().Done()
			return
		case garbled, garbledForADay:
			reply.body = reply.body[:len(reply.body)/2]
		}
		w.WriteHeader(reply.status)
		_, _ = w.Write(reply.body) // the client has gone if this fails
	}
}

func (f *fakeStripe) once(r *http.Request, step string, handle func(*http.Request) stripeReply) (reply stripeReply, trouble mishap) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key, request := r.Header.Get("Idempotency-Key"), r.URL.Path+"?"+r.Form.Encode()
	if first, seen := f.saved[key]; seen && first.request == request {
		return first.stripeReply, noMishap
	} else if seen {
		return stripeError{Type: "idempotency_error", Message: "The key was first used with other parameters"}.reply(http.StatusBadRequest), noMishap
	}
	customer := r.Form.Get("customer")
	if intent := f.intents[r.PathValue("id")]; intent != nil {
		customer = intent.Customer
	}
	if c := f.customers[customer]; c != nil {
		trouble = c.mishaps[step]
		delete(c.mishaps, step)
	}
	if reply = (stripeError{Type: "api_error", Message: "Something went wrong"}).reply(http.StatusInternalServerError); trouble != serverError {
		reply = handle(r)
	}
	if key != "" && trouble != garbledForADay && trouble != unanswered {
		f.saved[key] = savedReply{reply, request}
	}
	return reply, trouble
}

// stripeEvent is a webhook's body. previous is the JSON of previous_attributes.
func stripeEvent(kind, object, previous string) []byte {
	return fmt.Appendf(nil, `{"id":"evt_%s","object":"event","api_version":"2020-08-27","type":%q,"data":{"object":%s,"previous_attributes":%s}}`,
		rand.Text(), kind, object, previous)
}

// stripeSignature is the Stripe-Signature header of docs.stripe.com/webhooks.
func stripeSignature(body []byte, secret string, at time.Time) string {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	return fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil))
}
