package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parley/internal/adapter/blob"
	"parley/internal/app"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/drift"
	"parley/internal/surface/server"
)

// storeFlags adds the flags that say where a server's data lives.
func storeFlags(flags *pflag.FlagSet, config *store.Config) {
	flags.StringVar(&config.Dir, "data", "parley-data", "keep the data in `DIR`")
	flags.StringVar(&config.URL, "database-url", "", "keep the data in the PostgreSQL database at `URL` instead")
}

type serveRun struct {
	address   string
	encoder   encoderFlags
	config    app.Config
	rejudge   bool
	s3        blob.S3Config
	channels  channelFlags
	operating operating
}

// commonFlags adds those that the demo has too.
func (s *serveRun) commonFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&s.address, "addr", "127.0.0.1:3001", "listen on `HOST:PORT`")
	s.encoder.add(flags)
	assistantFlags(flags, &s.config)
	modelFlags(flags, &s.config.Model)
	embeddingsFlags(flags, &s.config)
}

func serveCommand() *cobra.Command { return new(serveRun).command() }

func (s *serveRun) command() *cobra.Command {
	command := &cobra.Command{
		Use:     "serve",
		Short:   "Run the server, for people and their agents",
		Example: "  parley serve --data community",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return s.run(command.Context(), command.ErrOrStderr(), func(parley *app.App) (http.Handler, error) { return server.New(parley, version()) })
		},
	}
	flags := command.Flags()
	s.commonFlags(flags)
	storeFlags(flags, &s.config.Store)
	flags.StringVar(&s.config.Origin, "public-url", "", "the `URL` at which people reach the server (default: http:// and --addr)")
	flags.BoolVar(&s.config.OpenSignUp, "open-sign-up", false, "let anyone sign up; otherwise it takes an invitation")
	flags.BoolVar(&s.config.ClosedSignUp, "closed-sign-up", false, "let only networks that an admin made bring in people who have no account")
	s3Flags(flags, &s.s3)
	flags.BoolVar(&s.rejudge, "rejudge", false, "at the start, search again for every intent that another model, or none, last judged")
	s.operating.flags(flags, &s.config)
	streamFlags(flags, &s.config.StreamLimits)
	chatFlags(flags, &s.config.ChatLimits)
	roomFlags(flags, &s.config.RoomLimits)
	skillFlags(flags, &s.config.SkillLimits, &s.config.InstructionLength)
	busFlags(flags, &s.config.BusLimits)
	s.channels.add(flags)
	bureauFlags(flags, &s.config.BureauLimits)
	connectionFlags(flags, &s.config.Connection)
	documentFlags(flags, &s.config.DocumentLimits)
	importFlags(flags, &s.config.ImportLimits)
	mailFlags(flags, &s.config)
	googleFlags(flags, &s.config)
	flags.BoolVar(&s.config.Drift.On, "frame-drift", false, "measure each day how the networks' topics move")
	between(flags, &s.config.Drift.People, "frame-drift-people", drift.LeastPeople, drift.MostPeople, drift.DefaultPeople, "store no such measure of fewer than `N` people")
	appleFlags(flags, &s.config.AppleAppIDs)
	requestFlags(flags, &s.config.Limits)
	return command
}

func (s *serveRun) check() error {
	if s.config.OpenSignUp && s.config.ClosedSignUp {
		return fault.New(fault.Invalid, "give --open-sign-up or --closed-sign-up, not both")
	}
	if _, _, err := net.SplitHostPort(s.address); err != nil {
		return fault.New(fault.Invalid, "--addr must be HOST:PORT, such as 127.0.0.1:3001, not %q", s.address)
	}
	c := &s.config
	return cmp.Or(tidyOrigin(&c.Origin), tidyModel(&c.Model), tidyEmbeddings(c), tidyWeather(&c.Assistant), checkS3(s.s3),
		checkConnections(c.Connection), tidyGoogle(c), tidyMail(c), checkAppleApps(c.AppleAppIDs))
}

// tidyOrigin checks the value of --public-url, and takes off a final slash.
func tidyOrigin(given *string) error {
	*given = strings.TrimSuffix(*given, "/")
	if origin, _ := url.Parse(*given); *given != "" && (!isWebURL(*given) || *given != origin.Scheme+"://"+origin.Host) {
		return fault.New(fault.Invalid, "--public-url must be like https://parley.example.org, with no path")
	}
	return nil
}

func (s *serveRun) run(ctx context.Context, stderr io.Writer, newHandler func(*app.App) (http.Handler, error)) (err error) {
	if err := s.check(); err != nil {
		return err
	}
	if s.config.Messaging, err = s.channels.config(); err != nil {
		return err
	}
	if err := needModelName(s.config.Model); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.address)
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // Shutdown has, if it got that far
	if s.config.Origin == "" {
		s.config.Origin = "http://" + listener.Addr().String()
		if bound, _ := listener.Addr().(*net.TCPAddr); bound.IP.IsUnspecified() {
			say(stderr, "Warning: links and OAuth will lead to %s, which no other machine can open. Set --public-url to the address that people use.", s.config.Origin)
		}
	}
	s.config.Log = s.operating.openLog(stderr)
	port, err := s.operating.openMetrics(ctx, &s.config)
	if err != nil {
		return err
	} else if port != nil {
		defer port.Close() //nolint:errcheck // likewise
	}
	if s.s3 != (blob.S3Config{}) {
		if s.config.Files, err = blob.OpenS3(ctx, s.s3); err != nil {
			return err
		}
	}
	if s.config.Encoder, err = s.encoder.load(ctx, stderr); err != nil {
		return err
	}
	s.config.Store.Serving = true
	parley, err := app.Open(ctx, s.config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, parley.Close()) }()
	handler, err := newHandler(parley)
	if err != nil {
		return err
	}
	if err := parley.Tend(ctx); err != nil {
		return err
	}

	if err := hintAtAdmin(ctx, parley, stderr); err != nil {
		return err
	}
	if err := changeJudge(ctx, parley, s.rejudge, stderr); err != nil {
		return err
	}

	say(stderr, "Parley is serving at http://%s. Agents connect to %s/mcp.", listener.Addr(), parley.Origin)
	say(stderr, "%s", describeModel(s.config.Model))
	if port != nil {
		say(stderr, "Metrics are at http://%s/metrics.", port.Addr())
	}
	return s.operating.serve(ctx, parley, listener, handler, port)
}
