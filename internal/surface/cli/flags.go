package cli

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// Variable names the environment variable that stands for a flag.
func Variable(flag string) string {
	return "PARLEY_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// flagsFromEnvironment sets each flag that was not given from PARLEY_<FLAG> or PARLEY_<FLAG>_FILE.
func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := Variable(flag.Name)
		if flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		value, unread := setting(name)
		if err = errors.Join(err, unread); value == "" {
			return
		}
		values := []string{value}
		if _, repeatable := flag.Value.(pflag.SliceValue); repeatable {
			values = strings.Split(value, "\n")
		}
		for _, value := range values {
			if refused := flags.Set(flag.Name, value); refused != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, reworded(refused)))
			}
		}
	})
	return err
}

// setting returns a variable of the environment, or else what is in the file that NAME_FILE names.
func setting(name string) (string, error) {
	value, path := os.Getenv(name), os.Getenv(name+"_FILE")
	if path == "" {
		return value, nil
	} else if value != "" {
		return "", fmt.Errorf("set %[1]s or %[1]s_FILE, not both", name)
	}
	content, err := os.ReadFile(path)
	if err != nil { // and no path, which may be the secret itself, put there by mistake
		return "", fmt.Errorf("%s_FILE cannot be read: %w", name, cause(err))
	}
	if value = strings.TrimRight(string(content), "\r\n"); value == "" {
		return "", fmt.Errorf("%s_FILE names an empty file", name)
	}
	return value, nil
}

// mustBe is what a flag says of a value that it refuses, as in "at least 1".
type mustBe string

func (m mustBe) Error() string { return "must be " + string(m) }

// reworded spares the user pflag's and Go's own account of a bad value.
func reworded(err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	name, given := invalid.GetFlag().Name, invalid.GetValue()
	switch wanted, stated := errors.AsType[mustBe](err); {
	case stated:
		return fmt.Errorf("--%s %w, not %q", name, wanted, given)
	case !strings.HasPrefix(invalid.GetFlag().Value.Type(), "int"):
		return err
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("--%s: %s is out of range", name, given)
	}
	return fmt.Errorf("--%s takes a whole number, not %q", name, given)
}

// atLeast adds a flag that takes a whole number.
func atLeast[T int | int64](flags *pflag.FlagSet, value *T, name string, least, standard T, usage string) {
	between(flags, value, name, least, 0, standard, usage)
}

// between is atLeast for a number that can also be too large, unless most is zero.
func between[T int | int64](flags *pflag.FlagSet, value *T, name string, least, most, standard T, usage string) {
	*value = standard
	flags.Var(number[T]{value, least, most}, name, usage)
}

type number[T int | int64] struct {
	value       *T
	least, most T
}

func (number[T]) Type() string     { return "int" }
func (n number[T]) String() string { return fmt.Sprint(*n.value) }

func (n number[T]) Set(given string) error {
	parsed, err := strconv.ParseInt(given, 0, 64) // as pflag reads its own
	switch *n.value = T(parsed); {
	case err != nil:
		return err
	case n.most != 0 && (*n.value < n.least || *n.value > n.most):
		return mustBe(fmt.Sprintf("from %d to %d", n.least, n.most))
	case *n.value < n.least:
		return mustBe(fmt.Sprint("at least ", n.least))
	}
	return nil
}

// period adds a flag that takes a time, which may be in days.
func period(flags *pflag.FlagSet, value *time.Duration, name string, least, standard time.Duration, usage string) {
	*value = standard
	flags.Var(span{value, least}, name, usage)
}

const day = 24 * time.Hour

type span struct {
	value *time.Duration
	least time.Duration
}

func (span) Type() string     { return "duration" }
func (s span) String() string { return written(*s.value) }

func (s span) Set(given string) (err error) {
	if count, inDays := strings.CutSuffix(given, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		*s.value = time.Duration(days) * day
	} else {
		*s.value, err = time.ParseDuration(given)
	}
	if err != nil || *s.value < 0 {
		return mustBe("a time such as 30s, 12h or 90d")
	} else if *s.value < s.least {
		return mustBe("at least " + written(s.least))
	}
	return nil
}

// written is a time as one would type it. It is empty for zero, which the help then leaves out.
func written(length time.Duration) string {
	switch {
	case length == 0:
		return ""
	case length%day == 0:
		return fmt.Sprintf("%dd", length/day)
	case length%time.Minute == 0:
		return fmt.Sprintf("%dm", length/time.Minute)
	}
	return length.String()
}

// isWebURL reports whether a setting is an http or https address.
func isWebURL(given string) bool {
	address, err := url.Parse(given)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
