package format

import (
	"archive/zip"
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode/utf8"
)

//go:embed docx_styles.xml
var docxStyles string

const (
	schemas   = "http://schemas.openxmlformats.org/"
	wordSpace = `xmlns:w="` + schemas + `wordprocessingml/2006/main" xmlns:r="` + schemas + `officeDocument/2006/relationships"`

	// In twentieths of a point, on A4.
	textWidth, itemIndent, quoteIndent = 9026, 720, 360
	mostWordColumns                    = 63
)

type docxWriter struct {
	*job
	body      strings.Builder
	links     map[string]int
	relations strings.Builder
	lists     []string       // the levels of each definition; the first is for all bullets
	listOf    map[*frame]int // numId
	headings  anchors
}

func writeDOCX(j *job, title, markdown string) ([]byte, error) {
	w := &docxWriter{job: j, links: map[string]int{}, listOf: map[*frame]int{}, headings: anchors{}, lists: []string{listLevels(&frame{}, wordLevels-1)}}
	blocks := j.blocksOf(markdown)
	if showsTitle(title, blocks) {
		w.paragraph(`<w:pStyle w:val="Title"/>`, w.runs([]span{{text: title}}))
	}
	var before block
	for _, b := range blocks {
		w.block(b, before)
		before = b
	}
	if w.body.Len() == 0 {
		w.paragraph("", "")
	}
	return w.pack(title)
}

func (w *docxWriter) paragraph(properties, runs string) {
	w.spend(len(properties) + len(runs))
	w.body.WriteString("<w:p><w:pPr>" + properties + "</w:pPr>" + runs + "</w:p>\n")
}

func (w *docxWriter) block(b, before block) {
	n, left := shared(before.in, b.in)
	styleID, indent, depth := "Normal", 0, 0
	for i, f := range b.in {
		if f.quote {
			if styleID != "Quote" {
				styleID, indent = "Quote", indent+quoteIndent
			}
			continue
		}
		if indent, depth = indent+itemIndent, depth+1; styleID != "Quote" {
			styleID = "ListParagraph"
		}
		if i < n {
			continue
		}
		level := min(depth, wordLevels) - 1
		if w.listOf[f] = 1; i == n && f.follows(left) {
			w.listOf[f] = w.listOf[left]
		} else if f.numbered {
			w.lists = append(w.lists, listLevels(f, level))
			w.listOf[f] = len(w.lists)
		}
		item := fmt.Sprintf(`<w:pStyle w:val="%s"/><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr><w:ind w:left="%d" w:hanging="360"/>`,
			styleID, level, w.listOf[f], indent)
		if i == len(b.in)-1 && b.kind == paragraph {
			if f.box != "" {
				b.spans = slices.Concat([]span{{text: f.box + " "}}, b.spans)
			}
			w.paragraph(item, w.runs(b.spans))
			return
		}
		w.paragraph(item, "")
	}
	styled := func(id, border string) string {
		if indent == 0 {
			return fmt.Sprintf(`<w:pStyle w:val="%s"/>%s`, id, border)
		}
		return fmt.Sprintf(`<w:pStyle w:val="%s"/>%s<w:ind w:left="%d"/>`, id, border, indent)
	}
	switch b.kind {
	case paragraph:
		w.paragraph(styled(styleID, ""), w.runs(b.spans))
	case heading:
		name := w.headings.add(b.spans)
		w.paragraph(styled(fmt.Sprint("Heading", b.level), ""), fmt.Sprintf(`<w:bookmarkStart w:id="%d" w:name="%s"/>%s<w:bookmarkEnd w:id="%[1]d"/>`,
			w.body.Len(), name, w.runs(b.spans)))
	case listing:
		w.paragraph(styled("SourceCode", ""), w.runs([]span{{text: b.code}}))
	case rule:
		w.paragraph(styled(styleID, `<w:pBdr><w:bottom w:val="single" w:sz="6" w:space="1" w:color="999999"/></w:pBdr>`), "")
	case table:
		w.table(b, indent)
	}
}

func listLevels(first *frame, deepest int) string {
	var levels strings.Builder
	for level := range deepest + 1 {
		format, label := "bullet", []string{"•", "◦", "▪"}[level%3]
		if first.numbered {
			format, label = "decimal", fmt.Sprintf("%%%d.", level+1)
		}
		fmt.Fprintf(&levels, `<w:lvl w:ilvl="%d"><w:start w:val="%d"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/><w:lvlJc w:val="left"/>`+
			`<w:pPr><w:ind w:left="%d" w:hanging="360"/></w:pPr></w:lvl>`, level, first.number, format, label, itemIndent*(level+1))
	}
	return levels.String()
}

// table goes on in a second one, below, when it has more columns than Word opens.
func (w *docxWriter) table(b block, indent int) {
	for from := 0; from < len(b.aligns); from += mostWordColumns {
		if from > 0 {
			w.warn(fmt.Sprintf("A table of more than %d columns was split, since Word allows no more.", mostWordColumns))
		}
		to := min(from+mostWordColumns, len(b.aligns))
		weights, total, width := make([]int, to-from), 0, max(textWidth-indent, textWidth/3)
		for i := range weights {
			for _, row := range b.rows {
				weights[i] = min(max(weights[i], 8, utf8.RuneCountInString(wordsOf(row[from+i]))+3), 40)
			}
			total += weights[i]
		}
		fmt.Fprintf(&w.body, `<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="%d" w:type="dxa"/><w:tblInd w:w="%d" w:type="dxa"/>`+
			`<w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr><w:tblGrid>`, width, indent)
		for _, weight := range weights {
			fmt.Fprintf(&w.body, `<w:gridCol w:w="%d"/>`, width*weight/total)
		}
		w.body.WriteString("</w:tblGrid>")
		for i, row := range b.rows {
			styleID := "TableContents"
			if w.body.WriteString("<w:tr>"); i == 0 {
				styleID = "TableHeading"
				w.body.WriteString("<w:trPr><w:tblHeader/></w:trPr>")
			}
			for column, c := range row[from:to] {
				fmt.Fprintf(&w.body, `<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/></w:tcPr>`, width*weights[column]/total)
				w.paragraph(fmt.Sprintf(`<w:pStyle w:val="%s"/><w:jc w:val="%s"/>`, styleID, cmp.Or(b.aligns[from+column], "left")), w.runs(c))
				w.body.WriteString("</w:tc>")
			}
			w.body.WriteString("</w:tr>")
		}
		w.body.WriteString("</w:tbl>")
		w.paragraph(`<w:spacing w:after="0" w:line="160" w:lineRule="exact"/>`, "") // or Word joins it to the next
	}
}

const textStart = `<w:t xml:space="preserve">`

var runBreaks = strings.NewReplacer("\n", "</w:t><w:br/>"+textStart, "\t", "</w:t><w:tab/>"+textStart)

func (w *docxWriter) runs(spans []span) string {
	var out strings.Builder
	for len(spans) > 0 {
		link := spans[0].link
		n := leading(spans, func(s span) bool { return s.link == link })
		if anchor, inner := strings.CutPrefix(link, "#"); inner {
			out.WriteString(`<w:hyperlink w:anchor="` + html.EscapeString(anchor) + `">`)
		} else if link != "" {
			if w.links[link] == 0 {
				w.links[link] = len(w.links) + 1
				fmt.Fprintf(&w.relations, `<Relationship Id="link%d" Type="%sofficeDocument/2006/relationships/hyperlink" Target="%s" TargetMode="External"/>`,
					w.links[link], schemas, html.EscapeString(link))
			}
			fmt.Fprintf(&out, `<w:hyperlink r:id="link%d">`, w.links[link])
		}
		for _, s := range spans[:n] {
			out.WriteString("<w:r><w:rPr>")
			if s.style&mono != 0 {
				out.WriteString(`<w:rStyle w:val="VerbatimChar"/>`)
			} else if link != "" {
				out.WriteString(`<w:rStyle w:val="Hyperlink"/>`)
			}
			for i, look := range []style{bold, italic, struck} {
				if s.style&look != 0 {
					out.WriteString([]string{"<w:b/><w:bCs/>", "<w:i/><w:iCs/>", "<w:strike/>"}[i])
				}
			}
			out.WriteString("</w:rPr>" + textStart + runBreaks.Replace(html.EscapeString(s.text)) + "</w:t></w:r>")
		}
		if spans = spans[n:]; link != "" {
			out.WriteString("</w:hyperlink>")
		}
	}
	return out.String()
}

func (w *docxWriter) pack(title string) ([]byte, error) {
	var definitions, instances strings.Builder
	for i, levels := range w.lists {
		fmt.Fprintf(&definitions, `<w:abstractNum w:abstractNumId="%d"><w:multiLevelType w:val="multilevel"/>%s</w:abstractNum>`, i+1, levels)
		fmt.Fprintf(&instances, `<w:num w:numId="%d"><w:abstractNumId w:val="%[1]d"/></w:num>`, i+1)
	}
	override := func(part, kind string) string {
		return `<Override PartName="/` + part + `.xml" ContentType="application/vnd.openxmlformats-` + kind + `+xml"/>`
	}
	related := func(group, kind, target string) string {
		return `<Relationship Id="` + kind + `" Type="` + schemas + group + "/" + kind + `" Target="` + target + `"/>`
	}
	const (
		word      = "officedocument.wordprocessingml."
		office    = "officeDocument/2006/relationships"
		relations = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	)
	var out bytes.Buffer
	zipped := zip.NewWriter(&out)
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
			override("word/document", word+"document.main") + override("word/styles", word+"styles") + override("word/numbering", word+"numbering") +
			override("word/settings", word+"settings") + override("docProps/core", "package.core-properties") + "</Types>"},
		{"_rels/.rels", relations + related(office, "officeDocument", "word/document.xml") +
			related("package/2006/relationships/metadata", "core-properties", "docProps/core.xml") + "</Relationships>"},
		{"word/document.xml", "<w:document " + wordSpace + "><w:body>" + w.body.String() + `<w:sectPr><w:pgSz w:w="11906" w:h="16838"/>` +
			`<w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr></w:body></w:document>`},
		{"word/_rels/document.xml.rels", relations + related(office, "styles", "styles.xml") + related(office, "numbering", "numbering.xml") +
			related(office, "settings", "settings.xml") + w.relations.String() + "</Relationships>"},
		{"word/styles.xml", docxStyles},
		{"word/numbering.xml", "<w:numbering " + wordSpace + ">" + definitions.String() + instances.String() + "</w:numbering>"},
		{"word/settings.xml", "<w:settings " + wordSpace + `><w:compat><w:compatSetting w:name="compatibilityMode" ` +
			`w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>`},
		{"docProps/core.xml", `<cp:coreProperties xmlns:cp="` + schemas + `package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/">` +
			"<dc:title>" + html.EscapeString(title) + "</dc:title></cp:coreProperties>"},
	} {
		file, err := zipped.Create(part[0])
		if err != nil {
			return nil, err
		}
		if _, err := file.Write([]byte(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n" + part[1])); err != nil {
			return nil, err
		}
	}
	err := zipped.Close()
	return out.Bytes(), err
}
