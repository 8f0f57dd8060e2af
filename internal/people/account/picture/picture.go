// Package picture makes a small, clean square of an uploaded image, and keeps it.
package picture

import (
	"bytes"
	"context"
	"image"
	_ "image/gif" // each registers its format
	"image/jpeg"
	_ "image/png"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp"

	"parley/internal/core/fault"
)

const (
	// Side is the width and the height of the result.
	Side = 256
	// mostPixels takes a phone's usual photo, of 24 million.
	mostPixels = 26_000_000
)

// One at a time, since a large picture takes hundreds of megabytes to decode.
var decoding = make(chan struct{}, 1)

// Square returns the middle of a picture, upright, as a JPEG made of its pixels alone.
func Square(ctx context.Context, upload []byte) ([]byte, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(upload))
	if _, taken := exifFinders[format]; err != nil || !taken || min(size.Width, size.Height) < 1 {
		return nil, fault.New(fault.Invalid, "That is not a PNG, JPEG, GIF or WebP picture.")
	}
	if size.Width > mostPixels/size.Height {
		return nil, fault.New(fault.Invalid, "That picture is %d by %d pixels. Choose one of at most %d megapixels.", size.Width, size.Height, mostPixels/1_000_000)
	}
	select {
	case decoding <- struct{}{}:
		defer func() { <-decoding }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	whole, _, err := image.Decode(bytes.NewReader(upload))
	if err != nil || whole.Bounds().Empty() {
		return nil, fault.New(fault.Invalid, "That picture is damaged, or is an animated WebP. Choose another.")
	}
	bounds := whole.Bounds()
	side := min(bounds.Dx(), bounds.Dy())
	middle := image.Rect(0, 0, side, side).Add(bounds.Min).Add(image.Pt(bounds.Dx()-side, bounds.Dy()-side).Div(2))
	small := image.NewRGBA(image.Rect(0, 0, Side, Side))
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(small, small.Rect, whole, middle, draw.Over, nil)

	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, upright(small, orientation(exifFinders[format](upload))), &jpeg.Options{Quality: 85})
	return encoded.Bytes(), err
}

// upright undoes one of EXIF's eight orientations.
func upright(stored *image.RGBA, orientation int) *image.RGBA {
	shown := image.NewRGBA(stored.Rect)
	for y := range Side {
		for x := range Side {
			toX, toY := x, y
			if orientation >= 5 {
				toX, toY = y, x
			}
			switch orientation {
			case 2, 6:
				toX = Side - 1 - toX
			case 3, 7:
				toX, toY = Side-1-toX, Side-1-toY
			case 4, 8:
				toY = Side - 1 - toY
			}
			shown.SetRGBA(toX, toY, stored.RGBAAt(x, y))
		}
	}
	return shown
}
