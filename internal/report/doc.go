// Package report shows operators what Elis did: spend and savings summed over
// settled attempts, and single plans with the reason for every tier.
package report
