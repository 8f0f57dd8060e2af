package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"parley/internal/adapter/blob"
	"parley/internal/adapter/llm"
	"parley/internal/core/checkup"
	"parley/internal/core/loopback"
	"parley/internal/core/store"
	"parley/internal/surface/cli/login"
	"parley/internal/surface/report"
)

// checks run in this order. Each changes nothing, and is silent about a service that is not set up.
var checks = []func(*serveRun, context.Context, checkup.Report){
	(*serveRun).checkStore,
	(*serveRun).checkSecretKey,
	(*serveRun).checkBucket,
	(*serveRun).checkEncoder,
	(*serveRun).checkPublicURL,
	(*serveRun).checkModel,
	(*serveRun).checkEmbeddings,
	(*serveRun).checkSlack,
	(*serveRun).checkPhoton,
	(*serveRun).checkMail,
}

// doctorCommand is serve's, so that the two always have the same flags.
func doctorCommand() *cobra.Command {
	var s serveRun
	command := s.command()
	command.Use, command.Short = "doctor", "Check the set-up that serve would run on, and say what to fix"
	command.Example = "  parley doctor --data community --llm-url http://localhost:11434/v1 --llm-model qwen3"
	command.RunE = func(command *cobra.Command, _ []string) error {
		return s.doctor(command.Context(), command.OutOrStdout())
	}
	return command
}

func (s *serveRun) doctor(ctx context.Context, stdout io.Writer) error {
	if err := s.check(); err != nil {
		return err
	}
	if _, err := s.channels.config(); err != nil {
		return err
	}
	failures := 0
	for _, check := range checks {
		check(s, ctx, func(level checkup.Level, topic, text string) {
			if level == checkup.Failure {
				failures++
			}
			if ctx.Err() == nil {
				say(stdout, "%-4s  %-17s  %s", level, topic, report.Plain(text))
			}
		})
	}
	if failures > 0 {
		return fmt.Errorf("%d of the checks failed", failures)
	}
	return ctx.Err()
}

func (s *serveRun) checkStore(ctx context.Context, report checkup.Report) {
	store.Check(ctx, s.config.Store, report)
}

func (s *serveRun) checkBucket(ctx context.Context, report checkup.Report) {
	if s.s3.URL == "" {
		return
	}
	if _, err := blob.OpenS3(ctx, s.s3); err != nil {
		report.Fail("bucket", "%v. Check the --s3 flags.", err)
	} else {
		report.OK("bucket", "It exists, and takes the key.")
	}
}

func (s *serveRun) checkPublicURL(ctx context.Context, report checkup.Report) {
	const topic = "public URL"
	origin := s.config.Origin
	if origin == "" && loopback.Is(s.address) {
		report.OK(topic, "Only this machine reaches http://%s. To let others in, set --public-url.", s.address)
		return
	} else if origin == "" {
		report.Fail(topic, "Links would lead to the address %s. Set --public-url to the one that people use.", s.address)
		return
	}
	status, err := health(ctx, origin)
	lookup, _ := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case lookup != nil && lookup.IsNotFound:
		report.Fail(topic, "No host is named %s. Check --public-url, and its DNS record.", lookup.Name)
	case untrusted || errors.Is(err, http.ErrSchemeMismatch):
		report.Fail(topic, "%s has no working HTTPS: %v. Check the reverse proxy and its certificate.", origin, errors.Unwrap(err))
	case err != nil || status >= http.StatusInternalServerError:
		report.Warn(topic, "Parley does not answer at %s. If it is running, point the reverse proxy at %s.", origin, s.address)
	case status != http.StatusOK:
		report.Fail(topic, "Something other than Parley answers at %s (status %d). Check --public-url, and point the reverse proxy at %s.", origin, status, s.address)
	case login.InTheClear(origin):
		report.Warn(topic, "%s is plain HTTP, so passwords travel in the clear. Put a reverse proxy with HTTPS in front.", origin)
	default:
		report.OK(topic, "%s/health answers.", origin)
	}
}

func health(ctx context.Context, origin string) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+"/health", nil)
	if err != nil {
		return 0, err
	}
	client := http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func (s *serveRun) checkModel(ctx context.Context, report checkup.Report) {
	if s.config.Model.URL == "" {
		report.Warn("model", "%s", describeModel(s.config.Model))
		return
	}
	llm.New(s.config.Model.Config).Check(ctx, report)
}
