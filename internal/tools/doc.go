// Package tools defines every tool once: its name, schema, access rule and the
// function that runs it. Transports only list and call what is here.
package tools
