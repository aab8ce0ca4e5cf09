// Package page serves the billing page behind a signed link. It has no field for a
// card: its one button leads to Stripe Checkout.
package page
