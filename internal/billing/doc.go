// Package billing collects fees through Stripe, for operators who charge. It owns free
// and paid accounts, the allowance, the billing link, charges and the review queue.
//
// A nil *Service is billing turned off: the methods that plans call then allow
// everything and run no query. Stripe is never called on the path of a plan's call,
// nor inside a transaction.
package billing
