package cli

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"parley/internal/app"
	"parley/internal/core/logs"
	"parley/internal/workspace/retention"
)

// operating is how a server is watched and stopped.
type operating struct {
	level          slog.Level
	json           bool
	metricsAddress string
	delay, grace   time.Duration
}

var usualOperating = operating{level: slog.LevelWarn, grace: 20 * time.Second}

func (o *operating) flags(flags *pflag.FlagSet, config *app.Config) {
	*o = usualOperating
	flags.Func("log-level", "log from this `LEVEL` up: debug, info (a line for each request and job), warn or error (default warn)", func(given string) error {
		if o.level.UnmarshalText([]byte(given)) != nil {
			return mustBe("debug, info, warn or error")
		}
		return nil
	})
	flags.Func("log-format", "log in this `FORMAT`: text or json (default text)", func(given string) error {
		if o.json = given == "json"; !o.json && given != "text" {
			return mustBe("text or json")
		}
		return nil
	})
	flags.Func("metrics-addr", "serve Prometheus's /metrics, with no sign-in, on `HOST:PORT` (default: nowhere)", func(given string) error {
		if _, _, err := net.SplitHostPort(given); err != nil {
			return mustBe("HOST:PORT, such as 127.0.0.1:9464")
		}
		o.metricsAddress = given
		return nil
	})
	flags.Func("trusted-proxies", "believe X-Forwarded-For from these `RANGES`, such as 127.0.0.1,10.0.0.0/8 (default: from nobody)", func(given string) error {
		ranges, err := parseRanges(given)
		config.TrustedProxies = append(config.TrustedProxies, ranges...)
		return err
	})
	period(flags, &o.delay, "shutdown-delay", 0, 0, "on a signal, fail /ready and go on serving for this `TIME` (default 0s)")
	period(flags, &o.grace, "shutdown-grace", 0, o.grace, "then give requests and jobs this `TIME` to end")
	period(flags, &config.Keep.Jobs, "keep-jobs", time.Second, day, "keep the record of a finished job for this `TIME`")
	period(flags, &config.Keep.History, "keep-history", retention.Least, 0, "remove chains of events that nothing needs after this `TIME`, such as 365d (default: never)")
}

func parseRanges(list string) (ranges []netip.Prefix, err error) {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		prefix, err := netip.ParsePrefix(entry)
		if address, alone := netip.ParseAddr(entry); alone == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is no address or range, such as 127.0.0.1 or 10.0.0.0/8", entry)
		} else if prefix.Bits() == 0 {
			return nil, fmt.Errorf("%s would let every client choose its own address; name only the proxies", entry)
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}

// openLog also takes over the process's own log, to which libraries write.
func (o *operating) openLog(to io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: o.level}
	var handler slog.Handler = slog.NewTextHandler(to, options)
	if o.json {
		handler = slog.NewJSONHandler(to, options)
	}
	log := logs.New(handler)
	slog.SetLogLoggerLevel(slog.LevelWarn)
	slog.SetDefault(logs.Library(log))
	return log
}
