// Package planstore keeps in Postgres what Temporal must not hold, which is
// users' text, and what must outlive it: the read model of every plan.
//
// A row is never proof that an Update committed, because an activity can write
// for one that does not. So every write here is idempotent.
package planstore
