package args

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

func (d *decoder) text(dst reflect.Value, value any, path string, f *field) error {
	s, isString := value.(string)
	n, isNumber := value.(json.Number)
	switch {
	case isString && dst.Type() == reflect.TypeFor[ID]():
		s = strings.TrimSpace(s)
	case isString:
	case isNumber && dst.Type() == reflect.TypeFor[ID]():
		// Hosts that keep every number as a float send 1 as 1.0.
		s = strings.TrimSuffix(n.String(), ".0")
	case dst.Type() == reflect.TypeFor[Text]():
		if value != false {
			s = string(Encode(value))
		}
		if s == "{}" || s == "[]" {
			s = ""
		}
	default:
		return invalid(path, "must be a string, not %s", describe(value))
	}
	if len(f.enum) > 0 && s != "" {
		folded := fold(s)
		i := slices.IndexFunc(f.enum, func(allowed string) bool { return fold(allowed) == folded })
		switch {
		case i >= 0:
			s = f.enum[i]
		case f.is("loose"):
			d.ignore(path, fmt.Sprintf("is %.40q, not one of %s", s, strings.Join(f.enum, ", ")))
			s = ""
		default:
			return invalid(path, "is %.40q; use one of %s", s, strings.Join(f.enum, ", "))
		}
	}
	dst.SetString(s)
	return nil
}

func boolean(dst reflect.Value, value any, path string) error {
	b, err := strconv.ParseBool(strings.ToLower(scalar(value)))
	if err != nil {
		return invalid(path, "must be true or false, not %s", describe(value))
	}
	dst.SetBool(b)
	return nil
}

func number(dst reflect.Value, value any, path string) error {
	n, err := strconv.ParseFloat(scalar(value), 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		n = math.Copysign(math.MaxFloat64, n)
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		return invalid(path, "must be a number, not %s", describe(value))
	}
	if dst.CanFloat() {
		dst.SetFloat(n)
		return nil
	}
	if n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return invalid(path, "must be a whole number of at most 9 digits, not %s", describe(value))
	}
	dst.SetInt(int64(n))
	return nil
}

// scalar is the text of a string, number or boolean, and empty for anything else.
func scalar(value any) string {
	switch value.(type) {
	case string, json.Number, bool:
		return strings.TrimSpace(fmt.Sprint(value))
	}
	return ""
}

func describe(value any) string {
	switch v := value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("%.40q", v)
	case nil:
		return "null"
	}
	return fmt.Sprintf("%.40s", scalar(value))
}

// Encode is compact JSON without HTML escapes, which would only cost a model
// tokens. It is for values that always encode: decoded JSON and plain structs.
func Encode(value any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		return nil
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
