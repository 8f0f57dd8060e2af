#!/usr/bin/env bash
# Remakes the files in internal/adapter/format/testdata from sample.md and sample.fods.
# Needs pandoc, LibreOffice (Writer and Calc) and Chromium.
set -euo pipefail
cd "$(dirname "$0")/../internal/adapter/format/testdata"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

from_sample() {
	pandoc --from gfm --standalone --metadata title='The orchard' sample.md "$@"
}

office() {
	soffice "-env:UserInstallation=file://$scratch/office" --headless --convert-to "$1" --outdir . "$2" >/dev/null
}

from_sample --output pandoc.docx
from_sample --output "$scratch/libreoffice.odt"
# A template of our own keeps pandoc's style sheet out of the repository.
# shellcheck disable=SC2016
echo '<!DOCTYPE html><html><head><meta charset="utf-8"><title>$title$</title></head><body>$body$</body></html>' >"$scratch/page.html"
from_sample --template "$scratch/page.html" --output pandoc.html

office docx "$scratch/libreoffice.odt"
office html "$scratch/libreoffice.odt"
cp sample.fods "$scratch/libreoffice.fods"
office xlsx "$scratch/libreoffice.fods"

chromium --headless --no-sandbox --disable-background-networking --user-data-dir="$scratch/chromium" \
	--dump-dom "file://$PWD/pandoc.html" >chromium.html 2>/dev/null
