package channel_test

import (
	"testing"
	"time"
)

func TestTheDailySummaryReachesALinkedPhoneOnce(t *testing.T) {
	each(t, true, nil, func(_ *testing.T, w world) {
		ana := w.User("Ana")
		w.linkPhone(ana, anaPhone)
		ana.Browser.MustTool("set_daily_summary", M{"enabled": true})
		w.Advance(24 * time.Hour)
		w.Sweep()
		w.want(w.phone(anaPhone), "Nothing waits for you today.")
	})
}
