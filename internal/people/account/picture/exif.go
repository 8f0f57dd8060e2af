package picture

import (
	"bytes"
	"encoding/binary"
)

// exifFinders holds each format that is taken, and finds its EXIF block, if any.
var exifFinders = map[string]func([]byte) []byte{
	"jpeg": exifOfJPEG, "png": exifOfPNG, "webp": exifOfWebP, "gif": func([]byte) []byte { return nil },
}

var exifMark = []byte("Exif\x00\x00")

// after skips n bytes, or all that there are.
func after(data []byte, n uint64) []byte { return data[min(n, uint64(len(data))):] }

func exifOfJPEG(file []byte) []byte {
	const app1, scan = 0xe1, 0xda
	for rest := after(file, 2); len(rest) >= 4 && rest[0] == 0xff && rest[1] != scan; {
		if rest[1] == app1 && bytes.HasPrefix(rest[4:], exifMark) {
			return rest[4:]
		}
		rest = after(rest, 2+uint64(binary.BigEndian.Uint16(rest[2:])))
	}
	return nil
}

func exifOfPNG(file []byte) []byte {
	for rest := after(file, 8); len(rest) >= 8; rest = after(rest, 12+uint64(binary.BigEndian.Uint32(rest))) {
		if string(rest[4:8]) == "eXIf" {
			return rest[8:]
		}
	}
	return nil
}

func exifOfWebP(file []byte) []byte {
	for rest := after(file, 12); len(rest) >= 8; {
		if string(rest[:4]) == "EXIF" {
			return rest[8:]
		}
		size := uint64(binary.LittleEndian.Uint32(rest[4:]))
		rest = after(rest, 8+size+size%2)
	}
	return nil
}

// orientation returns 1, for upright, unless the block says otherwise.
func orientation(exif []byte) int {
	const tag, entrySize = 0x0112, 12
	if exif = bytes.TrimPrefix(exif, exifMark); len(exif) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := after(exif, uint64(order.Uint32(exif[4:])))
	entries := after(directory, 2)
	for i := 0; len(entries) >= entrySize && i < int(order.Uint16(directory)); i, entries = i+1, entries[entrySize:] {
		if value := int(order.Uint16(entries[8:])); order.Uint16(entries) == tag && value >= 1 && value <= 8 {
			return value
		}
	}
	return 1
}
