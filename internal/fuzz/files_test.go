package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"strings"
	"testing"
	_ "time/tzdata"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"parley/internal/adapter/ical"
	"parley/internal/assistant/memory"
	"parley/internal/core/archive"
	"parley/internal/core/charset"
	"parley/internal/core/fault"
	"parley/internal/people/account/picture"
	"parley/internal/people/calendar"
	"parley/internal/people/contact"
	"parley/internal/people/profile/cv"
	"parley/internal/testenv"
	"parley/internal/workspace/declared"
)

// storable fails on text that a database would refuse.
func storable(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Fatalf("%q cannot be stored", text)
		}
	}
}

// refused reports whether there is an error, which must be one that a person is shown.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if _, shown := errors.AsType[*fault.Error](err); err != nil && !shown {
		t.Fatalf("%v is no refusal", err)
	}
	return err != nil
}

// asStored is a text as it reaches a parser from a document or a request.
func asStored(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", "")
}

func FuzzCharset(f *testing.F) {
	testenv.FuzzText(f, []string{"Zo\xEB\r\n«caf\x8E\r»", "\xEF\xBB\xBFa\r\r\nb", "\xFF\xFE\x00\x00a\x00\x00\x00", "\x00a\x00b", "\xCF\xF0\xE8\xE2\xE5\xF2"}, func(t *testing.T, data string) {
		text, _, err := charset.Decode([]byte(data))
		if storable(t, text); strings.Contains(text, "\r") {
			t.Fatalf("%q keeps a carriage return", text)
		} else if err != nil || strings.HasPrefix(text, "\uFEFF") {
			return
		}
		wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		if again, _, err := charset.Decode([]byte(wide)); err == nil && again != text {
			t.Errorf("as UTF-16, %q came back as %q", text, again)
		}
	})
}

func FuzzArchive(f *testing.F) {
	const most = 1000 // which the fuzzer's inputs can pass
	testenv.FuzzText(f, []string{
		string(testenv.Zip(`\Word\Document.xml`, "<a b='c'><!--d--></a>")), "<sst>«<si/>»</sst>", "<a>" + strings.Repeat("b", most) + "</a>",
	}, func(t *testing.T, text string) {
		data := []byte(text)
		if !archive.Is(data) { // or no change to a part would get past its checksum
			data = testenv.Zip("xl/workbook.xml", text)
		}
		opened, err := archive.Open(data)
		if err != nil || opened.Weigh(most) != nil {
			return
		}
		for _, name := range []string{"word/document.xml", "xl/workbook.xml"} {
			if part := opened.Part(name); part == nil {
				continue
			} else if content, err := part.Open(); err == nil {
				if size, _ := io.Copy(io.Discard, content); size > most {
					t.Errorf("%s passed, and unpacks to %d bytes", name, size)
				}
			}
		}
	})
}

func FuzzContacts(f *testing.F) {
	testenv.FuzzText(f, []string{
		"Notes:\n\nFirst Name,Last Name,URL,Email Address,Company\n«Ana,\"Ruiz\",https://linkedin.com/in/ana,a@example.org ::: b@example.org,\"A \"B\" C\"\n»",
		"BEGIN:VCARD\r\nN;CHARSET=ISO-8859-1;ENCODING=QUOTED-PRINTABLE:Zo=EB;=\r\nA\r\n«item1.EMAIL;PREF=1:a@exam\r\n ple.org\r\n»AGENT:\r\nBEGIN:VCARD\r\nEND:VCARD\r\nORG:A\\;B;C\r\nEND:VCARD",
	}, func(t *testing.T, text string) {
		entries, err := contact.ReadFile([]byte(text), 1<<20)
		refused(t, err)
		zipped, zipErr := contact.ReadFile(testenv.Zip("a/Connections.csv", text), 1<<20)
		if refused(t, zipErr); !archive.Is([]byte(text)) && fmt.Sprint(zipped, zipErr) != fmt.Sprint(entries, err) {
			t.Fatalf("zipped it gives %v, %v; bare %v, %v", zipped, zipErr, entries, err)
		}
		for i, entry := range entries {
			if entry.Row < 1 || i > 0 && entry.Row <= entries[i-1].Row {
				t.Fatalf("entry %d is on row %d", i, entry.Row)
			}
		}
	})
}

func FuzzCalendar(f *testing.F) {
	span, err := calendar.Event{StartsOn: "2027-03-26", EndsOn: "2027-03-30", Timezone: "Europe/Lisbon"}.Span()
	if err != nil {
		f.Fatal(err)
	}
	testenv.FuzzText(f, []string{
		"BEGIN:VEVENT\nUID:a\nSUMMARY:A\\, b\n c\nDTSTART;TZID=Europe/Paris:20270327T090000\nDURATION:PT1H\nRRULE:FREQ=DAILY;COUNT=9\n«EXDATE:20270328T070000Z\n»END:VEVENT\n" +
			"BEGIN:VEVENT\nUID:a\nSEQUENCE:2\nRECURRENCE-ID:20270329T070000Z\nDTSTART;VALUE=DATE:20270329\nRDATE:20270330\nEND:VEVENT\n",
		"BEGIN:VTIMEZONE\nTZID:Z\nBEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0200\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3\nEND:DAYLIGHT\nEND:VTIMEZONE\n" +
			"«BEGIN:VEVENT\nDTSTART;TZID=Z:20260327T090000\nDTEND;TZID=Z:20260327T100000\nRRULE:FREQ=WEEKLY;BYDAY=MO,SA;UNTIL=20280101\nEND:VEVENT\n»",
	}, func(t *testing.T, text string) {
		schedule, err := ical.Read(t.Context(), []byte("BEGIN:VCALENDAR\n"+text+"\nEND:VCALENDAR\n"), span)
		refused(t, err)
		for _, session := range schedule.Sessions {
			if session.End.Before(session.Start) || !span.Holds(session.Start, session.End) {
				t.Fatalf("%+v runs backwards, or outside the event", session)
			}
		}
	})
}

func FuzzCV(f *testing.F) {
	testenv.FuzzText(f, []string{
		"# Ana Ruiz\nLisbon | ana@example.org\nDate of birth: 1990\n\n## Experience\n**Baker**, Acme Ltd (2019 – present)\n«- Led a team\n»\n## Skills\nBread, tax\n\nEDUCATION\nBSc Food, Porto University, 2012",
		"Bo Lind\n\nProfile\nI am a vet. «My work is cats. »\n\n| 2020-2022 | Vet at Zoo |\n|-|-|\n\nInterests: chess; rowing\nReferences\nCy",
	}, func(t *testing.T, text string) {
		read := cv.Read(asStored(text), func(name string) bool { return name == "Lisbon" })
		for _, texts := range [][]string{{read.Name, read.Location, read.Headline}, read.Summary, read.Prose, read.Rest, read.Facts, read.Skills, read.Interests, read.Text} {
			storable(t, texts...)
		}
	})
}

func FuzzMemoryFile(f *testing.F) {
	testenv.FuzzText(f, []string{
		"# Memory\n\n## Food\n«- **Likes** tea\n  and cake\n»Work:\n1. Baker\n\n| a | b |\n|-|-|\n| c | d |\n\nTitle\n---\nprose",
		"```json\n{\"memories\":[«{\"text\":\"a\"},»\"b\"],\"c\":{\"d\":1}}\n```",
	}, func(t *testing.T, text string) {
		items, err := memory.ReadFile("", []byte(text))
		if err == nil && len(items) == 0 {
			t.Error("neither an entry nor an error")
		}
		for _, item := range items {
			if !utf8.ValidString(item.Text) || item.Place == "" {
				t.Fatalf("got %q", item)
			}
		}
	})
}

func FuzzDeclaredSkill(f *testing.F) {
	testenv.FuzzText(f, []string{
		"```yaml\nname: count\ndescription: Counts\nagent_role: analyst\nagent_specialization: [«a, »b]\ninput_schema: &in\n  rows: [{n: int (optional)}]\n  tags: List of Strings\n" +
			"output_schema: *in\nautonomy: AutoWithinPolicy\nallowed_after: [task.plan]\naudit_level: full\n```",
	}, func(t *testing.T, text string) {
		found, err := declared.Parse(asStored(text), declared.DefaultLimits)
		if !refused(t, err) && len(found) == 0 {
			t.Error("neither a skill nor an error")
		}
	})
}

// The picture is sound, so that its EXIF block is reached.
func FuzzEXIF(f *testing.F) {
	var sound bytes.Buffer
	if err := jpeg.Encode(&sound, image.NewGray(image.Rect(0, 0, 2, 3)), nil); err != nil {
		f.Fatal(err)
	}
	f.Add([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"))
	f.Fuzz(func(t *testing.T, exif []byte) {
		exif = append([]byte("Exif\x00\x00"), exif[:min(len(exif), 60_000)]...)
		file := append(binary.BigEndian.AppendUint16([]byte("\xff\xd8\xff\xe1"), uint16(2+len(exif))), exif...)
		square, err := picture.Square(t.Context(), append(file, sound.Bytes()[2:]...))
		if size, _ := jpeg.DecodeConfig(bytes.NewReader(square)); err != nil || size.Width != picture.Side || bytes.Contains(square, []byte("Exif")) {
			t.Errorf("got %+v, %v", size, err)
		}
	})
}
