package picture_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"parley/internal/core/fault"
	"parley/internal/people/account/picture"
)

// corners names the colour at each corner of an upload's square, row by row.
func corners(t *testing.T, upload []byte) (names string) {
	t.Helper()
	square, err := picture.Square(t.Context(), upload)
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(square, []byte("Exif")) || bytes.Contains(square, []byte("SecretCam")) {
		t.Error("metadata survived")
	}
	decoded, err := jpeg.Decode(bytes.NewReader(square))
	if err != nil || decoded.Bounds() != image.Rect(0, 0, picture.Side, picture.Side) {
		t.Fatal("it is no square JPEG:", err)
	}
	for _, at := range []image.Point{{20, 20}, {235, 20}, {20, 235}, {235, 235}} {
		names += string("rgbw"[palette.Index(decoded.At(at.X, at.Y))])
	}
	return names
}

var palette = color.Palette{color.RGBA{255, 0, 0, 255}, color.RGBA{0, 255, 0, 255}, color.RGBA{0, 0, 255, 255}, color.White}

// sample is white at the sides that a crop cuts off. Its middle is green and red above, and blue below.
func sample() image.Image {
	sample := image.NewPaletted(image.Rect(0, 0, 64, 32), palette)
	for i := range sample.Pix {
		sample.Pix[i] = [][]uint8{{3, 1, 0, 3}, {3, 2, 2, 3}}[i/64/16][i%64/16]
	}
	return sample
}

func TestEachOrientationIsUndone(t *testing.T) {
	var plain bytes.Buffer
	if err := jpeg.Encode(&plain, sample(), nil); err != nil {
		t.Fatal(err)
	}
	// As Pillow's exif_transpose has them. Neither 0 nor 9 means anything.
	for orientation, want := range []string{"grbb", "grbb", "rgbb", "bbrg", "bbgr", "gbrb", "bgbr", "brbg", "rbgb", "grbb"} {
		exif := "\xff\xe1\x00\x22Exif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" + string(rune(orientation)) + strings.Repeat("\x00", 7)
		if got := corners(t, slices.Concat(plain.Bytes()[:2], []byte(exif), plain.Bytes()[2:])); got != want {
			t.Errorf("orientation %d gives %s, want %s", orientation, got, want)
		}
	}
}

// Pillow wrote the files: blue, red at the top left, with orientation 6 and a camera's name.
func TestEachFormatIsReadAndAnyDamageRefused(t *testing.T) {
	for _, format := range []string{"jpeg", "png", "webp"} {
		file, err := os.ReadFile("testdata/turned." + format)
		if err != nil {
			t.Fatal(err)
		}
		if got := corners(t, file); got != "brbb" {
			t.Errorf("%s gives %s", format, got)
		}
		for size := 0; size < len(file); size += 13 {
			if _, err := picture.Square(t.Context(), file[:size]); err != nil && !fault.Is(err, fault.Invalid) {
				t.Errorf("%s cut at %d: %v", format, size, err)
			}
		}
	}
	var clear, animation bytes.Buffer
	if png.Encode(&clear, image.NewNRGBA(image.Rect(0, 0, 1, 1))) != nil || corners(t, clear.Bytes()) != "wwww" {
		t.Error("what is transparent does not turn white")
	}
	if gif.Encode(&animation, sample(), nil) != nil || corners(t, animation.Bytes()) != "grbb" {
		t.Error("a GIF is misread")
	}
	huge := animation.Bytes()
	binary.LittleEndian.PutUint32(huge[6:], 9000<<16|8000)
	if _, err := picture.Square(t.Context(), huge); err == nil || !strings.Contains(err.Error(), "8000 by 9000") {
		t.Errorf("a huge picture: %v", err)
	}
}
