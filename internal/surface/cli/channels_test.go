package cli_test

import (
	"strings"
	"testing"
)

func TestChannelFlagsAreCheckedWithoutShowingASecret(t *testing.T) {
	const project = "--photon-url http://127.0.0.1:1 --photon-project p --photon-key hush "
	for line, message := range map[string]string{
		"--photon-key hush":                             "needs both --photon-project and --photon-key",
		project + "--photon-webhook-secret hush":        "whsec_ and then Base64",
		project + "--photon-webhook-secret whsec_hush!": "whsec_ and then Base64",
		project + "--photon-url photon":                 "--photon-url must be like",
		project + "--photon-poll -1s":                   "a time such as",
		"--internal-api-secret hush":                    "at least 16 characters",
	} {
		refused := newDesk(t).try(strings.Fields("serve --addr 127.0.0.1:0 --encoder none " + line)...)
		wantText(t, refused.stderr, message)
		wantNoText(t, refused.stderr, "hush")
	}
}
