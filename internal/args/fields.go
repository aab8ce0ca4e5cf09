package args

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// field is one key of an argument struct, read from its tags.
type field struct {
	index   []int
	typ     reflect.Type
	name    string
	keys    []string // folded name and aliases
	options []string
	enum    []string
	doc     string
}

func (f *field) is(option string) bool { return slices.Contains(f.options, option) }

var fieldCache sync.Map // reflect.Type -> []field

func fieldsOf(t reflect.Type) []field {
	cached, _ := fieldCache.Load(t)
	if fields, ok := cached.([]field); ok {
		return fields
	}
	var fields []field
	for _, sf := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		f := field{index: sf.Index, typ: sf.Type, name: name, options: list(sf.Tag.Get("arg")), enum: list(sf.Tag.Get("enum")), doc: sf.Tag.Get("doc")}
		for _, key := range append(list(sf.Tag.Get("alias")), name) {
			f.keys = append(f.keys, fold(key))
		}
		fields = append(fields, f)
	}
	fieldCache.Store(t, fields)
	return fields
}

func list(commaSeparated string) []string {
	return strings.FieldsFunc(commaSeparated, func(r rune) bool { return r == ',' })
}

// fold makes plan_id, planId and "Plan-ID" one key.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}
