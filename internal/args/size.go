package args

import (
	"fmt"
	"reflect"
)

// Size is the length of a value as compact JSON without its empty keys, not counting
// escapes. It is the same for every form in which the value may have been sent.
func Size(value any) int { return size(reflect.ValueOf(value)) }

func size(v reflect.Value) int {
	const quotes, separator = 2, 1
	total := 2 // the brackets or quotes around it
	switch v.Kind() {
	case reflect.Pointer:
		return size(v.Elem())
	case reflect.String:
		total += v.Len()
	case reflect.Slice:
		for i := range v.Len() {
			total += size(v.Index(i)) + separator
		}
	case reflect.Struct:
		for _, f := range fieldsOf(v.Type()) {
			if member, err := v.FieldByIndexErr(f.index); err == nil && !member.IsZero() {
				total += len(f.name) + quotes + separator + size(member) + separator
			}
		}
	default:
		return len(fmt.Sprint(v))
	}
	return total
}
