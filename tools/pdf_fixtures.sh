#!/bin/sh
# Remakes the PDFs that internal/adapter/format/pdf is tested on, from sample.md beside them.
# Needs Debian's pandoc, libreoffice-writer, chromium, groff, weasyprint, qpdf and poppler-utils.
# Usage: tools/pdf_fixtures.sh [FOLDER that holds sample.md]
set -eu
out=$(cd "${1:-$(dirname "$0")/../internal/adapter/format/pdf/testdata}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

convert() { pandoc --from gfm --quiet "$out/sample.md" "$@"; }

page() { # name, style sheet
	printf '<!doctype html><html lang="en"><meta charset="utf-8"><title>Handbook</title><style>%s</style>' "$2" >"$1.html"
	convert --to html >>"$1.html"
}

print_page() { # page, output, flags
	from=$1 to=$2
	shift 2
	chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir="$work/chromium" \
		--print-to-pdf="$out/$to.pdf" "$@" "$from.html" 2>/dev/null
}

office() { # input, output, tagged and with bookmarks
	options="{\"UseTaggedPDF\":{\"type\":\"boolean\",\"value\":\"$3\"},\"ExportBookmarks\":{\"type\":\"boolean\",\"value\":\"$3\"}}"
	soffice -env:UserInstallation="file://$work/office" --headless --convert-to "pdf:writer_pdf_Export:$options" "$1" >/dev/null
	mv "${1%.*}.pdf" "$out/$2.pdf"
}

page plain ''
page ruled 'body{font:11pt/1.5 sans-serif} table{border-collapse:collapse} td,th{border:1px solid #888;padding:4px 8px}'
page columns 'body{columns:2;column-gap:2em;font-size:10pt;text-align:justify} td,th{padding:2px 6px;text-align:left}'
print_page plain chromium-tagged
print_page plain chromium-plain --disable-pdf-tagging --no-pdf-header-footer
print_page ruled chromium-ruled --disable-pdf-tagging
print_page columns chromium-columns --disable-pdf-tagging --no-pdf-header-footer

convert --output sample.odt
office sample.odt libreoffice-tagged true
office sample.odt libreoffice-plain false

convert --pdf-engine weasyprint --metadata pagetitle=Handbook --output "$out/pandoc-weasyprint.pdf"
convert --to ms --standalone --variable fontfamily=T | groff -ms -t -k -Tpdf -mpdfmark >"$out/pandoc-groff.pdf" 2>/dev/null

qpdf --encrypt secret secret 256 -- "$out/pandoc-groff.pdf" "$out/encrypted.pdf"
pdftoppm -r 20 -gray -png -singlefile "$out/chromium-plain.pdf" scan
echo '<img src="scan.png">' >scan.html
print_page scan scanned --no-pdf-header-footer
qpdf --empty --pages "$out/pandoc-groff.pdf" 1 "$out/scanned.pdf" -- "$out/part-scanned.pdf"
