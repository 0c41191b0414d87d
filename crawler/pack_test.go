package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// fill gives every field a value, so that one which is added later is tried too.
func fill(t *testing.T, v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1e9, 123456789).UTC()))
	case v.Type() == reflect.TypeFor[error]():
	case v.Kind() == reflect.String:
		v.SetString("<Káva>\x00")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanFloat():
		v.SetFloat(0.85)
	case v.CanInt():
		v.SetInt(3)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0))
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key)
		fill(t, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field)
		}
	default:
		t.Fatalf("no value for a %s", v.Type())
	}
}

func TestAPackedResultComesBackWhole(t *testing.T) {
	for _, cause := range []error{nil, errors.New(""), fmt.Errorf("a.test: %w", crawler.ErrPrivateAddress), context.Canceled} {
		var sent crawler.Result
		fill(t, reflect.ValueOf(&sent).Elem())
		sent.Err = cause
		packed, err := sent.Pack()
		if err != nil {
			t.Fatal(err)
		}
		got, err := crawler.UnpackResult(packed)
		if err != nil {
			t.Fatal(err)
		}
		describe := func(err error) string {
			return fmt.Sprint(err, errors.Is(err, crawler.ErrPrivateAddress), errors.Is(err, crawler.ErrNetworkDown), errors.Is(err, context.Canceled))
		}
		if describe(got.Err) != describe(cause) {
			t.Errorf("Err is %s, want %s", describe(got.Err), describe(cause))
		}
		if got.Err = cause; !reflect.DeepEqual(*got, sent) {
			t.Errorf("got %+v\nwant %+v", *got, sent)
		}
	}
}

func TestUnpackResultReadsAReleasedOutboxAndRefusesJunk(t *testing.T) {
	r, err := crawler.UnpackResult([]byte(`{"Site":"a.test","Outcome":"unavailable","Records":[{"url":"https://a.test/"}],"Err":"status 503"}`))
	if err != nil || r.Site != "a.test" || len(r.Records) != 1 || r.Err.Error() != "status 503" {
		t.Errorf("got %+v, %v", r, err)
	}
	if r, err := crawler.UnpackResult([]byte(`{"Site":`)); r != nil || err == nil {
		t.Errorf("got %+v, %v", r, err)
	}
}
